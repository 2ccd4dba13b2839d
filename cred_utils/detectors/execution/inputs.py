"""Scripts that must fail, since they read results which no script saves."""

import posixpath
import re
from collections.abc import Iterator

from cred_utils.codebook import Finding, Place
from cred_utils.detectors.result import graded
from cred_utils.matcher import MAX_QUOTE
from cred_utils.package.code import HOLE, Node, Program, read_program
from cred_utils.package.code.program import as_text
from cred_utils.package.files import Package

MAX_SCRIPTS = 3  # where more lack a file, the package was shipped without the step that makes them

_READS = ("readRDS", "read_rds")
_WRITES = ("saveRDS", "write_rds")


def unwritten_files(package: Package) -> Iterator[Finding]:
    """An `.rds` file that is read from the folder where the scripts save their own, and that is named nowhere else.

    It is a lead unless the script is a numbered step, after one that saves a file: otherwise the script may be no part
    of the paper, or the file may be restricted data.
    """
    program = read_program(package.scripts)
    saved = {path: call for call in program.calls(*_WRITES) for path in _paths(call, 1, program)}
    if package.unread_code or not saved:
        return
    patterns = [re.escape(posixpath.basename(path)).replace(HOLE, ".*") for path in saved]
    texts = "\n".join(source.text for source in (*package.scripts, *package.manuscript))
    shipped = {posixpath.basename(file).lower() for file in package.files}
    reads: dict[str, list[Node]] = {}
    for call in program.calls(*_READS):
        for path in _paths(call, 0, program):
            reads.setdefault(path, []).append(call)
    missing: dict[str, tuple[str, Node, Node]] = {}
    for path, calls in reads.items():
        folder, name = posixpath.split(path)
        beside = [call for other, call in saved.items() if posixpath.dirname(other) == folder]
        is_made = HOLE in name or name.lower() in shipped or any(re.fullmatch(each, name, re.I) for each in patterns)
        if beside and not is_made and texts.count(name) == len(calls) and (sure := list(filter(_always_runs, calls))):
            missing.setdefault(sure[0].source.path, (name, sure[0], beside[-1]))
    for name, call, other in missing.values() if len(missing) <= MAX_SCRIPTS else ():
        rationale = f"The script reads {name}, which the package does not hold and no script saves, so it cannot run."
        is_step = posixpath.basename(call.source.path)[0].isdigit()
        is_late = is_step and any(each.source.path < call.source.path for each in program.calls(*_WRITES))
        yield Finding.at(
            _line(call), "EXE-RUN", rationale, confidence=graded(85, is_shown=is_late), counterpart=_line(other)
        )


def _paths(call: Node, position: int, program: Program) -> list[str]:
    return list(map(as_text, program.values(call.argument("file", "path", position=position))))


def _always_runs(call: Node) -> bool:
    is_guarded = any(each.kind in {"if", "function"} or each.is_call("try", "tryCatch") for each in call.ancestors())
    return not is_guarded and not call.source.is_shelved


def _line(node: Node) -> Place:
    return node.source.line_place(node.source.line_of(node.start), MAX_QUOTE)
