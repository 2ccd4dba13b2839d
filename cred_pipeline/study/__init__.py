"""The study file: what is run on what, and where the results go."""

import glob
import re
import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

import pandas as pd
import yaml
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from cred_pipeline.models import offline
from cred_pipeline.models.client import ModelAccess
from cred_pipeline.models.kept import REPLIES, kept_folder
from cred_pipeline.models.prices import Prices
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.runtime.bundled import bundled_folder
from cred_pipeline.runtime.files import private_folder, restore, write_file
from cred_pipeline.runtime.jobs import Executor
from cred_pipeline.runtime.settings import OneOrMore, Settings, read_settings
from cred_pipeline.runtime.store import digest
from cred_pipeline.study import provenance
from cred_pipeline.study.codes import read_codebook
from cred_pipeline.study.configurations import Configuration, ModelConfiguration, RuleConfiguration, read_configuration
from cred_pipeline.study.design import Design
from cred_utils.codebook import Codebook
from cred_utils.errors import CredError, NotReady, suggest

__all__ = ["ModelConfiguration", "ReviewPlan", "RuleConfiguration", "Study", "load_study", "study_lines"]

# These columns are read as text, so that a name such as 0012 keeps its zeros.
_TEXT_COLUMNS = (
    *("study", "host", "error", "finding", "configuration", "place", "package", "model", "lab", "method", "task"),
    *("against", "codebook_version", "harness_version", "defect", "grouped"),
)
# A spreadsheet takes such text for a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@](?![\d.]*$)")


def _folder_inside(name: str) -> str:
    path = PurePosixPath(name)
    if path.is_absolute() or not path.parts or any(part.startswith(".") for part in path.parts):
        raise ValueError("a package is a folder inside the repository, such as papers/0012")
    return path.as_posix()


class ReviewPlan(Settings):
    """Which findings on untouched papers are adjudicated. docs/adjudicate.md describes each key."""

    papers: int = Field(default=100, ge=1)
    configurations: OneOrMore[str] = ()
    exclude_python: bool = True


class Repository(Settings):
    """The git repository that holds the hosts. `packages` are folders in it, and `commit` is a whole hash."""

    url: str
    commit: str = Field(pattern=r"^[0-9a-f]{40}([0-9a-f]{24})?$")
    packages: OneOrMore[Annotated[str, AfterValidator(_folder_inside)]]


class StudyFile(Settings):
    """The keys of a study file. Paths are relative to it."""

    format: Annotated[Literal["1"], BeforeValidator(str)] = "1"
    name: str | None = None
    seed: int = Field(1, ge=0)
    hosts: str = "hosts"
    errors: str = "errors"
    labels: str = "labels"
    defects: str = "defects"
    corpus: OneOrMore[str] = ()
    repository: Repository | None = None
    positions: str = "positions"
    output: str | None = None
    figures: str | None = None
    gated: bool = True
    rscript: str | None = None
    timeout: float = Field(600, gt=0)
    trust: bool = False
    codebook: str | None = None
    configurations: tuple[Annotated[Configuration, BeforeValidator(read_configuration)], ...] = ()
    proposer: ModelSpec | None = None
    grouper: ModelSpec | None = None
    budget_usd: float = Field(0, ge=0)
    prices: Prices = Prices()
    executor: Executor = Executor()
    review: ReviewPlan = ReviewPlan()
    agency: Design = Design()

    @model_validator(mode="after")
    def _distinct_names(self) -> "StudyFile":
        for name, count in Counter(each.name for each in self.configurations).items():
            if count > 1:
                raise ValueError(f"{count} configurations are named '{name}'. Give each a name of its own.")
        return self

    @model_validator(mode="after")
    def _prices_name_models(self) -> "StudyFile":
        known = dict.fromkeys(name for spec in _model_specs(self) for name in (spec.name, spec.model))
        for name in self.prices.overrides:
            if known and name not in known:
                raise ValueError(f"`prices` overrides '{name}', which is no model here. {suggest(name, known)}")
        return self


