"""The study file's `agency:` section: which cells of the design to run, with which models and limits."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.runtime.settings import Lower, OneOrMore, Settings
from cred_utils.analysis.agency_cells import LEVELS, Condition, Language, bare_label
from cred_utils.errors import suggest

_Capital = BeforeValidator(lambda value: value.strip().capitalize() if isinstance(value, str) else value)

AnyCaseLanguage = Annotated[Language, _Capital]


class TimeLimits(Settings):
    """The defaults are the paper's. `revisions` counts the scripts that self-repair may send after its first."""

    script_seconds: float = Field(default=180, gt=0)
    call_seconds: float = Field(default=180, gt=0)
    agent_seconds: float = Field(default=600, gt=0)
    revisions: int = Field(default=3, ge=0)


class OwnPrompt(Settings):
    """A further level of the prompt factor. `file` is relative to the study file."""

    name: Annotated[str, Lower]
    file: str

    @field_validator("name")
    @classmethod
    def _usable_name(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w-]*", name):
            raise ValueError("a prompt's name is one word of letters, digits and hyphens")
        if bare_label(name) in map(bare_label, LEVELS["prompt"]):
            raise ValueError("that is a bundled prompt's name. Choose another")
        return name


def _prompt(entry: Any) -> Any:
    if not isinstance(entry, str):
        return OwnPrompt.model_validate(entry)
    if entry.strip().lower() in LEVELS["prompt"]:
        return entry.strip().lower()
    if not Path(entry).suffix:
        raise ValueError(f"{suggest(entry, LEVELS['prompt'])} A prompt of your own is {{name: NAME, file: FILE}}")
    return OwnPrompt(name="-".join(re.findall(r"\w+", Path(entry).stem)), file=entry)


class Design(Settings):
    """Every model runs every cell `repetitions` times. With no `models`, nothing is run.

    A task is a name in the task library, or a folder relative to the study file. With no `tasks`, the library is run.
    """

    models: tuple[ModelSpec, ...] = ()
    tasks: OneOrMore[str] = ()
    languages: OneOrMore[AnyCaseLanguage] = ("Python", "R", "Stata")
    prompts: OneOrMore[Annotated[str | OwnPrompt, BeforeValidator(_prompt)]] = ("zero-shot", "few-shot")
    conditions: OneOrMore[Annotated[Condition, Lower]] = ("chatbot", "self-repair", "agent")
    repetitions: int = Field(default=12, ge=1)
    limits: TimeLimits = TimeLimits()

    @property
    def own_prompts(self) -> list[OwnPrompt]:
        return [prompt for prompt in self.prompts if isinstance(prompt, OwnPrompt)]

    @field_validator("prompts", mode="before")
    @classmethod
    def _one_prompt_needs_no_list(cls, prompts: Any) -> Any:
        return [prompts] if isinstance(prompts, dict) else prompts

    @field_validator("tasks", "languages", "prompts", "conditions")
    @classmethod
    def _once_each(cls, levels: tuple[str | OwnPrompt, ...]) -> tuple[str | OwnPrompt, ...]:
        if not levels:
            raise ValueError("the list is empty. Leave the key out to run them all")
        names = [level if isinstance(level, str) else bare_label(level.name) for level in levels]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"'{repeated[0]}' is listed twice")
        return levels

    @model_validator(mode="after")
    def _distinct_models(self) -> Self:
        names = [model.name for model in self.models]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two models are named '{repeated[0]}'. Give each its own `name`")
        return self
