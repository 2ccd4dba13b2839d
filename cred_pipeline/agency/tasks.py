"""A task is one folder: its statement, data, solutions, tolerances, method checks and wrong methods."""

import re
import runpy
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat, PositiveFloat, field_validator, model_validator

from cred_pipeline.agency.languages import DIALECTS
from cred_pipeline.runtime.bundled import bundled_folder
from cred_pipeline.runtime.files import read_text
from cred_pipeline.runtime.settings import OneOrMore, Settings, read_settings
from cred_pipeline.study.design import AnyCaseLanguage
from cred_utils.errors import CredError, suggest

LIBRARY = bundled_folder() / "data" / "agency"


class Tolerance(Settings):
    """A number agrees if it is within the larger of the two. `absolute` leaves room for four decimals."""

    relative: NonNegativeFloat = 0.001
    absolute: PositiveFloat = 0.0001


class WrongMethod(Settings):
    """A plausible mistake, as one replacement in the solution."""

    name: str
    language: AnyCaseLanguage
    replace: str
    by: str = ""


class Question(Settings):
    """What is asked, and what the result file holds. `n_obs` says in words what the sample size counts."""

    statement: str
    terms: OneOrMore[str] = Field(min_length=1)
    standard_errors: bool
    n_obs: str


class TaskFile(Question):
    """The keys of task.yml. `method` maps each piece of the method to a pattern that shows it in a script."""

    title: str
    family: str
    dataset: str | None = None
    tolerance: Tolerance = Tolerance()
    exact: OneOrMore[str] = ()
    method: dict[str, str] = {}
    wrong: tuple[WrongMethod, ...] = ()

    @field_validator("method")
    @classmethod
    def _patterns_compile(cls, method: dict[str, str]) -> dict[str, str]:
        for name, pattern in method.items():
            try:
                re.compile(pattern)
            except re.error as fault:
                raise ValueError(f"the pattern for '{name}' is not a regular expression ({fault})") from fault
        return method

    @model_validator(mode="after")
    def _terms_are_known(self) -> Self:
        if len(set(self.terms)) < len(self.terms):
            raise ValueError("a term is listed twice")
        if unknown := [term for term in self.exact if term not in self.terms]:
            raise ValueError(f"`exact` names '{unknown[0]}', which is not a term. {suggest(unknown[0], self.terms)}")
        return self


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """`draws` are two CSV files of one design. Models are scored on the first, and validity uses the second."""

    name: str
    description: str
    draws: tuple[str, str]
    complete: bool


@dataclass(frozen=True)
class Example:
    question: Question
    scripts: Mapping[str, str]


@dataclass(frozen=True, kw_only=True, eq=False)
class Task:
    """`solutions` are by language. The Python one computes the reference."""

    name: str
    folder: Path
    file: TaskFile
    dataset: Dataset
    solutions: Mapping[str, str]
    example: Example | None

    def wrong_script(self, wrong: WrongMethod) -> str:
        return self.solutions[wrong.language].replace(wrong.replace, wrong.by)


def libraries(study_folder: Path) -> list[Path]:
    """The folders that hold tasks, datasets and examples by name: the user's copy, if there is one, and then ours."""
    copies = (study_folder / "agency", study_folder / "data" / "agency")
    return [*(copy.resolve() for copy in copies if copy.is_dir()), LIBRARY]


def _named_tasks(library: Path) -> dict[str, Path]:
    return {path.parent.name.lower(): path.parent for path in sorted(library.glob("tasks/*/task.yml"))}


def load_tasks(names: Sequence[str] = (), *, folder: Path = Path()) -> list[Task]:
    """The named tasks, or else all those of the nearest library. `folder` is that of the study file."""
    names = names or list(next(filter(None, map(_named_tasks, libraries(folder)))))
    tasks = [load_task(name, folder=folder) for name in names]
    found = [task.name for task in tasks]
    if repeated := [name for name in found if found.count(name) > 1]:
        raise CredError(f"Two tasks are named '{repeated[0]}'. A task is named after its folder, so rename one.")
    return tasks


def load_task(name: str, *, folder: Path = Path()) -> Task:
    """The task whose path from `folder` is `name`, or else the task of that name in the nearest library."""
    place, sources = (folder / Path(name).expanduser()).resolve(), libraries(folder)
    if not (place / "task.yml").is_file():
        known = ChainMap(*map(_named_tasks, sources))
        if name.lower() not in known:
            raise CredError(f"'{name}' is neither a bundled task nor a folder with a task.yml. {suggest(name, known)}")
        place = known[name.lower()]
    elif place.parent.name == "tasks":
        sources.insert(0, place.parents[1])
    file, solutions = read_settings(place / "task.yml", TaskFile), _scripts(place, "solution")
    if "Python" not in solutions:
        raise CredError(f"{place} has no solution.py. Add one: it computes the reference.")
    for wrong in file.wrong:
        if (count := solutions.get(wrong.language, "").count(wrong.replace)) != 1:
            raise CredError(
                f"{place / 'task.yml'}: the text that '{wrong.name}' replaces must be in the {wrong.language} "
                f"solution once, and is there {count} times."
            )
    dataset, example = _dataset(place, file.dataset, sources), _example(place, file.family, sources)
    return Task(name=place.name, folder=place, file=file, dataset=dataset, solutions=solutions, example=example)


def _scripts(folder: Path, stem: str) -> dict[str, str]:
    paths = {path.name.lower(): path for path in folder.iterdir()}
    names = {language: f"{stem}{dialect.suffix}".lower() for language, dialect in DIALECTS.items()}
    return {language: read_text(paths[name]) for language, name in names.items() if name in paths}


def _example(place: Path, family: str, sources: Sequence[Path]) -> Example | None:
    """The example in the task's own folder, or else its family's."""
    for folder in (place, *(source / "examples" / family for source in sources)):
        if (folder / "example.yml").is_file():
            return Example(read_settings(folder / "example.yml", Question), _scripts(folder, "example"))
    return None


def _dataset(place: Path, shared: str | None, sources: Sequence[Path]) -> Dataset:
    """Simulates two draws. It uses the legacy generator, because NumPy promises that its streams will never change."""
    known = {path.stem: path for source in reversed(sources) for path in sorted(source.glob("datasets/*.py"))}
    path = known.get(shared) if shared else place / "dataset.py"
    if path is None or not path.is_file():
        choices = suggest(shared or "", known)
        raise CredError(f"{place} needs a dataset.py, or a shared dataset's name as `dataset` in task.yml. {choices}")
    try:
        module = runpy.run_path(str(path))
        description = module["__doc__"].strip()
        frames = [pd.DataFrame(module["simulate"](np.random.RandomState(module["SEED"] + step))) for step in (0, 1)]
    except Exception as fault:
        raise CredError(
            f"{path} failed with {fault!r}. It needs a docstring that describes the columns, a whole number SEED, "
            "and a function simulate(rng) that returns a data frame."
        ) from fault
    first, second = (frame.to_csv(index=False, float_format="%.6f", lineterminator="\n") for frame in frames)
    if first == second:
        raise CredError(f"{path} gives the same data for two seeds, so validity cannot be checked. Draw from `rng`.")
    complete = not any(frame.isna().any(axis=None) for frame in frames)
    return Dataset(name=shared or place.name, description=description, draws=(first, second), complete=complete)
