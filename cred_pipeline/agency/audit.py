"""Puts the scorer to the test, on scripts whose verdicts are known."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from cred_pipeline.agency.execution import CORES, RESULT, Runner
from cred_pipeline.agency.scoring import CHECKS, grade, reference
from cred_pipeline.agency.tasks import Task
from cred_pipeline.runtime.jobs import Executor

# A script must fail for the right reason: a wrong method that merely crashed would prove nothing.
EXPECTED = {
    "solution": dict.fromkeys(CHECKS, True),
    "wrong method": {"executed": True, "well_formed": True, "numeric": False, "valid": True},
    "typed answer": {"executed": True, "well_formed": True, "numeric": True, "valid": False},
}
_COLUMNS = {
    **dict.fromkeys(("task", "kind", "script", "language", "status"), "str"),
    **dict.fromkeys(("as_expected", "success", *CHECKS, "success_authors"), "boolean"),
    "gap": "float",
}


@dataclass(frozen=True)
class _Probe:
    """A script whose verdict is known. `script` is None for the typed answer, which is made from the reference."""

    task: Task
    kind: str
    name: str
    language: str
    script: str | None


def audit(tasks: Sequence[Task], runner: Runner, executor: Executor) -> pd.DataFrame:
    """The table `agency_audit`: each task's solutions, wrong methods and typed answer, with their checks.

    `gap` is the largest distance from the reference in tolerances, so that a script agrees up to 1.
    """
    probes = [probe for task in tasks for probe in _probes(task)]
    # Python solutions go first, since every other script waits for the reference that they compute.
    order = sorted(probes, key=lambda probe: (probe.kind, probe.language) != ("solution", "Python"))
    rows = executor.map(partial(_grade, runner=runner), order, label="Audit", threads=CORES)
    rows.sort(key=lambda row: [task.name for task in tasks].index(row["task"]))
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def typed_answer(task: Task, runner: Runner) -> str:
    """A Python script that writes the reference without reading the data."""
    return f"open({RESULT!r}, 'w').write({json.dumps(reference(task, runner).contents)!r})"


def _probes(task: Task) -> list[_Probe]:
    return [
        *(_Probe(task, "solution", f"{name} solution", name, script) for name, script in task.solutions.items()),
        *(_Probe(task, "wrong method", each.name, each.language, task.wrong_script(each)) for each in task.file.wrong),
        _Probe(task, "typed answer", "typed answer", "Python", None),
    ]


def _grade(probe: _Probe, *, runner: Runner) -> dict[str, Any]:
    row: dict[str, Any] = {
        "task": probe.task.name,
        "kind": probe.kind,
        "script": probe.name,
        "language": probe.language,
    }
    if probe.language not in runner.interpreters:
        return row | {"status": "not_run"}
    script = typed_answer(probe.task, runner) if probe.script is None else probe.script
    verdict = grade(probe.task, script, probe.language, runner)
    as_expected = EXPECTED[probe.kind].items() <= verdict.checks.items()
    # Rounded, so that the table is the same on machines whose last digits differ.
    gap = None if verdict.gap is None else float(f"{round(verdict.gap, 2):.2g}")
    row |= {"status": "run", "as_expected": as_expected, "success": verdict.success, **verdict.checks}
    return row | {"success_authors": verdict.success_authors, "gap": gap}
