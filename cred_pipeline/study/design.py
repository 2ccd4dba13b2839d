"""The study file's `agency:` section: which cells of the design to run, with which models and limits."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.runtime.settings import Lower, OneOrMore, Settings
from cred_utils.analysis.agency_cells import Condition, Language, Prompt

_Capital = BeforeValidator(lambda value: value.strip().capitalize() if isinstance(value, str) else value)

AnyCaseLanguage = Annotated[Language, _Capital]


class TimeLimits(Settings):
    """The defaults are the paper's. `revisions` counts the scripts that self-repair may send after its first."""

    script_seconds: float = Field(default=180, gt=0)
    call_seconds: float = Field(default=180, gt=0)
    agent_seconds: float = Field(default=600, gt=0)
    revisions: int = Field(default=3, ge=0)


class Design(Settings):
    """Every model runs every cell `repetitions` times. With no `models`, nothing is run.

    A task is a bundled task's name, or a folder relative to the study file. With no `tasks`, all bundled ones are run.
    """

    models: tuple[ModelSpec, ...] = ()
    tasks: OneOrMore[str] = ()
    languages: OneOrMore[AnyCaseLanguage] = ("Python", "R", "Stata")
    prompts: OneOrMore[Annotated[Prompt, Lower]] = ("zero-shot", "few-shot")
    conditions: OneOrMore[Annotated[Condition, Lower]] = ("chatbot", "self-repair", "agent")
    repetitions: int = Field(default=12, ge=1)
    limits: TimeLimits = TimeLimits()

    @field_validator("tasks", "languages", "prompts", "conditions")
    @classmethod
    def _once_each(cls, levels: tuple[str, ...]) -> tuple[str, ...]:
        if not levels:
            raise ValueError("the list is empty. Leave the key out to run them all")
        if repeated := [level for level in levels if levels.count(level) > 1]:
            raise ValueError(f"'{repeated[0]}' is listed twice")
        return levels

    @model_validator(mode="after")
    def _distinct_models(self) -> Self:
        names = [model.name for model in self.models]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two models are named '{repeated[0]}'. Give each its own `name`")
        return self
