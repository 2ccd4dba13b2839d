"""The files and folders that a package's code names, as far as its text tells."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath

from cred_pipeline.package.code import HOLE, Node, Program
from cred_pipeline.package.code.program import as_items
from cred_pipeline.package.files import Package
from cred_pipeline.package.literate import code_of
from cred_pipeline.package.source import Source
from cred_pipeline.runtime.sandbox import MOUNT
from cred_utils.codebook import Place

ABSOLUTE = re.compile(r"[A-Za-z]:[\\/]|~[\\/]|[\\/]{1,2}[\w@]")

_SETTINGS = (".Rprofile", ".Renviron", ".here")
_CHANGES_FOLDER = {"setwd", "chdir", "cd"}
_WRITES = re.compile(
    r"(?i)(?:\w+_|[fq])?(?:write|save|export)[\w.]*|to_\w+|dump|dput|sink|outsheet|ggsave|est(?:tab|out)"
)
_READS = re.compile(
    r"(?i)(?:\w+_|[fq])?(?:read|load|import)[\w.]*|source|scan|vroom|genfromtxt|use|insheet|merge|append|do|run|include"
)
_FILE_NAME = re.compile(r"[^\n{}]*\.[A-Za-z]\w{0,7}")
_STATA_MACRO = re.compile(r"`[^']*'|\$\{?\w+\}?")
_STATA_SUFFIXES = dict.fromkeys(("use", "save", "saveold", "merge", "append"), ".dta") | {"do": ".do", "run": ".do"}


@dataclass(frozen=True)
class Use:
    """`mode` is read, write or folder, for a change of working folder. In `path`, HOLE stands for unknown parts."""

    mode: str
    path: str
    place: Place

    def among(self, files: Iterable[str]) -> list[str]:
        """The files that this may name, from its script's folder or one above. A path like `?.csv` names none."""
        if not re.search(r"\w", posixpath.splitext(self.path)[0]):
            return []
        if self.path.startswith(HOLE):
            paths = [self.path.removeprefix(HOLE).removeprefix("/")]
            before = "(?:.*/)?"
        else:
            starts = ["."] if self.path.startswith(MOUNT) else PurePosixPath(self.place.file).parents
            paths = [posixpath.join(start, self.path.removeprefix(f"{MOUNT}/").lstrip("/")) for start in starts]
            before = ""
        options = "|".join(re.escape(posixpath.normpath(path)).replace(HOLE, "[^/]*") for path in paths)
        return list(filter(re.compile(f"{before}(?:{options})").fullmatch, files))


@lru_cache(maxsize=4)
def all_code(package: Package) -> tuple[Source, ...]:
    """The scripts, and the code of notebooks and literate documents."""
    return (*package.scripts, *(code for source in package.extras for code in code_of(source)))


@lru_cache(maxsize=4)
def file_uses(code: tuple[Source, ...]) -> tuple[Use, ...]:
    """Each path that `code` gives to a call that reads, writes or changes folder."""
    uses: list[Use] = []
    for language in dict.fromkeys(source.language for source in code):
        program = Program(source for source in code if source.language == language)
        for call in program.nodes:
            if call.kind == "call" and (mode := _mode(call, program)):
                uses += [Use(mode, path, call.place) for path in _paths(call, mode, program)]
    return tuple(dict.fromkeys(uses))


def folders_of(package: Package) -> set[str]:
    return {str(parent) for file in package.files for parent in PurePosixPath(file).parents}


def settings_files(package: Package) -> list[str]:
    """The hidden files that R reads."""
    names = (posixpath.join(folder, name) for folder in sorted(folders_of(package)) for name in _SETTINGS)
    files = [package.root / name for name in names]
    return [file.relative_to(package.root).as_posix() for file in files if file.is_file() and not file.is_symlink()]


def _mode(call: Node, program: Program) -> str | None:
    if call.name in _CHANGES_FOLDER:
        return "folder"
    if call.name in {"open", "file", "gzfile"}:
        modes = [program.constant(each) for each in call.arguments]
        return "write" if any(re.fullmatch(r"[wax][bt+]*|write", str(each)) for each in modes) else "read"
    if _READS.fullmatch(call.name):
        return "read"
    if _WRITES.fullmatch(call.name) or call.argument("file", "out", "output", "filename"):
        return "write"
    return None


def _paths(call: Node, mode: str, program: Program) -> Iterator[str]:
    nodes, suffix = call.children, ""
    if call.source.language == "Stata" and call.name in _STATA_SUFFIXES:
        nodes = [node for node in [call.argument("using", position=0)] if node]
        suffix = _STATA_SUFFIXES[call.name]
    for value in (item for node in nodes for values in program.values(node) for item in as_items(values)):
        if isinstance(value, str) and len(value) < 300:
            path = re.sub(r"[\\/]+", "/", _STATA_MACRO.sub(HOLE, value))
            if not _FILE_NAME.fullmatch(path):
                path += suffix
            if ":/" not in path[2:] and (mode == "folder" or _FILE_NAME.fullmatch(path)):
                yield path
