"""Which scripts to run, in what order and from which folder."""

import posixpath
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath

from cred_pipeline.package.code import HOLE, read_program, string_literals
from cred_pipeline.package.files import OVERRIDES, Package
from cred_pipeline.package.literate import LITERATE
from cred_pipeline.package.source import Source
from cred_pipeline.rbd.mend import mended
from cred_pipeline.rbd.uses import ABSOLUTE, file_uses, folders_of
from cred_pipeline.runtime.sandbox import MOUNT
from cred_utils.errors import CredError

_RUNNER = re.compile(
    r"[\d_ -]*(?:run(?:all|me)?|(?:.*[_ -])?master(?:file)?|main|make(?:file)?|replicat[a-z]*|reproduce|build|pipeline"
    r"|do[_ -]?all)(?:[_ -].*)?",
    re.IGNORECASE,
)
_STARTS = ("source", "sys.source", "render", "knit", "system", "system2", "do", "run", "include", "run_path")
_STARTS_IN_PYTHON = ("call", "check_call", "Popen", "exec", "import_module")
_INTERPRETER = re.compile(r"^[^#\n]*\b(?:Rscript|R CMD|python3?|stata|jupyter|quarto)\b", re.MULTILINE | re.IGNORECASE)
_ONLY_HELPS = re.compile(r"\.DEFAULT_GOAL *:?= *help|\A(?:(?![\w%/-][^=\n]*:(?!=)).*\n)*help *:")
_NUMBERED = re.compile(r"(?:step|s)?[_-]?\d{1,3}(?!\d)", re.IGNORECASE)
_PATH = re.compile(rf"[\w.{HOLE}][\w .{HOLE}/-]{{0,200}}")


@dataclass(frozen=True)
class Step:
    """Both paths are relative to the package. `language` is R, Python, Stata, Make or Shell."""

    script: str
    language: str
    workdir: str


@lru_cache(maxsize=4)
def runnable(package: Package) -> dict[str, Source]:
    """What can be run, by path: mended scripts, the code of notebooks and documents, Makefiles and shell scripts."""
    sources: dict[str, Source] = {}
    for source in sorted(mended(package)[0], key=lambda each: each.language != "R"):  # knitr runs other languages too
        sources.setdefault(source.path, source)
    return sources | {each.path: each for each in package.extras if _language(each)}


def plan(package: Package) -> tuple[Step, ...]:
    """`cred.yml` comes first. Then an entry point alone, the numbered scripts if most are, or all that none loads."""
    workdir = package.overrides.workdir and posixpath.normpath(package.overrides.workdir)
    if workdir and workdir not in folders_of(package):
        raise CredError(f"{package.root / OVERRIDES}: workdir names {workdir}, which is no folder of the package.")
    steps = []
    for script in _scripts(package):
        folder = posixpath.dirname(script.path)
        if script.suffix in LITERATE or _language(script) == "Make":
            start = folder or "."
        else:
            start = workdir or _own_workdir(script, package) or _workdir(package, folder)
        steps.append(Step(script.path, _language(script), start))
    return tuple(steps)


def entry_point(package: Package) -> Source | None:
    """The Makefile, shell script or master script that starts the others, if there is one."""
    candidates = [each for each in runnable(package).values() if not each.is_shelved]
    scripts = [each for each in candidates if each.language]
    entries = []
    for each in candidates:
        started = [other for other in reached(each, package)[1:] if other in scripts]
        is_runner = _RUNNER.fullmatch(PurePosixPath(each.path).stem)
        if each.language:
            starts_others = len(started) >= max(1, min(2, len(scripts) - 1)) or _starts_computed_names(each)
            is_entry = bool(is_runner and starts_others and not _is_one_of_many(each, started, scripts))
        elif _ONLY_HELPS.search(each.text) and not re.search(r"(?m)^all *:", each.text):
            is_entry = False
        elif is_runner or _language(each) == "Make":
            is_entry = bool(started or _INTERPRETER.search(each.text)) and not _is_one_of_many(each, started, scripts)
        else:
            is_entry = len(started) > len(scripts) / 2
        if is_entry:
            entries.append(each)
    started_by_one = {other.path for each in entries for other in _loaded(each, package)}

    def rank(each: Source) -> tuple[bool, int, bool, bool, int]:
        depth, reach = each.path.count("/"), len(reached(each, package))
        return each.path in started_by_one, depth, _language(each) != "Make", bool(each.language), -reach

    return min(entries, key=rank, default=None)


