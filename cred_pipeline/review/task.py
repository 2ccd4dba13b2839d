"""What a model is asked to do with a package."""

from dataclasses import dataclass
from typing import Literal

from cred_pipeline.review.prompt import VERSION
from cred_pipeline.runtime.store import digest
from cred_utils import codebook

Depth = Literal["quick", "deep"]
Send = Literal["all", "manuscript", "condensed"]


@dataclass(frozen=True, kw_only=True)
class Task:
    """A quick review is one pass. A deep one is an audit, and then a second look at what it found.

    `prompt` is the user's own instruction for the first request. The form of the reply is added to it, and
    `{codebook}` in it stands for the codebook. `send` is "manuscript" for the manuscript and tables alone, or
    "condensed" for code without its comments, blank lines and print calls.
    """

    depth: Depth = "quick"
    prompt: str | None = None
    send: Send = "all"

    @property
    def identity(self) -> str:
        """Names the task in results, such as "p1+0.92-r1" or "own-3fa9c1d2+manuscript+0.92-r1"."""
        if self == Task():
            return VERSION
        parts = []
        if self.depth == "deep":
            parts.append("d1")
        if self.prompt is not None:
            parts.append(f"own-{digest(self.prompt)[:8]}")
        parts = parts or ["p1"]
        if self.send != "all":
            parts.append(self.send)
        return "+".join([*parts, codebook.VERSION])