@dataclass(frozen=True, kw_only=True)
class Study:
    """A study file with its paths resolved.

    Two folders are private. `build` holds the instances and the answer key, and can be made again for nothing.
    `kept` holds what was paid for.
    """

    name: str
    seed: int
    file: Path
    folder: Path
    hosts: Path
    errors: Path
    labels: Path
    defects: Path
    corpus_patterns: tuple[str, ...]
    repository: Repository | None
    positions: Path
    derived: Path
    figures: Path
    build: Path
    kept: Path
    gated: bool
    rscript: str | None
    timeout: float
    trust: bool
    codebook: Codebook
    configurations: tuple[Configuration, ...]
    proposer: ModelSpec | None
    grouper: ModelSpec | None
    budget_usd: float
    prices: Prices
    executor: Executor
    review: ReviewPlan
    agency: Design

    @property
    def published(self) -> Path:
        return bundled_folder() / "data" / "published"

    @property
    def model_specs(self) -> list[ModelSpec]:
        return _model_specs(self)

    @property
    def host_folders(self) -> tuple[Path, ...]:
        if self.repository and not any(self.hosts.glob("[!.]*/")):
            raise NotReady(
                f"The papers are not here. Get them with `cred fetch --study {shlex.quote(str(self.file))}`."
            )
        if not self.hosts.is_dir():
            raise NotReady("This study has no hosts. Set `hosts:` in the study file to a folder of packages.")
        return tuple(sorted(path for path in self.hosts.iterdir() if path.is_dir() and not path.name.startswith(".")))

    @property
    def corpus(self) -> tuple[Path, ...]:
        """The packages that `corpus:` names, or else the hosts."""
        if not self.corpus_patterns:
            return self.host_folders if self.hosts.is_dir() else ()
        return tuple(dict.fromkeys(path for pattern in self.corpus_patterns for path in self._packages(pattern)))

    def _packages(self, pattern: str) -> list[Path]:
        pattern = str(Path(pattern).expanduser())
        names = [pattern] if (self.folder / pattern).exists() else glob.glob(pattern, root_dir=self.folder)  # noqa: PTH207
        paths = [self.folder / name for name in sorted(names)]
        if packages := [path for path in paths if path.is_dir() or path.suffix.lower() == ".zip"]:
            return packages
        raise CredError(f"The corpus entry '{pattern}' matches no folder or zip archive in {self.folder}.")

    def require_runnable(self) -> None:
        """Stop if the study file names a detector that has been removed."""
        for each in self.configurations:
            if isinstance(each, RuleConfiguration):
                each.require_runnable()

    def model_access(self, stage: str) -> ModelAccess:
        """`stage` names the folder for offline requests."""
        return ModelAccess(
            store_folder=self.kept / REPLIES,
            study_folder=self.folder,
            export_folder=self.kept / offline.FOLDER / stage,
            prices=self.prices,
            budget_usd=self.budget_usd,
            executor=self.executor,
        )

    def write_table(self, name: str, table: pd.DataFrame) -> None:
        """Write a derived table, and record what it was made from."""
        text = _map_text(table, _guard).to_csv(index=False, lineterminator="\n", float_format="%.10g")
        write_file(self.derived / f"{name}.csv", text)
        if stage := provenance.STAGES.get(name):
            scanned_by = table.configuration.unique() if name == "corpus" else ()
            made_from = provenance.snapshot(self, stage.uses, configurations=scanned_by)
            provenance.record(self, name, made_from, digest(text))

    def read_table(self, name: str, *, even_if_stale: bool = False) -> pd.DataFrame:
        """Raises `NotReady` if the table is missing, and `CredError` if it is stale."""
        path = self.derived / f"{name}.csv"
        if not path.is_file():
            advice = f" Run notebook {provenance.STAGES[name].notebook} first." if name in provenance.STAGES else ""
            raise NotReady(f"This study has no table '{name}' yet.{advice}")
        if not even_if_stale:
            self.require_current(name)
        table = pd.read_csv(path, dtype=dict.fromkeys(_TEXT_COLUMNS, "str"), keep_default_na=False, na_values=[""])
        return _map_text(table, _unguard)

    def why_stale(self, table: str) -> list[str]:
        """What has changed since a table was made. The list is empty if it is current, or does not exist."""
        return provenance.why_stale(self, table) if (self.derived / f"{table}.csv").is_file() else []

    def require_current(self, table: str) -> None:
        if changed := self.why_stale(table):
            command = provenance.command(self, provenance.STAGES[table].notebook)
            raise CredError(f"The table '{table}' was made before a change to {' and '.join(changed)}. Run {command}.")