def is_stray(script: str, package: Package) -> bool:
    """Whether a script is one of several that run only for being there: unnumbered, unmentioned and writing nothing."""
    name = posixpath.basename(script)
    if package.overrides.scripts or entry_point(package) or _NUMBERED.match(name) or len(plan(package)) == 1:
        return False
    if any(script == each.path for each in package.documents) or any(name in each.text for each in package.extras):
        return False
    own = {each.path for each in reached(runnable(package)[script], package)}
    return not any(use.mode == "write" and use.place.file in own for use in file_uses(mended(package)[0]))


def reached(script: Source, package: Package) -> list[Source]:
    """A script, and then all that it names or imports, directly or through others."""
    found = [script]
    for source in found:
        found += [other for other in _loaded(source, package) if other not in found]
    return found


def named_folders(package: Package, steps: tuple[Step, ...]) -> set[str]:
    """The package's folders and those that its scripts name. Git and most archives drop empty ones."""
    named = set()
    for step in steps:
        for path in (path for each in reached(runnable(package)[step.script], package) for path in _paths(each)):
            if re.search(r"\w\.[A-Za-z]\w{0,7}$", path.replace(HOLE, "x")):
                named.add(posixpath.join(step.workdir, posixpath.dirname(path)))
            elif path.startswith("../") or path.endswith("/"):
                named.add(posixpath.join(step.workdir, path))
    for use in file_uses(mended(package)[0]):
        if use.path.startswith(f"{MOUNT}/") and use.mode != "read":
            named.add(posixpath.relpath(use.path if use.mode == "folder" else posixpath.dirname(use.path), MOUNT))
    usable = {each for each in map(posixpath.normpath, named) if not re.search(rf"{HOLE}| |^\.\.|^/", each)}
    files = set(package.files)
    folders = folders_of(package) | usable
    return {each for each in folders if files.isdisjoint([each, *map(str, PurePosixPath(each).parents)])}


def _language(source: Source) -> str:
    if posixpath.basename(source.path).lower() in ("makefile", "gnumakefile"):
        return "Make"
    return "Shell" if source.suffix in (".sh", ".bash") else source.language or ""


def _scripts(package: Package) -> list[Source]:
    sources = runnable(package)
    if package.overrides.scripts:
        named = [posixpath.normpath(name) for name in package.overrides.scripts]
        for name in named:
            if name not in sources:
                kinds = "an R, Python, Stata or shell script, a notebook or document with code, or a Makefile"
                raise CredError(f"{package.root / OVERRIDES} names {name}, which is not {kinds}.")
        return [sources[name] for name in named]
    if entry := entry_point(package):
        documents = [sources[each.path] for each in package.documents if each.path in sources]
        return [entry, *(each for each in documents if each not in reached(entry, package))]
    scripts = sorted((each for each in sources.values() if each.language and not each.is_shelved), key=_order)
    numbered = [each for each in scripts if _NUMBERED.match(posixpath.basename(each.path))]
    loaded = {other.path for each in scripts for other in _loaded(each, package)}
    rest = [each for each in scripts if each not in numbered and each.path not in loaded and not _is_aside(each)]
    if len(numbered) >= len(rest):
        rest = [each for each in rest if each.path in {document.path for document in package.documents}]
    return numbered + _writers_first(rest, package)


def _is_aside(script: Source) -> bool:
    name = posixpath.basename(script.path).lower()
    return name in ("__init__.py", "setup.py") or name.startswith("readme")


def _is_one_of_many(script: Source, started: list[Source], scripts: list[Source]) -> bool:
    """Whether most scripts lie outside its reach, as for `03_main_analysis.R` or the Makefile of one subfolder."""
    others = [each for each in scripts if each is not script]
    if not re.match(r"0*[1-9]", posixpath.basename(script.path)) and _starts_computed_names(script):
        started = [each for each in others if each in started or each.path.startswith(posixpath.dirname(script.path))]
    numbered = [each for each in others if _NUMBERED.match(posixpath.basename(each.path))]
    if numbered or not script.language:
        return sum(each in started for each in numbered or others) < len(numbered or others) / 2
    return False


def _starts_computed_names(script: Source) -> bool:
    if not script.language:
        return True  # through variables and patterns that only a run resolves
    program = read_program(script)
    calls = program.calls(*_STARTS, *(_STARTS_IN_PYTHON if script.language == "Python" else ()))
    names = [program.constant(call.arguments[0]) for call in calls if call.arguments]
    mapped = [each.name for call in program.calls("lapply", "sapply", "walk", "map") for each in call.arguments]
    return "source" in mapped or any(name is None or "`" in str(name) for name in names)


