"""`cred run`: executes a study's notebooks."""

import argparse
import json
import os
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cred_pipeline.runtime.bundled import bundled_folder
from cred_pipeline.runtime.files import write_file
from cred_utils.errors import CredError, NotReady


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "run", help="run a study's notebooks", description="Runs a study's notebooks in order."
    )
    parser.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="a file stem such as 05_recall (default: all)")
    add_study_option(parser)
    parser.add_argument(
        "-p", nargs=2, action="append", default=[], dest="parameters", metavar=("NAME", "VALUE"), help="set a parameter"
    )
    parser.set_defaults(handler=run)


def add_study_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--study", type=Path, metavar="FILE", help="the study file (default: the nearest study.yml)")


def study_file(args: argparse.Namespace) -> Path:
    """The file that --study names, else the nearest from this folder up, else the checkout's. Never a wheel's."""
    if args.study:
        return args.study.resolve()
    folders = [Path.cwd(), *Path.cwd().parents]
    if (bundled_folder() / "run_all.sh").is_file():
        folders.append(bundled_folder())
    for folder in folders:
        for name in ("study.yml", "study.yaml", "data/study.yml"):
            if (folder / name).is_file():
                return (folder / name).resolve()
    raise CredError("There is no study.yml here. Name a study with --study, or start one with `cred init DIR`.")


def run(args: argparse.Namespace) -> int:
    from filelock import FileLock, Timeout

    from cred_pipeline.benchmark.results import refresh_leaderboard
    from cred_pipeline.report.site import build_site, record_page
    from cred_pipeline.runtime.notebooks import assign_parameters, defaults, execute
    from cred_pipeline.runtime.versions import software_versions
    from cred_pipeline.study import load_study

    path = study_file(args)
    study = load_study(path)
    notebooks = _choose(path, args.notebooks)
    parameters = assign_parameters(notebooks, dict(args.parameters))
    if any(notebook.stem == "03_run_detectors" for notebook in notebooks):
        study.require_runnable()  # before an earlier notebook replaces a table
    lock = FileLock(study.build / "run.lock")
    try:
        lock.acquire(timeout=0)
        lock.release()
    except Timeout:
        print("Waiting for another run of this study to end.", file=sys.stderr)
    with lock:
        began = datetime.now(UTC).strftime("%Y-%m-%dT%H%M%SZ")
        write_file(study.build / "versions" / f"{began}.json", json.dumps(software_versions(study.rscript), indent=1))
        for notebook in notebooks:
            own = parameters[notebook]
            if "study_file" in defaults(notebook):
                own = {**own, "study_file": os.path.relpath(path, notebook.parent)}
            try:
                execute(notebook, study.build / "notebooks" / notebook.name, own)
            except CredError as reason:
                if args.notebooks or not isinstance(reason, NotReady):
                    if (study.build / "site").is_dir():
                        build_site(study)  # which takes down what has gone stale
                    raise
                print(reason, file=sys.stderr)
            else:
                record_page(study, notebook.stem)
                print(f"{notebook.stem} done", file=sys.stderr)
        try:
            refresh_leaderboard(study)
        except CredError as reason:
            print(f"The site has no leaderboard. {reason}", file=sys.stderr)
        index = build_site(study)
    print(f"Figures: {study.figures}\nTables:  {study.derived}\nSite:    {index}")
    return 0


def _choose(study_file: Path, stems: list[str]) -> list[Path]:
    """The notebooks of the project that holds the study file, or else the shipped ones."""
    from cred_utils.errors import choose

    folders = (folder.resolve() / "notebooks" for folder in (*study_file.parents[:2], bundled_folder()))
    folder = next(folder for folder in folders if (folder / "00_overview.ipynb").is_file())
    known = {path.stem: path for path in sorted(folder.glob("*.ipynb"))}
    named = {choose(Path(stem).stem, known, what="notebook") for stem in stems}
    return sorted(named or [path for stem, path in known.items() if stem[:2].isdigit()], key=_turn)


def _turn(notebook: Path) -> str:
    """Notebooks run in the order of their names, except that 09 reviews the scan of 10 and so comes after it."""
    return "10_corpus_scan, then 09" if notebook.stem == "09_precision" else notebook.stem
