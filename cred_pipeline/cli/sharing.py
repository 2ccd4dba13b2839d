"""`cred positions` and `cred fetch`: share a study without its papers' text, and rebuild it from them."""

import argparse
from pathlib import Path
from typing import Any

from cred_pipeline.cli.run import add_study_option, study_file


def add_parser(commands: Any) -> None:
    stored = commands.add_parser(
        "positions",
        help="store a study's errors and findings without the papers' text",
        description="Writes the errors and the models' findings as positions and hashes. Anyone who has the papers "
        "can then score them again, and can read the answer key.",
    )
    add_study_option(stored)
    stored.set_defaults(handler=store_positions)

    fetched = commands.add_parser(
        "fetch",
        help="get a study's papers from its git repository",
        description="Fetches the hosts that the study's `repository:` names, and rebuilds their error catalogues.",
    )
    fetched.add_argument("--from", dest="url", metavar="URL", help="a copy of the repository, such as a local clone")
    add_study_option(fetched)
    fetched.set_defaults(handler=fetch)


def store_positions(args: argparse.Namespace) -> int:
    from cred_pipeline.benchmark import positions
    from cred_pipeline.benchmark.instances import load_instances
    from cred_pipeline.benchmark.runs import load_runs, position_rows
    from cred_pipeline.study import load_study

    study = load_study(study_file(args))
    instances = load_instances(study)
    errors, runs = positions.error_rows(study), position_rows(study, instances, load_runs(study, instances))
    positions.write_rows(study.positions / positions.ERRORS, errors)
    positions.write_rows(study.positions / positions.FINDINGS, runs)
    print(f"Errors: {len(errors):,}. Reviews: {len(runs):,}. They are in {study.positions}.")
    return 0


def fetch(args: argparse.Namespace) -> int:
    from cred_pipeline.benchmark.positions import restore_catalogues
    from cred_pipeline.benchmark.repository import fetch_hosts
    from cred_pipeline.study import load_study

    study = load_study(study_file(args))
    url = Path(args.url).resolve().as_uri() if args.url and Path(args.url).is_dir() else args.url
    fetched = fetch_hosts(study, url=url)
    restore_catalogues(study)
    print(f"Packages fetched: {fetched}. They are in {study.hosts}. `cred run` now scores the study.")
    return 0
