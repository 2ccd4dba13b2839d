"""Runs one script, in any of the three languages."""

from pathlib import Path

from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.interpreters import Interpreter
from cred_pipeline.runtime.stata import run_do_file


def run_script(
    interpreter: Interpreter,
    script: str,
    folder: Path,
    *,
    cwd: str = ".",
    limits: sandbox.Limits,
    trusted: bool = False,
) -> sandbox.Outcome:
    """Run `script`, a path relative to `folder / cwd`, in the sandbox."""
    if interpreter.language == "Stata":
        return run_do_file(interpreter, script, folder, cwd=cwd, limits=limits, trusted=trusted)
    command = interpreter.command(script)
    return sandbox.run(command, folder, cwd=cwd, limits=limits, interpreter=interpreter, trusted=trusted)
