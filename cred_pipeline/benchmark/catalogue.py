"""Error catalogues: one YAML file for each host, with the reviewed replacements to inject."""

from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, model_validator

from cred_pipeline.runtime.files import keep_private
from cred_pipeline.runtime.settings import Lower, Settings, Upper, read_settings
from cred_pipeline.study import Study
from cred_utils.codebook import CODES
from cred_utils.errors import CredError, suggest


def _known_code(code: str) -> str:
    if code not in CODES:
        raise ValueError(f"not a sub-code of the codebook. {suggest(code, CODES)}")
    return code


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

    arm: Annotated[Literal["A", "B"], Upper]
    code: Annotated[str, Upper, AfterValidator(_known_code)]
    severity: Annotated[Literal["minor", "moderate", "severe"], Lower]
    description: str = ""
    counterpart: Counterpart | None = None
    follow_on: tuple[Replacement, ...] = ()

    @property
    def chapter(self) -> str:
        return CODES[self.code].chapter


class Catalogue(Settings):
    """A host's errors. `public` says that they may be shown, on the site for instance."""

    format: Annotated[Literal["1"], BeforeValidator(str)] = "1"
    public: bool = False
    errors: tuple[Error, ...]

    @model_validator(mode="after")
    def _one_error_an_arm(self) -> "Catalogue":
        if len({error.arm for error in self.errors}) < len(self.errors):
            raise ValueError("a host has at most one error in arm A and one in arm B.")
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


def read_catalogues(folder: Path) -> dict[str, Catalogue]:
    return {host: read_settings(path, Catalogue) for host, path in catalogue_files(folder).items()}


def hide_catalogues(folder: Path) -> None:
    """A catalogue is an answer key."""
    keep_private(folder, "*.[yY][mM][lL]", "*.[yY][aA][mM][lL]")


def is_public(study: Study) -> bool:
    """Whether every host has a catalogue that says `public: true`."""
    catalogues = read_catalogues(study.errors)
    hosts = [folder.name for folder in study.host_folders] if study.hosts.is_dir() else []
    return bool(hosts) and all(host in catalogues and catalogues[host].public for host in hosts)
