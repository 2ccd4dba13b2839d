"""Plans the design and runs it: every model in every cell, as often as the study asks."""

import sys
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from cred_pipeline.agency.conditions import NO_ANSWER, AgencyRun, attempt, first_request, obstacle
from cred_pipeline.agency.execution import CORES, Runner
from cred_pipeline.agency.languages import DIALECTS, missing_libraries
from cred_pipeline.agency.prompts import read_template
from cred_pipeline.agency.records import COLUMNS, recall_repair, table_row, write_record
from cred_pipeline.agency.scoring import reference
from cred_pipeline.agency.tasks import LIBRARY, Task, load_tasks
from cred_pipeline.models.client import THREADS, Models, open_models
from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.interpreters import find
from cred_pipeline.runtime.store import Store
from cred_pipeline.study import Study
from cred_pipeline.study.design import Design
from cred_utils.errors import CredError, NotReady


def prepare(study: Study) -> tuple[list[Task], Runner]:
    """The study's tasks, and a runner for the installed languages.

    Raises `NotReady` without a sandbox, or without the R or the libraries that the design's prompts promise.
    A missing Stata, which cannot simply be installed, only leaves its cells not run.
    """
    design = study.agency
    tasks = load_tasks(design.tasks, folder=study.folder)
    installed = {language: found for language in DIALECTS if (found := find(language, study.rscript))}
    if "R" in design.languages and "R" not in installed:
        raise NotReady("R is not installed. Run ./run_all.sh, or leave R out of `languages` under `agency:`.")
    for language, interpreter in list(installed.items()):
        if missing := missing_libraries(interpreter):
            if language in (*design.languages, "Python"):
                raise NotReady(f"{language} lacks libraries that the tasks promise. Install {', '.join(missing)}.")
            del installed[language]
        elif reason := sandbox.unavailable(interpreter):
            raise NotReady(f"The agency study runs scripts only in the sandbox, and {reason}.")
    store = Store(study.build / "agency" / "executions")
    runner = Runner(interpreters=installed, seconds=design.limits.script_seconds, store=store)
    runner.require_hidden(
        [LIBRARY / "tasks", study.build / ".gitignore", *(task.folder / "task.yml" for task in tasks)]
    )
    if "Stata" in design.languages and "Stata" in installed:
        _require_stata(runner)
    return tasks, runner


def _require_stata(runner: Runner) -> None:
    """Stop unless Stata runs a do-file. A lapsed licence would otherwise count as the model's failure in every run."""
    probe = Runner(interpreters=runner.interpreters, seconds=120).execute("display 1", "Stata", "")
    if not probe.ok:
        raise CredError(
            f"{runner.interpreters['Stata'].program} does not run a do-file in the sandbox. Check its licence, or "
            f"leave Stata out of `languages` under `agency:`.\n{probe.report(500)}"
        )


def plan(design: Design, tasks: Sequence[Task], folder: Path = Path()) -> list[AgencyRun]:
    """Every run, one repetition after another, so that a study that stops early has touched every cell alike."""
    templates = {own.name: read_template(folder / Path(own.file).expanduser()) for own in design.own_prompts}
    prompts = [prompt if isinstance(prompt, str) else prompt.name for prompt in design.prompts]
    levels = (range(1, design.repetitions + 1), tasks, design.languages, prompts, design.conditions)
    return [
        AgencyRun(
            model=model,
            task=task,
            language=language,
            prompt=prompt,
            template=templates.get(prompt),
            agency=agency,
            repetition=repetition,
        )
        for repetition, task, language, prompt, agency, model in product(*levels, design.models)
    ]


def run_design(study: Study, tasks: Sequence[Task], runner: Runner) -> pd.DataFrame:
    """The table `agency_runs`, with a row for every planned run. The estimate is printed before any call is made."""
    runs = plan(study.agency, tasks, study.folder)
    possible = [run for run in runs if obstacle(run, runner) is None]
    planned = [(run.model, first_request(run, runner, study.agency.limits)) for run in possible]
    repairs = Store(study.kept / "repair-messages")
    with open_models(planned, study.model_access("agency")) as models:
        # A task whose solution is broken should stop the study before anything is paid for.
        draws = list(product(dict.fromkeys(run.task for run in possible), (0, 1)))
        study.executor.map(partial(_check_reference, runner=runner), draws, label="References", threads=CORES)
        job = partial(_run, models=models, runner=runner, design=study.agency, build=study.build, repairs=repairs)
        threads = CORES if all(run.is_offline for run in runs) else max(THREADS, CORES)
        rows = study.executor.map(job, runs, label="Agency runs", threads=threads)
    for model, count in Counter(row["model"] for row in rows if row["cause"] == NO_ANSWER).items():
        print(f"{model}: runs left open because {NO_ANSWER}: {count:,}. Run again to retry them.", file=sys.stderr)
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def _check_reference(draw: tuple[Task, int], *, runner: Runner) -> None:
    reference(draw[0], runner, draw=draw[1])


def _run(
    run: AgencyRun, *, models: Models, runner: Runner, design: Design, build: Path, repairs: Store
) -> dict[str, Any]:
    done = attempt(
        run, models=models, runner=runner, limits=design.limits, recall=partial(recall_repair, repairs, build, run)
    )
    shared = run.is_offline and run.agency == "self-repair" and "chatbot" in design.conditions
    row = table_row(run, done, shared=shared)
    if done.transcript:
        write_record(build, row, done)
    return row
