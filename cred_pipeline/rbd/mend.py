"""The edits that let a package's code run away from its author's machine. They are made only in the copy."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import PurePosixPath

from cred_pipeline.package.code import HOLE
from cred_pipeline.package.files import Package
from cred_pipeline.package.source import Source
from cred_pipeline.rbd.uses import ABSOLUTE, Use, all_code, file_uses, folders_of, settings_files
from cred_pipeline.runtime.files import read_text
from cred_pipeline.runtime.sandbox import MOUNT

_BLANK_ROOT = re.compile(
    r"""^[ \t]*(?:[\w.]+ *(?:<-|=) *(?:Path\()?r?|(?:gl|loc)\w* +\w+ *=? *|(?:setwd|os\.chdir|cd)[ (]+)(["'])"""
    r"""(?P<value> *|[^"'\n]*(?:path.to|your|\.\.\.)[^"'\n]*|[<\[][^"'\n]*[>\]]/?)\1""",
    re.MULTILINE | re.IGNORECASE,
)
# setwd(dropbox), perhaps joined with or followed by the project's own folder
_SET_ELSEWHERE = re.compile(
    r"""^[ \t]*setwd\((?:(?:paste0|file\.path)\()?(?P<name>[A-Za-z][\w.]*)(?:, *["'](?P<joined>[^"'\n]*)["']\))?\)"""
    r"""(?:(?P<between>(?:[ \t]*(?:#.*)?\n){1,3})[ \t]*setwd\(["'](?P<next>\w[^"':\n]*)["']\))?""",
    re.MULTILINE,
)
_OWN_PATH = re.compile(r"(?:rstudioapi::)?get(?:ActiveDocument|SourceEditor)Context\(\)\$path")
_STATA_INSTALL = re.compile(r"\b(?:ssc|net) +install\b[^;\n]*")
_COMMENT = re.compile(r"\s*(?:#|\*|//)")
_SYSTEM = ("/tmp/", "/dev/", "/usr/", f"{MOUNT}/")


@dataclass(frozen=True)
class Edit:
    """A line that was changed in the copy, so that it can run on this machine."""

    file: str
    line: int
    before: str
    after: str


@lru_cache(maxsize=4)
def mended(package: Package) -> tuple[tuple[Source, ...], tuple[Edit, ...]]:
    """The package's code as it will run, and the lines in which it differs from the code as shipped."""
    code = all_code(package)
    profiles = (read_text(package.root / name) for name in settings_files(package))
    everything = "\n".join([*(source.text for source in code), *profiles])
    marked = tuple(_mark_blanks(_mark_unset(source, everything), number) for number, source in enumerate(code))
    roots = _roots(package, marked)
    sources, edits = [], []
    for source, draft in zip(code, marked, strict=True):
        lines = source.text.split("\n")
        for index, line in enumerate(draft.text.split("\n")):
            after = _mend_line(line, source, roots)
            if after != line and not _COMMENT.match(line):
                edits.append(Edit(source.path, index + 1, lines[index], after))
                lines[index] = after
        sources.append(replace(source, text="\n".join(lines)))
    return tuple(sources), tuple(edits)


def _mark_unset(source: Source, everything: str) -> Source:
    """Write out as an absolute path a working folder that only the author's personal profile can have set."""

    def mark(found: re.Match[str]) -> str:
        name = re.escape(found["name"])
        if re.search(rf"\b{name} *(?:<<?-|=|in\b)|-> *{name}\b|function *\([^)]*\b{name}\b", everything):
            return found[0]
        below = (found["joined"] or found["next"] or "").strip("/")
        line = f'setwd("/unset/{posixpath.normpath(posixpath.join(found["name"], below))}")'
        return line + found["between"] + line if found["next"] else line

    return replace(source, text=_SET_ELSEWHERE.sub(mark, source.text))


def _mark_blanks(source: Source, number: int) -> Source:
    """Give each empty string or placeholder that may be a root an absolute path of its own, to see how it is used."""

    def mark(blank: re.Match[str]) -> str:
        start, end = (at - blank.start() for at in blank.span("value"))
        slash = "/" if blank["value"].endswith("/") else ""
        return f"{blank[0][:start]}/@{number}_{blank.start()}@{slash}{blank[0][end:]}"

    return replace(source, text=_BLANK_ROOT.sub(mark, source.text))


def _mend_line(line: str, source: Source, roots: dict[str, str]) -> str:
    for root in sorted(roots, key=len, reverse=True):
        written = r"[\\/]+".join(map(re.escape, root.split("/")))
        if found := re.search(rf"""(?<=["'\s]){written}(?P<rest>[\\/][^"'\n]*|(?=["']|\s*$))""", line):
            rest = re.sub(r"\\+", "/", found["rest"])
            if root.startswith("/@"):
                rest = "/"
            line = line[: found.start()] + posixpath.normpath(f"{MOUNT}/{roots[root]}") + rest + line[found.end() :]
    if source.language == "Stata":
        return _STATA_INSTALL.sub('display "not installed by the gate"', line)
    return _OWN_PATH.sub(lambda _: repr(f"{MOUNT}/{source.path}"), line)


def _roots(package: Package, code: tuple[Source, ...]) -> dict[str, str]:
    """Folders of the author's machine, each with the folder of the package that stands for it."""
    # Stata's globals hold across do-files, so these are read as one, with those that set a global first.
    do_files = sorted((each for each in code if each.language == "Stata"), key=lambda each: "global" not in each.text)
    joined = (Source("all.do", "\n#delimit cr\n".join(each.text for each in do_files)),)
    uses = [*file_uses(code), *file_uses(joined)]
    absolute = [use for use in uses if ABSOLUTE.match(use.path) and not use.path.startswith(_SYSTEM)]
    folders = sorted(folders_of(package), key=lambda folder: (folder.count("/"), folder != ".", folder))
    known = {*package.files, *folders}
    roots: dict[str, str] = {}
    for use in absolute:
        if found := next(_splits(use, folders, known), None):
            roots.setdefault(*found)
    for use in absolute:
        folder = use.path.rstrip("/")
        if use.mode == "folder" and HOLE not in folder and not any(f"{folder}/".startswith(f"{r}/") for r in roots):
            nearby = [each.path for each in uses if each.place.file == use.place.file]
            roots[folder] = max(folders, key=lambda start: sum(_join(start, path) in known for path in nearby))
    return roots


def _splits(use: Use, folders: list[str], known: set[str]) -> Iterator[tuple[str, str]]:
    """The ways to read an absolute path as a root and then a path in the package, the longest such path first."""
    parts = use.path.rstrip("/").split("/")
    is_blank = use.path.startswith("/@")
    starts = folders if is_blank else [str(each) for each in reversed(PurePosixPath(use.place.file).parents)]
    for cut in range(2, min(3, len(parts)) if is_blank else len(parts)):
        root, rest = "/".join(parts[:cut]), "/".join(parts[cut:])
        for start in starts:
            writes_there = use.mode == "write" and "/" in rest and posixpath.dirname(_join(start, rest)) in known
            if _join(start, rest) in known or writes_there:
                yield root, start


def _join(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))
