"""The kinds of detector that a study file may list under `configurations:`."""

import os
import shlex
from pathlib import Path
from string import ascii_uppercase
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat

from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.runtime.settings import Lower, OneOrMore, Settings
from cred_utils.errors import CredError, suggest

# A host has at most ten errors, since the strict protocol reads ten findings.
SINGLE_ARMS = tuple(ascii_uppercase[:10])
JOINT_ARMS = tuple(ascii_uppercase[:size] for size in range(2, len(SINGLE_ARMS) + 1))
ARMS = (*SINGLE_ARMS, *JOINT_ARMS, "untouched")

RuleName = Literal[
    "rules", "prose-table", "paper-code", "data-integrity", "execution", "quote-everything", "quote-numbers", "copy-log"
]
# A study file may still name these, so that its stored tables and labels open. They cannot be run.
REMOVED = ("paper-code", "data-integrity")


def _known_arms(typed: tuple[str, ...]) -> tuple[str, ...]:
    known = {arm.lower(): (arm,) for arm in ARMS} | {"all": ARMS}
    arms: list[str] = []
    for name in typed:
        if name.strip().lower() not in known:
            raise ValueError(f"there is no arm '{name}'. {suggest(name, [*ARMS, 'all'])}")
        arms += known[name.strip().lower()]
    return tuple(dict.fromkeys(arms))


Arms = Annotated[OneOrMore[str], AfterValidator(_known_arms)]


class RuleConfiguration(Settings):
    """A check that needs no model, or a gaming baseline."""

    name: str
    detector: Annotated[RuleName, Lower]
    arms: Arms = ARMS
    replicates: int = Field(default=1, ge=1)

    def require_runnable(self) -> None:
        if self.detector in REMOVED:
            raise CredError(
                f"The detector '{self.detector}' has been removed, since too many of its findings were false. Take the "
                f"configuration '{self.name}' out of the study file, and run again. A language model now does that "
                "job: see docs/models.md. Until then, notebooks 05 to 09 still read the stored tables and labels."
            )


class ModelConfiguration(ModelSpec):
    """A language model. `replicates` counts the runs of arm A. `prompt` is a file, relative to the study file."""

    arms: Arms = ("A", "B")
    replicates: int = Field(default=1, ge=1)
    prompt: Path | None = None
    depth: Annotated[Literal["quick", "deep"], Lower] = "quick"
    send: Annotated[Literal["all", "manuscript", "condensed"], Lower] = "all"

    def own_paths(self, folder: Path) -> dict[str, Path]:
        """The files and folders that its results depend on, by the names that the study file gives them."""
        return {name.as_posix(): folder / name.expanduser() for name in (self.prompt, self.replies) if name}


def _words(command: Any) -> Any:
    return shlex.split(command) if isinstance(command, str) else command


class CommandConfiguration(Settings):
    """A program of the user's. It gets the `files`, and the environment variables named in `env`."""

    name: str
    command: Annotated[tuple[str, ...], BeforeValidator(_words), Field(min_length=1)]
    files: OneOrMore[str] = ()
    env: OneOrMore[str] = ()
    timeout_seconds: PositiveFloat = 1800
    arms: Arms = ("A", "B")
    replicates: int = Field(default=1, ge=1)

    def own_paths(self, folder: Path) -> dict[str, Path]:
        """`files`, and each word of the command that names a file, such as its script."""
        # Unlike Path, os.path takes any word, such as a whole program after `-c`.
        words = {word: folder / os.path.expanduser(word) for word in self.command}  # noqa: PTH111
        listed = {name: folder / Path(name).expanduser() for name in self.files}
        return {word: path for word, path in words.items() if os.path.isfile(path)} | listed  # noqa: PTH113


class ImportedConfiguration(Settings):
    """Another tool, whose findings are in a table."""

    name: str
    findings: Path
    arms: Arms = ("A", "B")
    replicates: Literal[1] = 1

    def own_paths(self, folder: Path) -> dict[str, Path]:
        return {self.findings.as_posix(): folder / self.findings.expanduser()}


Configuration = RuleConfiguration | ModelConfiguration | CommandConfiguration | ImportedConfiguration


def read_configuration(section: Any) -> Configuration:
    """Its kind is told by the key `detector`, `command` or `findings`. With none of them, it is a model."""
    keys = {str(key).strip().lower() for key in section} if isinstance(section, dict) else set()
    if "detector" in keys:
        return RuleConfiguration.model_validate(section)
    if "command" in keys:
        return CommandConfiguration.model_validate(section)
    if "findings" in keys:
        return ImportedConfiguration.model_validate(section)
    return ModelConfiguration.model_validate(section)
