"""Measures what the agency harness adds to a run, against a mock model that answers at once.

python benchmarks/agency.py [REPETITIONS]
"""

import itertools
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from cred_pipeline.agency.execution import Runner
from cred_pipeline.agency.languages import DIALECTS
from cred_pipeline.agency.runs import prepare, run_design
from cred_pipeline.agency.scoring import grade
from cred_pipeline.agency.tasks import Task
from cred_pipeline.runtime import sandbox
from cred_pipeline.study import Study
from tests.agency_scripts import PYTHON, answer, write_study
from tests.mocks import Run, Service

NEW_SCRIPTS = 100


def timed(name: str, study: Study, tasks: list[Task], runner: Runner) -> float:
    """Run the design, in which every run must succeed, and return the seconds that it took."""
    began, cpu = time.perf_counter(), time.process_time()
    runs = run_design(study, tasks, runner)
    seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
    assert runs.success.sum() == len(runs), runs.cause.value_counts()
    each = 1000 / len(runs)
    print(f"{name}: {len(runs):,} runs in {seconds:.1f} s. A run: {seconds * each:.1f} ms, CPU {cpu * each:.1f} ms")
    return seconds


def new_scripts(folder: Path) -> None:
    """One run at a time, each with a script of its own. All but the time inside the sandbox is overhead."""
    counter = itertools.count()
    with Service(lambda body: answer(f"{PYTHON}# {next(counter)}"), keep=False) as service:
        settings = {"executor": {"workers": 1}}
        warm = write_study(folder, service.spec(), settings=settings)
        tasks, runner = prepare(warm)
        run_design(warm, tasks, runner)
        before = set(runner.store.folder.rglob("*.json"))
        study = write_study(folder, service.spec(), repetitions=NEW_SCRIPTS, prompts="few-shot", settings=settings)
        seconds = timed("New scripts", study, tasks, runner)
    inside = sum(runner.store.get(path.stem)["seconds"] for path in set(runner.store.folder.rglob("*.json")) - before)
    start = sum(sandbox.run(["true"], folder).seconds for _ in range(50)) / 50
    print(f"  outside the sandbox: {1000 * (seconds - inside) / NEW_SCRIPTS:.1f} ms a run")
    print(f"  starting the sandbox: {1000 * start:.1f} ms, twice a run")


def solver(tasks: list[Task], runner: Runner) -> Callable[[dict[str, Any]], Any]:
    """A model that knows the solutions. As an agent it saves one with its result, in a single command."""
    known = {}
    for task, language in itertools.product(tasks, ("Python", "R")):
        script = task.solutions[language]
        assert grade(task, script, language, runner).success
        result = runner.execute(script, language, task.dataset.draws[0]).result
        command = f"cat > {DIALECTS[language].script} <<'END'\n{script}END\ncat > result.json <<'END'\n{result}\nEND"
        known[task.file.statement, f"self-contained {language} script"] = answer(script), Run(command)

    def turn(body: dict[str, Any]) -> Any:
        prompt = body["messages"][0]["content"]
        reply, command = next(turns for marks, turns in known.items() if all(mark in prompt for mark in marks))
        return reply if "tools" not in body else command if len(body["messages"]) == 1 else "Finished."

    return turn


def whole_design(folder: Path, repetitions: int) -> None:
    """Two models in every cell of Python and R. The scripts have been executed beforehand."""
    design = {"tasks": None, "languages": ["Python", "R"], "prompts": None, "conditions": None}
    tasks, runner = prepare(write_study(folder, **design))
    with Service(solver(tasks, runner), keep=False) as service:
        specs = [service.spec(name=name, model="mock", temperature=heat) for name, heat in (("a", 0), ("b", 1))]
        study = write_study(folder, *specs, repetitions=repetitions, **design)
        timed("Whole design", study, tasks, runner)
        calls = service.calls
        timed("Repeated", study, tasks, runner)
        print(f"  calls: {calls:,}, then {service.calls - calls}")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        new_scripts(Path(first))
        whole_design(Path(second), int(sys.argv[1]) if sys.argv[1:] else 18)
