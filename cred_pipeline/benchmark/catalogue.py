"""Error catalogues: one YAML file for each host, with the reviewed replacements to inject."""

from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, model_validator

from cred_pipeline.runtime.files import keep
from cred_pipeline.runtime.settings import Lower, Settings, Upper, read_settings
from cred_pipeline.study import Study
from cred_pipeline.study.configurations import SINGLE_ARMS
from cred_utils.codebook import Codebook
from cred_utils.errors import CredError, suggest


def _single_arm(arm: str) -> str:
    if arm not in SINGLE_ARMS:
        raise ValueError(f"an error's arm is one letter, from A to {SINGLE_ARMS[-1]}")
    return arm


RelativePath = Annotated[str, AfterValidator(lambda path: PurePosixPath(path.replace("\\", "/")).as_posix())]


class Replacement(Settings):
    """`before` occurs exactly once in `file`."""

    file: RelativePath
    before: str
    after: str = ""


class Counterpart(Settings):
    """The other side of the contradiction."""

    file: RelativePath
    quote: str


class Error(Replacement):
    """`follow_on` keeps the prose true of tables that the error changes."""

    arm: Annotated[str, Upper, AfterValidator(_single_arm)]
    code: Annotated[str, Upper]
    severity: Annotated[Literal["minor", "moderate", "severe"], Lower]
    description: str = ""
    counterpart: Counterpart | None = None
    follow_on: tuple[Replacement, ...] = ()

    @property
    def chapter(self) -> str:
        return self.code[:3]


class Catalogue(Settings):
    """A host's errors. `public` says that they may be shown, on the site for instance."""

    format: Annotated[Literal["1"], BeforeValidator(str)] = "1"
    public: bool = False
    errors: tuple[Error, ...]

    @model_validator(mode="after")
    def _one_error_an_arm(self) -> "Catalogue":
        arms = sorted(error.arm for error in self.errors)
        if len(set(arms)) < len(arms):
            raise ValueError("two errors have the same arm. Give them the letters A, B, C and so on.")
        if arms != ["B"] and tuple(arms) != SINGLE_ARMS[: len(arms)]:
            raise ValueError(f"the arms are {', '.join(arms)}. Use the letters from A on, with no gap.")
        return self


def catalogue_files(folder: Path) -> dict[str, Path]:
    """Each host's catalogue file, which bears its name. A missing folder holds none."""
    files = {}
    for path in sorted(folder.glob("[!.]*")):
        if path.suffix.lower() not in {".yml", ".yaml"}:
            continue
        if path.stem in files:
            raise CredError(f"{folder} has two catalogues for {path.stem}. Merge them.")
        files[path.stem] = path
    return files


def read_catalogues(folder: Path, codebook: Codebook | None = None) -> dict[str, Catalogue]:
    codes = (codebook or Codebook()).codes
    catalogues = {}
    for host, path in catalogue_files(folder).items():
        catalogues[host] = read_settings(path, Catalogue)
        for error in catalogues[host].errors:
            if error.code not in codes:
                raise CredError(
                    f"{path}, arm {error.arm}: {error.code} is not a sub-code of the codebook. "
                    f"{suggest(error.code, codes)}"
                )
    return catalogues


def keep_catalogues(study: Study) -> None:
    """Guard the catalogues from `git clean`, and from `git add` unless all are public, since they are answer keys."""
    if all(each.public for each in read_catalogues(study.errors, study.codebook).values()):
        keep(study.errors)
    else:
        keep(study.errors, "*.[yY][mM][lL]", "*.[yY][aA][mM][lL]")


def is_public(study: Study) -> bool:
    """Whether every host has a catalogue that says `public: true`."""
    catalogues = read_catalogues(study.errors, study.codebook)
    hosts = [folder.name for folder in study.host_folders] if study.hosts.is_dir() else []
    return bool(hosts) and all(host in catalogues and catalogues[host].public for host in hosts)
