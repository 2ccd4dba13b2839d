"""YAML files that people type: the study, error catalogues and a package's overrides."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from cred_pipeline.runtime.files import read_text
from cred_utils.errors import CredError, suggest

# Annotate a Literal with one of these to accept it in any letter case.
Upper = BeforeValidator(lambda value: value.strip().upper() if isinstance(value, str) else value)
Lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)

T = TypeVar("T")
# A list that may be typed as one bare item.
OneOrMore = Annotated[tuple[T, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Settings(BaseModel):
    """A section of a settings file. Keys may be in any letter case, and an unknown one is refused."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, section: Any) -> Any:
        if not isinstance(section, dict):
            return section
        section = {_key(name): value for name, value in section.items()}
        for name in section:
            if name not in cls.model_fields:
                raise ValueError(f"unknown key '{name}'. {suggest(name, cls.model_fields)}")
        return {name: value for name, value in section.items() if value is not None}


def _key(name: object) -> str:
    return re.sub(r"[ -]", "_", str(name).strip().lower())


class _Loader(yaml.BaseLoader):
    """Leaves scalars as typed, so that `0012` and `0.10` keep their zeros, and refuses a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if _key(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"the key '{key.value}' appears twice", problem_mark=key.start_mark)
            seen.add(_key(key.value))
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver("null", re.compile(r"^(~|null|)$"), ["~", "n", ""])
_Loader.add_constructor("null", lambda loader, node: None)

Model = TypeVar("Model", bound=BaseModel)


def read_settings(path: Path, model: type[Model]) -> Model:
    """Read `path` into `model`. A fault is reported with its file, line and key."""
    text = read_text(path)
    try:
        return model.model_validate(yaml.load(text, _Loader) or {})
    except yaml.MarkedYAMLError as fault:
        line = fault.problem_mark.line + 1 if fault.problem_mark else 1
        hint = "Indent with spaces, and put text that holds a colon or a backslash in single quotes."
        if "\N{NO-BREAK SPACE}" in "".join(text.split("\n")[max(0, line - 2) : line]):
            hint = "This line or the one before has a no-break space, as text copied from a page may. Type it again."
        elif text.lstrip().startswith("```"):
            hint = "Remove the lines of backticks around the text."
        raise CredError(f"{path}, line {line}: {fault.problem}. {hint}") from fault
    except yaml.YAMLError as fault:
        raise CredError(f"{path} is not a YAML text file: {fault}") from fault
    except ValidationError as fault:
        first = fault.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        if isinstance(first["input"], str):
            cause += f" (found '{first['input']}')"
        key = next((f"{part}: " for part in reversed(first["loc"]) if isinstance(part, str)), "")
        unknown = re.findall(r"^unknown key '(.*?)'", cause)
        raise CredError(f"{path}, line {_line(text, [*first['loc'], *unknown])}: {key}{cause}") from fault


def _line(text: str, route: Sequence[int | str]) -> int:
    """The line of the deepest node that `route` reaches."""
    node, line = yaml.compose(text, _Loader), 0
    for step in route:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line = node.start_mark.line
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if _key(key.value) == _key(step):
                    node, line = value, key.start_mark.line
    return line + 1
