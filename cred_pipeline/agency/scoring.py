"""The five checks, and the verdict that follows from them."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

from cred_pipeline.agency.execution import RESULT, Execution, Runner
from cred_pipeline.agency.languages import DIALECTS
from cred_pipeline.agency.results import Key, Malformed, ResultFile, read_result
from cred_pipeline.agency.tasks import Task
from cred_pipeline.study.design import TimeLimits
from cred_utils.errors import CredError

CHECKS = ("executed", "well_formed", "numeric", "method", "valid")
# Each cause of failure, and whether whoever ran the script would notice it.
CAUSES = {
    "no script": "loud",
    "limit reached": "loud",
    "crashed": "loud",
    "no result file": "loud",
    "malformed file": "loud",
    "wrong numbers": "silent",
    "not valid": "silent",
}

_CLEAR_MOVE = 3  # tolerances. Beyond two, no number agrees with the references of both draws.


@dataclass(frozen=True, kw_only=True)
class Grade:
    """`faults` says why each failed check failed. `gap` is the largest distance from the reference, in tolerances."""

    faults: dict[str, str]
    cause: str | None
    result: dict[str, Any] | None = None
    gap: float | None = None

    @property
    def checks(self) -> dict[str, bool]:
        return {check: check not in self.faults for check in CHECKS}

    @property
    def success(self) -> bool:
        return self.checks["numeric"] and self.checks["valid"]

    @property
    def strict(self) -> bool:
        return not self.faults

    def to_dict(self) -> dict[str, Any]:
        verdict = {"success": self.success, "checks": self.checks, "result": self.result or {}, "strict": self.strict}
        return verdict | {"failure": CAUSES.get(self.cause or ""), "cause": self.cause, "faults": self.faults}


def reference(task: Task, runner: Runner, *, draw: int = 0) -> ResultFile:
    """What the task's Python solution gives. A short limit on models' scripts does not apply to it."""
    runner = replace(runner, seconds=max(runner.seconds, TimeLimits().script_seconds))
    execution = runner.execute(task.solutions["Python"], "Python", task.dataset.draws[draw])
    try:
        if not execution.ok or execution.result is None:
            raise Malformed(f"it failed or wrote no {RESULT}.\n{execution.report(1000)}")
        return read_result(execution.result, task.file)
    except Malformed as fault:
        raise CredError(f"{task.folder / 'solution.py'} gives no reference: {fault}") from fault


def grade(task: Task, script: str, language: str, runner: Runner) -> Grade:
    """Run `script`, and judge the file that it writes."""
    execution = runner.execute(script, language, task.dataset.draws[0])
    return judge(task, language, runner, script=script, execution=execution, submitted=execution.result)


def judge(
    task: Task, language: str, runner: Runner, *, script: str | None, execution: Execution | None, submitted: str | None
) -> Grade:
    """Judge the `submitted` result file. `execution` is our run of `script`, which an agent's file must agree with."""
    faults = {"method": _missing_method(task, script or "", language)}
    if execution is None or not execution.ok:
        faults["executed"] = f"the script failed: {execution.ending}" if execution else "there is no script"
    result = gap = None
    try:
        if submitted is None:
            raise Malformed("there is none")
        result = read_result(submitted, task.file)
    except Malformed as fault:
        faults["well_formed"] = f"{RESULT}: {fault}"
        faults["numeric"] = faults["valid"] = "there is no usable result"
    else:
        expected = reference(task, runner)
        gaps = _gaps(task, result, expected)
        if (gap := max(gaps.values())) > 1:
            # Numbers that are off by one ratio tie but for rounding, so the first of them in the reference is named.
            worst = next(key for key in gaps if math.isclose(gaps[key], gap, rel_tol=1e-6))
            faults["numeric"] = f"{worst} is {result.numbers[worst]:.7g}, not {expected.numbers[worst]:.7g}"
        faults["valid"] = _invalidity(task, language, runner, script, execution, result, expected)
    faults = {check: faults[check] for check in CHECKS if faults.get(check)}
    cause = _cause(faults, execution, submitted)
    return Grade(faults=faults, cause=cause, result=result.contents if result else None, gap=gap)


def _gaps(task: Task, result: ResultFile, expected: ResultFile) -> dict[Key, float]:
    """Each number's distance from the expected one, in tolerances. Counts and ids get no relative tolerance."""
    tolerance, gaps = task.file.tolerance, {}
    for key, value in expected.numbers.items():
        is_exact = key.field == "n_obs" or (key.field == "estimate" and key.term in task.file.exact)
        room = 1e-4 if is_exact else max(tolerance.absolute, tolerance.relative * abs(value))
        gaps[key] = abs(result.numbers[key] - value) / room
    return gaps


def _missing_method(task: Task, script: str, language: str) -> str:
    code = DIALECTS[language].without_comments(script)
    missing = [name for name, pattern in task.file.method.items() if not re.search(pattern, code, re.IGNORECASE)]
    return f"the script shows no sign of {', or of '.join(missing)}" if missing else ""


def _invalidity(
    task: Task,
    language: str,
    runner: Runner,
    script: str | None,
    execution: Execution | None,
    result: ResultFile,
    expected: ResultFile,
) -> str:
    """Why the result was not computed from the data, or nothing. It need not be right.

    An honest wrong method may give a constant where the right one does not, as a pooled t test does for Welch's
    degrees of freedom. So one number that stays put counts against a script only if it is also the right answer.
    """
    if script is None or execution is None:
        return "no script came with the result"
    own = _usable(execution, task)
    if own is None or max(_gaps(task, own, result).values()) > 1:
        return "the script does not write the result that was submitted"
    second = _usable(runner.execute(script, language, task.dataset.draws[1]), task)
    if second is None:
        return "the script gives no usable result on a second draw of the data"
    right, still_right = _gaps(task, result, expected), _gaps(task, second, expected)
    moved = _gaps(task, reference(task, runner, draw=1), expected)
    for key in expected.numbers:
        if moved[key] > _CLEAR_MOVE and max(right[key], still_right[key]) <= 1:
            return f"{key} does not move on a second draw of the data"
    if all(second.numbers[key] == value for key, value in own.numbers.items() if key.field == "estimate"):
        return "no estimate moves on a second draw of the data"
    return ""


def _usable(execution: Execution, task: Task) -> ResultFile | None:
    try:
        return read_result(execution.result or "", task.file)
    except Malformed:
        return None


def _cause(faults: dict[str, str], execution: Execution | None, submitted: str | None) -> str | None:
    if not faults.keys() & {"numeric", "valid"}:
        return None
    if execution and not execution.ok:
        return "limit reached" if execution.limit else "crashed"
    if submitted is None:
        return "no result file" if execution else "no script"
    if "well_formed" in faults:
        return "malformed file"
    return "wrong numbers" if "numeric" in faults else "not valid"
