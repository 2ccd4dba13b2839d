"""The study file: what is run on what, and where the results go."""

import glob
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
import yaml
from pydantic import BeforeValidator, Field, model_validator

from cred_pipeline.models import offline
from cred_pipeline.models.client import ModelAccess
from cred_pipeline.models.prices import Prices
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.runtime.bundled import bundled_folder
from cred_pipeline.runtime.files import private_folder, write_file
from cred_pipeline.runtime.jobs import Executor
from cred_pipeline.runtime.settings import Lower, OneOrMore, Settings, read_settings
from cred_pipeline.study.design import Design
from cred_utils.errors import CredError, NotReady, suggest

ArmName = Literal["A", "B", "AB", "untouched"]
ARMS: tuple[ArmName, ...] = ("A", "B", "AB", "untouched")

Arm = Annotated[
    ArmName,
    BeforeValidator(lambda arm: {each.lower(): each for each in ARMS}.get(str(arm).strip().lower(), arm)),
]
RuleName = Literal[
    "rules", "prose-table", "paper-code", "data-integrity", "execution", "quote-everything", "quote-numbers", "copy-log"
]

# A study file may still name these, so that its stored tables and labels open. They cannot be run.
REMOVED = ("paper-code", "data-integrity")

# The notebook that writes each derived table.
_WRITERS = {"hosts": "01_rbd_gate", "errors": "02_inject_errors", "corpus": "10_corpus_scan"}
_WRITERS |= dict.fromkeys(["review_papers", "review_findings"], "10_corpus_scan and then 09_precision")
_IDENTIFIERS = ("study", "host", "error", "finding", "configuration", "place", "package", "model", "codebook_version")


class RuleConfiguration(Settings):
    """A rule-based detector or a gaming baseline."""

    name: str
    detector: Annotated[RuleName, Lower]
    arms: OneOrMore[Arm] = ARMS
    replicates: int = Field(default=1, ge=1)

    def require_runnable(self) -> None:
        if self.detector in REMOVED:
            raise CredError(
                f"The detector '{self.detector}' has been removed, since too many of its findings were false. Take the "
                f"configuration '{self.name}' out of the study file. A language model now does that job: see "
                "docs/models.md. Stored tables and labels are unchanged, and notebooks 05 to 09 still read them."
            )


class ModelConfiguration(ModelSpec):
    """A language model. `replicates` counts the runs of arm A."""

    arms: OneOrMore[Arm] = ("A", "B")
    replicates: int = Field(default=1, ge=1)


def _configuration(section: Any) -> Any:
    is_rule = isinstance(section, dict) and any(str(key).lower() == "detector" for key in section)
    return (RuleConfiguration if is_rule else ModelConfiguration).model_validate(section)


Configuration = Annotated[RuleConfiguration | ModelConfiguration, BeforeValidator(_configuration)]


class ReviewPlan(Settings):
    """Which findings on untouched papers are adjudicated. docs/adjudicate.md describes each key."""

    papers: int = Field(default=100, ge=1)
    configurations: OneOrMore[str] = ()
    exclude_python: bool = True


class StudyFile(Settings):
    """The keys of a study file. Paths are relative to it."""

    format: Annotated[Literal["1"], BeforeValidator(str)] = "1"
    name: str | None = None
    seed: int = Field(1, ge=0)
    hosts: str = "hosts"
    errors: str = "errors"
    labels: str = "labels"
    corpus: OneOrMore[str] = ()
    output: str | None = None
    gated: bool = True
    rscript: str | None = None
    timeout: float = Field(600, gt=0)
    trust: bool = False
    configurations: tuple[Configuration, ...] = ()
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
        specs = [each for each in (*self.configurations, *self.agency.models) if isinstance(each, ModelSpec)]
        known = dict.fromkeys(name for spec in specs for name in (spec.name, spec.model))
        for name in self.prices.overrides:
            if known and name not in known:
                raise ValueError(f"`prices` overrides '{name}', which is no model here. {suggest(name, known)}")
        return self