def _writers_first(scripts: list[Source], package: Package) -> list[Source]:
    """The same order, except that a script waits for those that write a file that it reads."""
    names: dict[tuple[str, str], set[str]] = {}
    for use in file_uses(mended(package)[0]):
        names.setdefault((use.place.file, use.mode), set()).add(posixpath.basename(use.path))

    def waits(script: Source) -> bool:
        read = names.get((script.path, "read"), set())
        return any(read & names.get((other.path, "write"), set()) for other in left if other is not script)

    ordered, left = [], list(scripts)
    while left:
        ordered.append(next((each for each in left if not waits(each)), left[0]))
        left.remove(ordered[-1])
    return ordered


def _order(script: Source) -> tuple[list[int], list[tuple[int, str]]]:
    """Numbered folders in turn. Within them 2 comes before 2b, and both before 10."""
    folder, name = posixpath.split(script.path)
    parts = re.findall(r"(\d*)(\D*)", re.sub(r"[-_ ]", " ", name.lower()))
    return [*map(int, re.findall(r"(?:^|/)(\d+)", folder))], [(int(number or 10**9), text) for number, text in parts]


@lru_cache(maxsize=1024)
def _loaded(script: Source, package: Package) -> list[Source]:
    """The other scripts that this one names or imports."""
    names = {posixpath.basename(path) for path in _paths(script)}
    if script.language == "Python":
        modules = [node.name for node in read_program(script).nodes if node.kind == "import"]
        names |= {f"{part}.py" for module in modules for part in module.split(".")}
    elif script.language == "Stata":
        names |= {f"{name}.do" for name in names}
    if "/" in script.path:  # the name does not tell which subfolder's Makefile is meant
        names -= {"Makefile", "makefile"}
    others = (other for other in runnable(package).values() if other is not script)
    return [other for other in others if posixpath.basename(other.path) in names]


@lru_cache(maxsize=256)
def _paths(script: Source) -> tuple[str, ...]:
    """Strings that may be relative paths. Of an absolute, partly unknown or Windows path, only the last name."""
    if script.language:
        values = [literal.value for literal in string_literals(script)]
    else:
        values = re.findall(r"[\w./-]*[./][\w./-]+", re.sub(r"#.*", "", script.text))
    paths = []
    for value in values:
        is_rooted = value.startswith((HOLE, "$", "`")) or ABSOLUTE.match(value) or re.fullmatch(r"[\w .-]+\\.+", value)
        paths.append(re.split(r"[\\/]", value)[-1] if is_rooted else value)
    return tuple(filter(_PATH.fullmatch, paths))


def _own_workdir(script: Source, package: Package) -> str | None:
    """Where a script finds its files, if it never changes folder and its paths lead nowhere from its neighbours'."""
    uses = [use for use in file_uses(mended(package)[0]) if use.place.file == script.path]
    if any(use.mode == "folder" for use in uses):
        return None
    paths = [use.path for use in uses if "/" in use.path]

    def targets(start: str) -> set[str]:
        return {posixpath.normpath(posixpath.join(start, path)) for path in paths}

    usual = _workdir(package, posixpath.dirname(script.path))
    folders = folders_of(package)
    if any(posixpath.dirname(each) in folders for each in targets(usual)):
        return None
    starts = map(str, PurePosixPath(script.path).parents)
    return next((start for start in starts if not targets(start).isdisjoint(package.files)), None)


@lru_cache(maxsize=256)
def _workdir(package: Package, folder: str) -> str:
    """The script's folder or one above it: that from which most of its neighbours' paths lead somewhere."""
    known = {*package.files, *folders_of(package)} - {"."}
    neighbours = (each for each in runnable(package).values() if posixpath.dirname(each.path) == folder)
    paths = [path for each in neighbours for path in _paths(each) if "/" in path or "." in path.strip(".")]

    def votes(start: str) -> int:
        targets = [posixpath.normpath(posixpath.join(start, path)) for path in paths]
        others = known - {start}
        inside = [each for each in targets if each in known or posixpath.dirname(each) in others]
        return len(inside) - len([each for each in targets if each.startswith("..")])

    starts = [*reversed([str(each) for each in PurePosixPath(folder).parents]), folder or "."]
    return max(starts, key=votes)
