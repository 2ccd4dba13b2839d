"""Runs a do-file in batch mode, where Stata exits 0 even on error and says so only in its log."""

import re
from dataclasses import replace
from pathlib import Path, PurePosixPath

from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.files import is_inside, read_text
from cred_pipeline.runtime.interpreters import Interpreter


def run_do_file(
    stata: Interpreter, script: str, folder: Path, *, cwd: str, limits: sandbox.Limits, trusted: bool
) -> sandbox.Outcome:
    """The outcome carries the log as its output, and Stata's return code as its exit code."""
    log = folder / cwd / f"{PurePosixPath(script).stem}.log"
    log.unlink(missing_ok=True)
    outcome = sandbox.run(stata.command(script), folder, cwd=cwd, limits=limits, interpreter=stata, trusted=trusted)
    if not (log.is_file() and is_inside(log, folder)):
        return replace(outcome, exit_code=outcome.exit_code or 1, output=f"{outcome.output}\nStata wrote no log.")
    text = read_text(log)[-limits.kept_characters :]
    failure = re.search(r"^r\((\d+)\);\s*(?:end of do-file\s*)?\Z", text, re.MULTILINE)
    return replace(outcome, exit_code=int(failure[1]) if failure else outcome.exit_code, output=text)