def _model_specs(study: StudyFile | Study) -> list[ModelSpec]:
    sections = (*study.configurations, study.proposer, study.grouper, *study.agency.models)
    return [each for each in sections if isinstance(each, ModelSpec)]


def _map_text(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    table = table.copy()
    for column in table.select_dtypes(["object", "string", "category"]):
        texts = [cell for cell in table[column].unique() if isinstance(cell, str)]
        if changed := {text: change(text) for text in texts if change(text) != text}:
            table[column] = table[column].map(lambda cell, changed=changed: changed.get(cell, cell))
    return table


def _guard(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _unguard(text: str) -> str:
    return text.removeprefix("'") if _FORMULA.match(text) else text


def load_study(path: str | Path) -> Study:
    """Only `data/study.yml` writes to the project's own folders. Any other study gets `<its name>-output`."""
    path = Path(path).expanduser().resolve()
    file, folder = read_settings(path, StudyFile), path.parent

    def resolve(name: str) -> Path:
        return (folder / Path(name).expanduser()).resolve()

    if "hosts" in file.model_fields_set and not file.repository and not resolve(file.hosts).is_dir():
        raise CredError(f"{path}: `hosts` names {resolve(file.hosts)}, which is not a folder.")
    if file.output is None and path.parts[-2:] == ("data", "study.yml"):
        output, derived = folder.parent, folder / "derived"
    else:
        output = resolve(file.output or f"{path.stem}-output")
        derived = output / "derived"
        projects = [output] if output.name != "data" else [output, output.parent]
        if any((each / "data" / "study.yml").is_file() for each in projects):
            raise CredError(f"{path}: `output` names the folder of another study. Choose a new folder.")
    restore(resolve(file.errors))
    restore(resolve(file.labels))
    restore(resolve(file.defects))
    for spec in _model_specs(file):
        if spec.replies:
            offline.protect(offline.replies_folder(folder, spec))
    as_typed = ("seed", "gated", "timeout", "trust", "configurations", "proposer", "budget_usd", "prices", "executor")
    return Study(
        name=file.name or path.stem,
        file=path,
        folder=folder,
        hosts=resolve(file.hosts),
        errors=resolve(file.errors),
        labels=resolve(file.labels),
        defects=resolve(file.defects),
        grouper=file.grouper,
        corpus_patterns=file.corpus,
        review=file.review,
        agency=file.agency,
        codebook=read_codebook(resolve(file.codebook)) if file.codebook else Codebook(),
        derived=derived,
        repository=file.repository,
        positions=resolve(file.positions),
        figures=resolve(file.figures) if file.figures else output / "figures",
        build=private_folder(output / "build"),
        kept=kept_folder(output),
        rscript=str(folder / Path(file.rscript).expanduser()) if file.rscript else None,
        **{key: getattr(file, key) for key in as_typed},
    )


def study_lines(study: Study, members: Sequence[str]) -> str:
    """The members' entries in the study file, as the `configurations:` of another. One that has left it is named."""
    known = {each.name: each.model_dump(mode="json", exclude_defaults=True) for each in study.configurations}
    entries = [known[name] for name in members if name in known]
    gone = "".join(f"# {name!r} is no longer in the study file.\n" for name in members if name not in known)
    return yaml.safe_dump({"configurations": entries}, sort_keys=False, allow_unicode=True) + gone