@dataclass(frozen=True, kw_only=True)
class Study:
    """A study file with its paths resolved. `build` is private: it holds instances, answer keys and raw replies."""

    name: str
    seed: int
    folder: Path
    hosts: Path
    errors: Path
    labels: Path
    corpus_patterns: tuple[str, ...]
    derived: Path
    figures: Path
    build: Path
    gated: bool
    rscript: str | None
    timeout: float
    trust: bool
    configurations: tuple[RuleConfiguration | ModelConfiguration, ...]
    budget_usd: float
    prices: Prices
    executor: Executor
    review: ReviewPlan
    agency: Design

    @property
    def published(self) -> Path:
        return bundled_folder() / "data" / "published"

    @property
    def host_folders(self) -> tuple[Path, ...]:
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

    def model_access(self, stage: str) -> ModelAccess:
        """`stage` names the folder for offline requests."""
        return ModelAccess(
            store_folder=self.build / "replies",
            study_folder=self.folder,
            export_folder=self.build / offline.FOLDER / stage,
            prices=self.prices,
            budget_usd=self.budget_usd,
            executor=self.executor,
        )

    def write_table(self, name: str, table: pd.DataFrame) -> None:
        text = table.to_csv(index=False, lineterminator="\n", float_format="%.10g")
        write_file(self.derived / f"{name}.csv", text)

    def read_table(self, name: str) -> pd.DataFrame:
        path = self.derived / f"{name}.csv"
        if not path.is_file():
            writer = "11_agency_runs" if name.startswith("agency") else _WRITERS.get(name, "04_score")
            raise NotReady(f"This study has no table '{name}' yet. Run notebook {writer} first.")
        return pd.read_csv(path, dtype=dict.fromkeys(_IDENTIFIERS, "str"), keep_default_na=False, na_values=[""])


def load_study(path: str | Path) -> Study:
    """Only `data/study.yml` writes to the project's own folders. Any other study gets `<its name>-output`."""
    path = Path(path).expanduser().resolve()
    file, folder = read_settings(path, StudyFile), path.parent

    def resolve(name: str) -> Path:
        return (folder / Path(name).expanduser()).resolve()

    if "hosts" in file.model_fields_set and not resolve(file.hosts).is_dir():
        raise CredError(f"{path}: `hosts` names {resolve(file.hosts)}, which is not a folder.")
    if file.output is None and path.parts[-2:] == ("data", "study.yml"):
        output, derived = folder.parent, folder / "derived"
    else:
        output = resolve(file.output or f"{path.stem}-output")
        derived = output / "derived"
        projects = [output] if output.name != "data" else [output, output.parent]
        if any((each / "data" / "study.yml").is_file() for each in projects):
            raise CredError(f"{path}: `output` names the folder of another study. Choose a new folder.")
    kept = ("seed", "gated", "timeout", "trust", "configurations", "budget_usd", "prices", "executor", "agency")
    return Study(
        name=file.name or path.stem,
        folder=folder,
        hosts=resolve(file.hosts),
        errors=resolve(file.errors),
        labels=resolve(file.labels),
        corpus_patterns=file.corpus,
        review=file.review,
        derived=derived,
        figures=output / "figures",
        build=private_folder(output / "build"),
        rscript=str(folder / Path(file.rscript).expanduser()) if file.rscript else None,
        **{key: getattr(file, key) for key in kept},
    )


def study_lines(study: Study, members: Sequence[str]) -> str:
    """The members' entries in the study file, as the `configurations:` of another. One that has left it is named."""
    known = {each.name: each.model_dump(mode="json", exclude_defaults=True) for each in study.configurations}
    entries = [known[name] for name in members if name in known]
    gone = "".join(f"# {name!r} is no longer in the study file.\n" for name in members if name not in known)
    return yaml.safe_dump({"configurations": entries}, sort_keys=False, allow_unicode=True) + gone
