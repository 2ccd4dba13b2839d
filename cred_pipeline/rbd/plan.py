"""Which scripts to run, in what order and from which folder, and what they need installed."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib.machinery import PathFinder
from pathlib import PurePosixPath
from sys import stdlib_module_names

from cred_pipeline.package.code import HOLE, libraries, string_literals
from cred_pipeline.package.files import OVERRIDES, Package
from cred_pipeline.package.source import Source
from cred_pipeline.runtime.interpreters import find
from cred_utils.errors import CredError

_RUNNER = re.compile(r"[\d_-]*(run[_-]?(all|me)?|master|main|make(file)?|replicat\w*|reproduce\w*)", re.IGNORECASE)

_NUMBERED = re.compile(r"(?:step|s)?[_-]?\d{1,3}(?!\d)", re.IGNORECASE)
_PATH = re.compile(rf"[\w.{HOLE}][\w .{HOLE}/-]{{0,200}}")


@dataclass(frozen=True)
class Step:
    """Both paths are relative to the package."""

    script: str
    language: str
    workdir: str


def plan(package: Package) -> tuple[Step, ...]:
    """`cred.yml` comes first. Then a runner alone, the numbered scripts if most are, or all that no other loads."""
    workdir = package.overrides.workdir and posixpath.normpath(package.overrides.workdir)
    if workdir and workdir not in _folders(package):
        raise CredError(f"{package.root / OVERRIDES}: workdir names {workdir}, which is no folder of the package.")
    scripts = _scripts(package)
    inferred = {folder: _workdir(package, folder) for folder in {posixpath.dirname(each.path) for each in scripts}}
    return tuple(
        Step(each.path, each.language or "", workdir or inferred[posixpath.dirname(each.path)]) for each in scripts
    )


def missing_software(package: Package, steps: tuple[Step, ...], rscript: str | None) -> str | None:
    """A sentence that lists the interpreters or libraries that this machine lacks, or None."""
    used = [package.sources[step.script] for step in steps]
    for source in used:
        used += [other for other in _loaded(source, package) if other not in used]
    local = {part for each in package.scripts for part in PurePosixPath(each.path).with_suffix("").parts}
    lacking = []
    for language in dict.fromkeys(step.language for step in steps):
        interpreter = find(language, rscript)
        if interpreter is None:
            lacking.append(f"{language} is not installed.")
            continue
        names = {name for source in used if source.language == language for name in libraries(source)}
        if language == "R":
            names -= dict(interpreter.libraries).keys()
        else:
            names = {name for name in names - local - stdlib_module_names if not PathFinder.find_spec(name)}
        if names:
            lacking.append(f"These {language} libraries are not installed: {', '.join(sorted(names, key=str.lower))}.")
    return " ".join(lacking) or None


def named_folders(package: Package, steps: tuple[Step, ...]) -> set[str]:
    """The package's folders and those that its scripts name. Git and most archives drop empty ones."""
    folders = _folders(package)
    for step in steps:
        for path in _paths(package.sources[step.script]):
            is_file = re.search(r"\w\.[A-Za-z]\w{0,7}$", path.replace(HOLE, "x"))
            if is_file or path.startswith("../") or path.endswith("/"):
                folder = posixpath.normpath(posixpath.join(step.workdir, posixpath.dirname(path) if is_file else path))
                if HOLE not in folder and " " not in folder and not folder.startswith(".."):
                    folders.add(folder)
    files = set(package.files)
    return {each for each in folders if files.isdisjoint([each, *map(str, PurePosixPath(each).parents)])}


def _scripts(package: Package) -> list[Source]:
    if package.overrides.scripts:
        named = [posixpath.normpath(name) for name in package.overrides.scripts]
        for name in named:
            if name not in package.sources or not package.sources[name].language:
                raise CredError(f"{package.root / OVERRIDES} names {name}, which is not an R, Python or Stata script.")
        return [package.sources[name] for name in named]
    scripts = sorted((each for each in package.scripts if not each.is_shelved), key=_order)
    for each in scripts:
        if _RUNNER.fullmatch(PurePosixPath(each.path).stem):
            started = _loaded(each, package)
            if len(started) >= min(2, len(scripts) - 1) and any(other.language for other in started):
                return [each]
    numbered = [each for each in scripts if _NUMBERED.match(posixpath.basename(each.path))]
    loaded = {other.path for each in scripts for other in _loaded(each, package)}
    rest = [e for e in scripts if e not in numbered and e.path not in loaded and not e.path.endswith("__init__.py")]
    return numbered if len(numbered) >= len(rest) else numbered + rest


def _order(script: Source) -> tuple[list[int], list[tuple[int, str]]]:
    """Numbered folders in turn. Within them 2 comes before 2b, and both before 10."""
    folder, name = posixpath.split(script.path)
    parts = re.findall(r"(\d*)(\D*)", re.sub(r"[-_ ]", " ", name.lower()))
    return [*map(int, re.findall(r"(?:^|/)(\d+)", folder))], [(int(number or 10**9), text) for number, text in parts]


def _loaded(script: Source, package: Package) -> list[Source]:
    """The other scripts that this one names or imports."""
    names = {posixpath.basename(path) for path in _paths(script)}
    names |= {f"{name}.py" for name in libraries(script)} if script.language == "Python" else set()
    names |= {f"{name}.do" for name in names} if script.language == "Stata" else set()
    return [other for other in package.scripts if other is not script and posixpath.basename(other.path) in names]


@lru_cache(maxsize=256)
def _paths(script: Source) -> tuple[str, ...]:
    """Strings that may be relative paths. One that starts with an unknown part keeps only its last name."""
    values = (literal.value for literal in string_literals(script))
    paths = (posixpath.basename(value) if value.startswith((HOLE, "$", "`")) else value for value in values)
    return tuple(filter(_PATH.fullmatch, paths))


def _folders(package: Package) -> set[str]:
    return {str(parent) for file in package.files for parent in PurePosixPath(file).parents}


def _workdir(package: Package, folder: str) -> str:
    """The script's folder or one above it: that from which most of its neighbours' paths lead somewhere."""
    known = {*package.files, *_folders(package)} - {"."}
    neighbours = (each for each in package.scripts if posixpath.dirname(each.path) == folder)
    paths = [path for each in neighbours for path in _paths(each) if "/" in path or "." in path.strip(".")]

    def votes(start: str) -> Iterator[int]:
        for path in paths:
            target = posixpath.normpath(posixpath.join(start, path))
            leads_somewhere = target in known or posixpath.dirname(target) in known - {start}
            yield -1 if target.startswith("..") else int(leads_somewhere)

    starts = [*reversed([str(each) for each in PurePosixPath(folder).parents]), folder or "."]
    return max(starts, key=lambda start: sum(votes(start)))
