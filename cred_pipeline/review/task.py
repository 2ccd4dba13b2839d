"""What a model is asked to do with a package."""

from dataclasses import dataclass
from typing import Any, Literal

from cred_pipeline.review import deep_prompts
from cred_pipeline.review import prompt as quick_prompt
from cred_pipeline.runtime.store import digest
from cred_utils.codebook import Codebook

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
    codebook: Codebook = Codebook()

    @property
    def identity(self) -> str:
        """Names the task in results, such as "p1+0.92-r1" or "own-3fa9c1d2+manuscript+0.92-r1"."""
        parts = []
        if self.depth == "deep":
            parts.append(deep_prompts.VERSION)
        if self.prompt is not None:
            parts.append(f"own-{digest(self.prompt)[:8]}")
        parts = parts or ["p1"]
        if self.send != "all":
            parts.append(self.send)
        return "+".join([*parts, self.codebook.version])

    @property
    def text(self) -> str:
        """The instruction of the first request."""
        usual = deep_prompts.AUDIT if self.depth == "deep" else quick_prompt.TEMPLATE
        return quick_prompt.fill(usual if self.prompt is None else quick_prompt.own(self.prompt), self.codebook)

    @property
    def second_text(self) -> str:
        """The instruction of a deep review's second look, which the candidates follow."""
        return quick_prompt.fill(deep_prompts.SECOND_LOOK, self.codebook)

    @property
    def schema(self) -> dict[str, Any]:
        return deep_prompts.schema(self.codebook) if self.depth == "deep" else quick_prompt.schema(self.codebook)
