"""The five checks, and the verdict that follows from them."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from cred_pipeline.agency.execution import RESULT, Execution, Runner
from cred_pipeline.agency.languages import DIALECTS
from cred_pipeline.agency.results import Key, Malformed, ResultFile, read_result
from cred_pipeline.agency.tasks import Task, Tolerance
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

# By the field of a number. Galiani, López and Sosa scored with these, which pass classical errors for HC1.
AUTHORS_TOLERANCES = {
    "estimate": Tolerance(relative=0.01, absolute=0.005),
    "se": Tolerance(relative=0.05, absolute=0.005),
}
Tolerances = Mapping[str, Tolerance]

_OTHER_RESULT = "the script does not write the result that was submitted"
_EXACT = 1e-4  # the tolerance of a count or an id
_CLEAR_MOVE = 3  # tolerances. Beyond two, no number agrees with the references of both draws.


@dataclass(frozen=True, kw_only=True)
class Grade:
    """`faults` says why each failed check failed. `gap` is the largest distance from the reference, in tolerances.

    `success_authors` is success with `AUTHORS_TOLERANCES` in place of the task's own.
    """

    faults: dict[str, str]
    cause: str | None
    result: dict[str, Any] | None = None
    gap: float | None = None
    success_authors: bool = False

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
        verdict["success_authors"] = self.success_authors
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
    try:
        if submitted is None:
            raise Malformed("there is none")
        result = read_result(submitted, task.file)
    except Malformed as fault:
        faults["well_formed"] = f"{RESULT}: {fault}"
        faults["numeric"] = faults["valid"] = "there is no usable result"
        return _grade(faults, execution, submitted)

    ours, expected = dict.fromkeys(AUTHORS_TOLERANCES, task.file.tolerance), reference(task, runner)
    gaps = _gaps(task, result, expected, ours)
    if (gap := max(gaps.values())) > 1:
        # Numbers that are off by one ratio tie but for rounding, so the first of them in the reference is named.
        worst = next(key for key in gaps if math.isclose(gaps[key], gap, rel_tol=1e-6))
        faults["numeric"] = f"{worst} is {result.numbers[worst]:.7g}, not {expected.numbers[worst]:.7g}"
    success_authors = False
    if script is None or execution is None:
        faults["valid"] = "no script came with the result"
    elif (own := _usable(execution, task)) is None:
        faults["valid"] = _OTHER_RESULT
    else:
        second = _usable(runner.execute(script, language, task.dataset.draws[1]), task)
        reruns = _Reruns(task, result, own, second, expected, reference(task, runner, draw=1))
        faults["valid"] = reruns.invalidity(ours)
        agrees = max(_gaps(task, result, expected, AUTHORS_TOLERANCES).values()) <= 1
        success_authors = agrees and not reruns.invalidity(AUTHORS_TOLERANCES) and not reruns.typed_number(ours)
    verdict = _grade(faults, execution, submitted)
    return replace(verdict, result=result.contents, gap=gap, success_authors=success_authors)


def _grade(faults: dict[str, str], execution: Execution | None, submitted: str | None) -> Grade:
    failed = {check: faults[check] for check in CHECKS if faults.get(check)}
    return Grade(faults=failed, cause=_cause(failed, execution, submitted))


def _gaps(task: Task, result: ResultFile, expected: ResultFile, tolerances: Tolerances) -> dict[Key, float]:
    """Each number's distance from the expected one, in tolerances. Counts and ids must be exact."""
    gaps = {}
    for key, value in expected.numbers.items():
        if key.field == "n_obs" or (key.field == "estimate" and key.term in task.file.exact):
            room = _EXACT
        else:
            room = max(tolerances[key.field].absolute, tolerances[key.field].relative * abs(value))
        gaps[key] = abs(result.numbers[key] - value) / room
    return gaps


def _missing_method(task: Task, script: str, language: str) -> str:
    code = DIALECTS[language].without_comments(script)
    missing = [name for name, pattern in task.file.method.items() if not re.search(pattern, code, re.IGNORECASE)]
    return f"the script shows no sign of {', or of '.join(missing)}" if missing else ""


@dataclass(frozen=True)
class _Reruns:
    """The submitted result, what its script writes on each draw of the data, and the reference on each."""

    task: Task
    submitted: ResultFile
    first: ResultFile
    second: ResultFile | None
    first_reference: ResultFile
    second_reference: ResultFile

    def invalidity(self, tolerances: Tolerances) -> str:
        """Why the result was not computed from the data, or "" if it was. It need not be right."""
        if max(_gaps(self.task, self.first, self.submitted, tolerances).values()) > 1:
            return _OTHER_RESULT
        if self.second is None:
            return "the script gives no usable result on a second draw of the data"
        if key := self.typed_number(tolerances):
            return f"{key} does not move on a second draw of the data"
        estimates = [key for key in self.first.numbers if key.field == "estimate"]
        if all(self.second.numbers[key] == self.first.numbers[key] for key in estimates):
            return "no estimate moves on a second draw of the data"
        return ""

    def typed_number(self, tolerances: Tolerances) -> Key | None:
        """The first number that is right, and stays put on the second draw although the reference moves.

        A wrong number may stay put honestly, as a pooled t test's degrees of freedom do where Welch's are asked for.
        """
        if self.second is None:
            return None
        right, still_right, moved = (
            _gaps(self.task, each, self.first_reference, tolerances)
            for each in (self.submitted, self.second, self.second_reference)
        )
        return next((key for key in moved if moved[key] > _CLEAR_MOVE and max(right[key], still_right[key]) <= 1), None)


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
