"""The factors of the agency design, and the columns of its table of counts."""

import re
from typing import Literal, get_args

Language = Literal["Python", "R", "Stata"]
Prompt = Literal["zero-shot", "few-shot"]
Condition = Literal["chatbot", "self-repair", "agent"]

LEVELS: dict[str, tuple[str, ...]] = {
    "language": get_args(Language),
    "prompt": get_args(Prompt),
    "agency": get_args(Condition),
}
CELL = list(LEVELS)
KEY = ["model", "task", *CELL]
ALL = "all"  # the task or language of a table that does not name one
POOLED = "pooled"
TOTALS = ["runs", "successes", "successes_authors", "strict", "loud", "silent", "cost_usd"]


def bare_label(text: str) -> str:
    """A label without its letter case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_–-]", "", text.lower())
