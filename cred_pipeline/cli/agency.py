"""`cred agency`: the agency study's tasks, its scorer and its runs."""

import argparse
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cred_pipeline.cli.run import add_study_option, study_file
from cred_utils.errors import CredError

if TYPE_CHECKING:
    from cred_pipeline.agency.tasks import Task

_TASK = "a bundled task such as ols_robust, or a task's folder"


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("agency", help="show a task, grade a script, or run the agency study")
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    shown = actions.add_parser("show", help="print a task's statement, or list the tasks")
    shown.add_argument("task", nargs="?", metavar="TASK", help=_TASK)
    shown.add_argument("--language", type=str.capitalize, choices=("Python", "R", "Stata"), default="Python")
    shown.add_argument("--few-shot", action="store_true", help="put the worked example first")
    shown.add_argument("--prompt", type=Path, metavar="FILE", help="fill in a prompt of your own")
    shown.add_argument("--data", action="store_true", help="print the task's input.csv instead")
    add_study_option(shown)
    shown.set_defaults(handler=show)

    graded = actions.add_parser(
        "grade",
        help="run one script and give its five checks",
        description="Runs a script on the task's data, in a sandbox, and gives its five checks.",
        epilog="Exits 0 if the script succeeds, 1 if not, and 2 if it could not be graded.",
    )
    graded.add_argument("task", metavar="TASK", help=_TASK)
    graded.add_argument("script", type=Path, metavar="SCRIPT", help="a .py, .R or .do file")
    graded.add_argument("--json", action="store_true", help="print one JSON object")
    graded.add_argument("--rscript", metavar="PATH", help="the Rscript to use")
    graded.add_argument("--timeout", type=float, metavar="SECONDS", help="the script's time limit (default: 180)")
    graded.add_argument("--trust", action="store_true", help="run a script of your own even if there is no sandbox")
    add_study_option(graded)
    graded.set_defaults(handler=grade)

    ran = actions.add_parser("run", help="run the study's design and write agency_runs, without audit or figures")
    add_study_option(ran)
    ran.set_defaults(handler=run)


def _study_folder(args: argparse.Namespace) -> Path:
    """The folder of the study that is named, or else of the project that the user is in. Its tasks come first."""
    if args.study and not args.study.is_file():
        raise CredError(f"There is no study file {args.study}.")
    try:
        return study_file(args).parent
    except CredError:  # the installed tasks need no study
        return Path.cwd()


def _task(args: argparse.Namespace) -> "Task":
    from cred_pipeline.agency.tasks import load_task

    path = Path(args.task).expanduser().resolve()
    return load_task(str(path) if (path / "task.yml").is_file() else args.task, folder=_study_folder(args))


def show(args: argparse.Namespace) -> int:
    from cred_pipeline.agency.prompts import read_template, statement
    from cred_pipeline.agency.tasks import load_tasks

    if args.few_shot and args.prompt:
        raise CredError("Pass --few-shot or --prompt, not both. In your own prompt, {example} is the worked example.")
    if args.task is None:
        if args.data or args.few_shot or args.prompt:
            raise CredError("Name a task. `cred agency show` lists them.")
        print("\n".join(f"{task.name:<16} {task.file.title}" for task in load_tasks(folder=_study_folder(args))))
    elif args.data:
        print(_task(args).dataset.draws[0], end="")
    elif args.prompt:
        print(statement(_task(args), args.language, read_template(args.prompt)))
    else:
        print(statement(_task(args), args.language, "few-shot" if args.few_shot else "zero-shot"))
    return 0


def grade(args: argparse.Namespace) -> int:
    from cred_pipeline.agency.execution import Runner
    from cred_pipeline.agency.languages import DIALECTS
    from cred_pipeline.agency.records import describe_checks
    from cred_pipeline.agency.scoring import judge
    from cred_pipeline.runtime import sandbox
    from cred_pipeline.runtime.files import read_text
    from cred_pipeline.runtime.interpreters import find, find_python
    from cred_pipeline.study.design import TimeLimits

    seconds = TimeLimits().script_seconds if args.timeout is None else args.timeout
    if not 0 < seconds < float("inf"):
        raise CredError("--timeout is a number of seconds above zero.")
    task, script = _task(args), read_text(args.script)
    language = {dialect.suffix.lower(): name for name, dialect in DIALECTS.items()}.get(args.script.suffix.lower())
    if language is None:
        raise CredError(f"The language of {args.script} is unknown. Its name must end in .py, .R or .do.")
    if (interpreter := find(language, args.rscript)) is None:
        raise CredError(f"{args.script} was not run, because {language} is not installed or is not on PATH.")
    runner = Runner(interpreters={"Python": find_python(), language: interpreter}, seconds=seconds, trusted=args.trust)
    if not (reason := sandbox.unavailable(interpreter)):
        runner.require_hidden([task.folder / "task.yml"])
    elif not args.trust:
        raise CredError(f"{args.script} was not run, because {reason}. If you trust the script, add --trust.")
    execution = runner.execute(script, language, task.dataset.draws[0])
    verdict = judge(task, language, runner, script=script, execution=execution, submitted=execution.result)
    if args.json:
        print(json.dumps({"task": task.name, "language": language, **verdict.to_dict(), "output": execution.output}))
    else:
        print(f"{task.name}: {'success' if verdict.success else f'failure ({verdict.cause})'}")
        print(describe_checks(verdict.faults))
        print(f"Under the authors' tolerances: {'success' if verdict.success_authors else 'failure'}")
        if not execution.ok:
            print(f"\n{execution.report(2000)}")
    return 0 if verdict.success else 1


def run(args: argparse.Namespace) -> int:
    from filelock import FileLock

    from cred_pipeline.agency.runs import prepare, run_design
    from cred_pipeline.study import load_study

    study = load_study(study_file(args))
    if not study.agency.models:
        raise CredError(f"The study '{study.name}' has no model to run. List some as `models` under `agency:`.")
    with FileLock(study.build / "run.lock"):
        runs = run_design(study, *prepare(study))
        study.write_table("agency_runs", runs)
    print(f"Planned: {len(runs):,}. Run: {runs['success'].count():,}. Succeeded: {runs['success'].sum():,}.")
    print(f"Succeeded under the authors' tolerances: {runs['success_authors'].sum():,}.")
    for cause, count in runs.loc[runs["status"] == "not_run", "cause"].value_counts().items():
        print(f"Not run, because {cause}: {count:,}.")
    print(f"Table:   {study.derived / 'agency_runs.csv'}\nRecords: {study.build / 'agency' / 'runs'}")
    return 0
