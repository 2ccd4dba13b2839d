"""Reads the Stata logs of a run that took place elsewhere."""

import re
from dataclasses import dataclass
from pathlib import Path

from cred_pipeline.package.files import list_files
from cred_pipeline.runtime.files import read_text
from cred_pipeline.runtime.stata import last_error

_SMCL_TAG = re.compile(r"\{[^{}:\n]*(?::([^{}\n]*))?\}")  # {txt} prints nothing, and {bf:wage} prints wage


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
        if name.lower().endswith((".log", ".smcl", ".txt")):
            text = read_text(folder / name)
            if name.lower().endswith(".smcl"):
                text = _SMCL_TAG.sub(r"\1", _SMCL_TAG.sub(r"\1", text))
            # Whoever runs a do-file by hand closes its log after the error.
            if error := last_error(text) or last_error(text.rpartition("\n. log close")[0]):
                errors.append(LogError(name, error.line, str(error)))
    return tuple(errors)
