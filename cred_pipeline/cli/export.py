"""`cred export`: a study's results, fit to publish."""

import argparse
import json
from pathlib import Path
from typing import Any

from cred_pipeline.cli.run import add_study_option, study_file
from cred_utils.errors import CredError

_README = """\
# CRED results

- `derived/`: the tidy tables behind the figures. `configurations.csv` describes each detector.
- `prompt.md` and `schema.json`: the task and the reply format that a model is given by default (version {version}).
- `prompts/`: any other task, named by its `identity` in `configurations.csv`.

No quote, instance, answer key or raw reply is included.
"""


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "export",
        help="write a study's results to a folder that is fit to publish",
        description="Writes the derived tables, the prompt and the schema, with no quote, instance or answer key.",
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder that is empty or does not exist")
    add_study_option(parser)
    parser.set_defaults(handler=export)


def export(args: argparse.Namespace) -> int:
    from cred_pipeline.benchmark.results import refresh_leaderboard
    from cred_pipeline.benchmark.runs import task_of
    from cred_pipeline.review.task import Task
    from cred_pipeline.runtime.files import new_folder, write_file
    from cred_pipeline.study import ModelConfiguration, load_study

    study = load_study(study_file(args))
    refresh_leaderboard(study)
    tables = sorted(study.derived.glob("*.csv"))
    if not tables:
        raise CredError(f"The study '{study.name}' has no results yet. Run `cred run` first.")
    for path in tables:
        study.require_current(path.stem)
    usual = Task(codebook=study.codebook)
    others = {task_of(study, each) for each in study.configurations if isinstance(each, ModelConfiguration)} - {usual}
    with new_folder(args.folder) as draft:
        for path in tables:
            write_file(draft / "derived" / path.name, path.read_bytes())
        write_file(draft / "prompt.md", usual.text)
        for task in others:
            write_file(draft / "prompts" / f"{task.identity}.md", task.text)
        write_file(draft / "schema.json", json.dumps(usual.schema, indent=2) + "\n")
        write_file(draft / "README.md", _README.format(version=usual.identity))
    print(f"Wrote {len(tables)} tables, the prompt and the schema to {args.folder}.")
    return 0
