"""Follows a manuscript's \\input, \\include, \\subfile and \\import commands, never out of the package."""

import posixpath
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from cred_pipeline.package.source import Source
from cred_utils.errors import CredError

MAX_DEPTH = 32

_COMMANDS = "input|include|subfile|subfileinclude|InputIfFileExists|expandableinput|primitiveinput"
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand\*?|providecommand|def)\s*\{?\\([A-Za-z]+)\}?\s*(?:\[\d\]|(?:#\d)*)\s*"
    r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
)
_MACRO = re.compile(r"\\([A-Za-z]+) ?")
_WRAPPED = re.compile(r"\\\w*input\s*(?:\{([^{}]*#1[^{}]*)\}|(#1))")


@dataclass(frozen=True)
class Include:
    """One command in `parent`. `path` is the file that it names, and `found` whether the package holds it."""

    parent: str
    start: int
    end: int
    path: str
    found: bool


def follow_includes(
    main: Source, files: Collection[str], read: Callable[[str], Source]
) -> tuple[list[Source], list[Include]]:
    """The manuscript's files in reading order, each once, and every command that includes a file."""
    sources = {main.path: main}
    includes: list[Include] = []
    macros: dict[str, str] = {}
    by_folded_name = {name.casefold(): name for name in files}

    def visit(source: Source, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise CredError(f"{source.path} is included more than {MAX_DEPTH} levels deep.")
        for start, end, target in _targets(source, macros):
            folders = dict.fromkeys([posixpath.dirname(main.path), posixpath.dirname(source.path), ""])
            names = [target] if target.endswith(".tex") else [f"{target}.tex", target]
            tried = [posixpath.normpath(posixpath.join(folder, name)) for folder in folders for name in names]
            hits = [name for name in tried if name in files]
            hits += [by_folded_name[name.casefold()] for name in tried if name.casefold() in by_folded_name]
            includes.append(Include(source.path, start, end, (hits or tried)[0], bool(hits)))
            if hits and hits[0] not in sources:
                sources[hits[0]] = read(hits[0])
                visit(sources[hits[0]], depth + 1)

    visit(main, 0)
    return list(sources.values()), includes


def _targets(source: Source, macros: dict[str, str]) -> list[tuple[int, int, str]]:
    """The files that `source` names. Its macro definitions are added to `macros`."""
    text = source.uncommented.partition("\\end{document}")[0]
    macros.update(_DEFINITION.findall(text))
    wrappers = {name: match[1] or match[2] for name, body in macros.items() if (match := _WRAPPED.search(body))}
    pattern = (
        rf"\\(?:sub)?import\*?\s*\{{(?P<folder>[^{{}}]*)\}}\s*\{{(?P<file>[^{{}}]*)\}}"
        rf"|\\(?P<command>{'|'.join([_COMMANDS, *wrappers])})(?:\s*\{{(?P<braced>[^{{}}]*)\}}| +(?P<bare>[\w./-]+))"
    )
    targets = []
    for match in re.finditer(pattern, text):
        if match["command"]:
            target = wrappers.get(match["command"], "#1").replace("#1", match["bare"] or match["braced"])
        else:
            target = posixpath.join(match["folder"], match["file"])
        target = _MACRO.sub(lambda use: macros.get(use[1], use[0]), target).strip().strip('"')
        if target and "#" not in target:
            targets.append((match.start(), match.end(), target))
    return targets
