"""Fingerprints of what a study's results are made from. They are the same on every machine, and need no R."""

import hashlib
import os
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.package.folder import list_files
from cred_pipeline.runtime.store import Store, digest
from cred_pipeline.study.configurations import RuleConfiguration
from cred_utils.errors import CredError

if TYPE_CHECKING:
    from cred_pipeline.study import Study

# A file that was written this recently could change again and keep its time, so its hash is not stored.
_SETTLED_SECONDS = 2


def fingerprints(study: "Study") -> dict[str, Callable[[], str | None]]:
    """A function for each input, by the name that messages give it.

    It returns None if the input's files are all absent, as in a reader's copy of a private study.
    """
    agency = study.agency
    tasks = {name: study.folder / Path(name).expanduser() for name in ("agency", "data/agency", *agency.tasks)}
    agency_replies = {each.name: study.folder / each.replies.expanduser() for each in agency.models if each.replies}
    agency_prompts = {each.name: study.folder / Path(each.file).expanduser() for each in agency.own_prompts}
    rscript = study.rscript and study.rscript.removeprefix(str(study.folder))
    known: dict[str, Callable[[], str | None]] = {
        "the study's name": lambda: digest(study.name),
        "the seed": lambda: digest(study.seed),
        "the hosts": lambda: hash_paths(study, _by_name(study.hosts.glob("[!.]*/"))),
        "the gate's settings": lambda: digest(study.gated, study.timeout, study.trust, rscript),
        "the error catalogues": lambda: hash_paths(study, _by_name(study.errors.glob("[!.]*.[yY]*[mM][lL]"))),
        "the stored positions": lambda: hash_paths(study, {"": study.positions / "findings.jsonl"}),
        "the codebook": lambda: digest(study.codebook.version),
        "the list of configurations": lambda: digest([each.name for each in study.configurations]),
        "the corpus": lambda: hash_paths(study, _corpus(study)),
        "the labels": lambda: hash_paths(study, _by_name(study.labels.glob("[!.]*.json"))),
        "the defect catalogues": lambda: hash_paths(study, _by_name(study.defects.glob("[!.]*.json"))),
        "the `review:` section": lambda: _settings(study, study.review),
        "the `agency:` section": lambda: digest([_settings(study, each) for each in (agency, *agency.models)]),
        "the agency tasks": lambda: hash_paths(study, tasks),
        "the agency prompts": lambda: hash_paths(study, agency_prompts),
        "the agency replies": lambda: hash_paths(study, agency_replies),
    }
    for each in study.configurations:
        settings, files = configuration_inputs(each.name)
        known[settings] = partial(_settings, study, each)
        if not isinstance(each, RuleConfiguration):
            known[files] = partial(hash_paths, study, each.own_paths(study.folder))
    return known


def configuration_inputs(name: str) -> tuple[str, str]:
    return f"the configuration '{name}'", f"the files of '{name}'"


def hash_paths(study: "Study", paths: Mapping[str, Path]) -> str | None:
    """A hash of the contents of these files and folders, or None if there is no file."""
    hashes = {name: found for name, path in paths.items() if (found := _hash_path(study, path))}
    return digest(hashes) if hashes else None


def _hash_path(study: "Study", path: Path) -> str | None:
    files = {"": path} if path.is_file() else {name: path / name for name in list_files(path)}
    if not files:
        return None

    def read() -> str:
        return digest({name: _hash_file(file) for name, file in files.items()})

    stats = {str(file): file.stat() for file in files.values()}
    if time.time() - max(stat.st_ctime for stat in stats.values()) < _SETTLED_SECONDS:
        return read()
    key = digest({name: (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats.items()})
    return Store(study.build / "hashes").get_or_make(key, read)


def _hash_file(path: Path) -> str:
    """Carriage returns are left out, since git adds them on Windows."""
    hashed = hashlib.sha256()
    try:
        with path.open("rb") as stream:
            while block := stream.read(2**20):
                hashed.update(block.replace(b"\r", b""))
    except PermissionError:
        return "unreadable"
    return hashed.hexdigest()


def _by_name(paths: Iterable[Path]) -> dict[str, Path]:
    return {path.name: path for path in paths}


def _corpus(study: "Study") -> dict[str, Path]:
    try:
        return {Path(os.path.relpath(path, study.folder)).as_posix(): path for path in study.corpus}
    except CredError:  # the papers are not on this machine
        return {}


def _settings(study: "Study", section: BaseModel) -> str:
    """What the study file says in one section, with its price if it is a model."""
    typed = section.model_dump(mode="json", exclude_unset=True)
    if not isinstance(section, ModelSpec):
        return digest(typed)
    prices = study.prices.model_dump(mode="json", exclude_defaults=True)
    rates = prices.get("overrides", {})
    return digest(typed, prices.get("date"), rates.get(section.name), rates.get(section.model))
