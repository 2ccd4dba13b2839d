"""What is asked of a model and what comes back, whatever the route."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from cred_pipeline.models.prices import Usage
from cred_pipeline.runtime.interpreters import Interpreter
from cred_pipeline.runtime.store import digest

Status = Literal["ok", "refused", "truncated", "too_long", "failed"]


class Message(NamedTuple):
    """A conversation has the roles "user" and "assistant". A transcript also has "command" and "output"."""

    role: str
    text: str


@dataclass(frozen=True)
class Shell:
    """Lets a model run commands in the sandbox, where it finds Python and `interpreter`."""

    interpreter: Interpreter | None = None
    command_seconds: float = 180


@dataclass(frozen=True, kw_only=True, eq=False)
class Request:
    """A conversation that ends with the user's turn.

    `files` are text by relative path. An agent gets them as a folder, writable only with `shell`, and a single-shot
    model gets them in the prompt. Requests that differ in `replicate` or `label` are separate draws.
    `seconds` replaces the model's own time limit. `likely_output_tokens` serves only the estimate.
    With `files_first`, requests about the same files begin alike, so that a service can cache that part.

    An offline reply is tied to the whole request, unless `tied_to` names all that it depends on.
    """

    messages: tuple[Message, ...]
    files: Mapping[str, str] = field(default_factory=dict)
    schema: Mapping[str, Any] | None = None
    shell: Shell | None = None
    replicate: int = 1
    label: str = ""
    seconds: float | None = None
    tied_to: str | None = None
    files_first: bool = False
    likely_output_tokens: int = 4000

    def __post_init__(self) -> None:
        roles = [message.role for message in self.messages]
        if roles[-1:] != ["user"] or set(roles) - {"user", "assistant"}:
            raise ValueError("A conversation has the roles 'user' and 'assistant', and ends with the user's turn.")
        for name in self.files:
            if {"", ".", ".."} & set(name.split("/")):
                raise ValueError(f"'{name}' is not a path inside the workspace.")

    @cached_property
    def content(self) -> str:
        """A hash of all that the model is given."""
        tools = self.shell and [self.shell.interpreter and self.shell.interpreter.language, self.shell.command_seconds]
        given = digest(self.messages, dict(self.files), self.schema, tools)
        return digest(given, "files first") if self.files_first else given

    @property
    def id(self) -> str:
        """The opaque name of this request on the offline route."""
        return digest(self.tied_to or self.content, self.label, self.replicate)[:16]

    @cached_property
    def characters(self) -> int:
        return sum(len(message.text) for message in self.messages) + sum(map(len, self.files.values()))

    def as_one_prompt(self) -> str:
        """The conversation as one text, for routes that take no earlier turns."""
        if len(self.messages) == 1:
            return self.messages[0].text
        turns = (f"<{role}>\n{text}\n</{role}>" for role, text in self.messages)
        return "\n\n".join(["You are the assistant in this conversation. Write only your next turn.", *turns])

    def files_as_text(self) -> str:
        """No file can imitate the mark that sets the files apart, since it is a hash of them."""
        mark = (digest(dict(self.files)) if self.files_first else self.content)[:8]
        parts = [f"===== {mark} FILE {name} =====\n{text}" for name, text in self.files.items()]
        return "\n\n".join([*parts, f"===== {mark} END OF FILES ====="])

    def with_files_inline(self) -> tuple[Message, ...]:
        """The messages, with the files in the first."""
        if not self.files:
            return self.messages
        first, *later = self.messages
        parts = [self.files_as_text(), first.text] if self.files_first else [first.text, self.files_as_text()]
        return first._replace(text="\n\n".join(parts)), *later


@dataclass(frozen=True, kw_only=True)
class Reply:
    """`text` is the model's last message, unedited, and `detail` says why the status is not "ok".

    `usages` has one entry for each request to the service, and is None if any is unknown. `time_limit` is set if
    that many seconds ended the call. With a shell, `files` holds the text files that the model added or changed.
    `raw` is what the service or the harness sent. If `cost_is_estimate`, the tokens were counted from the text, and
    the cost leaves out reasoning.
    """

    status: Status
    text: str = ""
    detail: str = ""
    usages: tuple[Usage, ...] | None = None
    cost_usd: float | None = None
    cost_is_estimate: bool = False
    seconds: float | None = None
    time_limit: float | None = None
    harness_version: str = ""
    transcript: tuple[Message, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)
    raw: str = field(default="", repr=False)

    @property
    def usage(self) -> Usage | None:
        return None if self.usages is None else sum(self.usages, Usage())

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Reply":
        usages = None if stored["usages"] is None else tuple(Usage(**usage) for usage in stored["usages"])
        return cls(**{**stored, "usages": usages, "transcript": tuple(Message(*each) for each in stored["transcript"])})


def all_known(usages: list[Usage | None]) -> tuple[Usage, ...] | None:
    return None if None in usages else tuple(filter(None, usages))
