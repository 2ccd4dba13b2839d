"""Reads the Stata logs of a run that took place elsewhere."""

import re
from dataclasses import dataclass
from pathlib import Path

from cred_pipeline.package.files import list_files
from cred_pipeline.runtime.files import read_text


@dataclass(frozen=True)
class LogError:
    """`file` is relative to the folder of outputs. `detail` gives the command, its message and its return code."""

    file: str
    line: int
    detail: str


def stata_errors(folder: Path) -> tuple[LogError, ...]:
    """The error at which each log in `folder` stops, for those that stop at one."""
    errors = []
    for name in list_files(folder):
        if name.lower().endswith((".log", ".smcl")):
            text = read_text(folder / name)
            if found := re.search(r"^r\(\d+\);", text, re.MULTILINE):
                errors.append(LogError(name, text.count("\n", 0, found.start()) + 1, found[0]))
    return tuple(errors)
