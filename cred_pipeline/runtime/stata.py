"""Runs a do-file in batch mode, where Stata exits 0 even on error and says so only in its log."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.files import is_inside, read_text
from cred_pipeline.runtime.interpreters import Interpreter

_WRAPPER = "cred_wrapper"  # Stata cuts a log's name at a space, and a do-file may open a log of its own name
_RETURN_CODE = re.compile(r"r\((\d+)\);(?: t=.*)?")
_CLOSING = re.compile(rf"|\.|end of do-file|r; t=.*|{_RETURN_CODE.pattern}")
_COMMAND = re.compile(r"\s*(?:\d+)?\. (\S.*)")


@dataclass(frozen=True)
class StataError:
    """`line` is that of the log on which the return code stands."""

    code: int
    command: str
    message: str
    line: int

    def __str__(self) -> str:
        return f"`{self.command}` gave r({self.code}): {self.message}"


def last_error(log: str) -> StataError | None:
    """The error at which a log stops, or None. One that the do-file captured and went on from does not count."""
    lines = log.split("\n")
    end = len(lines)
    while end and _CLOSING.fullmatch(lines[end - 1].strip()):
        end -= 1
    for index in range(end, len(lines)):
        if code := _RETURN_CODE.fullmatch(lines[index].strip()):
            start = next((at for at in reversed(range(end)) if _COMMAND.match(lines[at])), 0)
            command, *printed = "\n".join(lines[start:end]).replace("\n> ", "").split("\n")
            message = " ".join(" ".join(printed[-3:]).split())
            return StataError(int(code[1]), _COMMAND.sub(r"\1", command)[:200], message[:300], index + 1)
    return None


def run_do_file(stata: Interpreter, script: str, folder: Path, *, cwd: str, **options: Any) -> sandbox.Outcome:
    """The outcome's output is the log without the licence, and its exit code Stata's. `options` go to the sandbox."""
    wrapper, log = (folder / cwd / f"{_WRAPPER}{suffix}" for suffix in (".do", ".log"))
    call = f"do {script}" if re.fullmatch(r"[\w./]+", script) else f'do "{script}"'
    for file in (wrapper, log):
        file.unlink(missing_ok=True)
    wrapper.write_text(f"{call}\n", encoding="utf-8")
    outcome = sandbox.run(stata.command(wrapper.name), folder, cwd=cwd, interpreter=stata, **options)
    if not (log.is_file() and is_inside(log, folder)):
        return replace(outcome, exit_code=outcome.exit_code or 1, output=f"{outcome.output}\nStata wrote no log.")
    text = read_text(log)
    for file in (wrapper, log):
        file.unlink(missing_ok=True)
    start = text.find("\n. do ", text.find(wrapper.name))
    if start < 0:
        return replace(outcome, exit_code=1, output=f"{text.strip()[-200:]}\nStata did not start the do-file.")
    error = last_error(text)
    kept = text[start + 1 :][-options["limits"].kept_characters :]
    return replace(outcome, exit_code=error.code if error else outcome.exit_code, output=kept)
