"""The factors of the agency design, and the columns of its table of counts."""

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
TOTALS = ["runs", "successes", "strict", "loud", "silent", "cost_usd"]
