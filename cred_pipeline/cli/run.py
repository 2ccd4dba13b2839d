"""`cred run`: executes a study's notebooks."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cred_pipeline.runtime.bundled import bundled_folder
from cred_pipeline.runtime.files import write_file
from cred_utils.errors import CredError, NotReady

if TYPE_CHECKING:
    from cred_pipeline.study import Study


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "run", help="run a study's notebooks", description="Runs a study's notebooks in order."
    )
    parser.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="a file stem such as 05_recall (default: all)")
    add_study_option(parser)
    parser.add_argument(
        "-p", nargs=2, action="append", default=[], dest="parameters", metavar=("NAME", "VALUE"), help="set a parameter"
    )
    parser.add_argument(
        "--save", action="store_true", help="in a checkout: run both studies and save the outputs in notebooks/"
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
    from cred_pipeline.report.site import build_site
    from cred_pipeline.runtime.notebooks import assign_parameters
    from cred_pipeline.study import load_study

    study = load_study(study_file(args))
    notebooks = _choose(study.file, args.notebooks)
    parameters = assign_parameters(notebooks, dict(args.parameters))
    if args.save and (args.notebooks or args.parameters or study.file != bundled_folder() / "data" / "study.yml"):
        raise CredError("--save runs every notebook of a checkout as it stands. It takes no other study or parameter.")
    if any(notebook.stem == "03_run_detectors" for notebook in notebooks):
        study.require_runnable()  # before an earlier notebook replaces a table
    with _locked(study) as versions:
        if args.save:
            index = _run_and_save(notebooks, study, versions)
        else:
            try:
                for notebook in notebooks:
                    _execute(notebook, study, parameters[notebook], required=bool(args.notebooks))
            except CredError:
                if (study.build / "site").is_dir():
                    build_site(study)  # which takes down what has gone stale
                raise
            _refresh_leaderboards(study)
            index = build_site(study)
    print(f"Figures: {study.figures}\nTables:  {study.derived}\nSite:    {index}")
    return 0


def _run_and_save(notebooks: list[Path], bundled: "Study", versions: dict[str, str]) -> Path:
    """The run of a checkout: the analysis notebooks show the study of real papers, and the rest the bundled one."""
    from cred_pipeline.benchmark.results import load_results
    from cred_pipeline.report import saved, site
    from cred_pipeline.study import load_study
    from cred_utils.analysis import recall

    real = load_study(bundled.folder / "real" / "study.yml")
    studies = {notebook: real if notebook.name.startswith(site.ANALYSES) else bundled for notebook in notebooks}
    with _locked(real):
        finished = []
        try:
            for notebook, study in studies.items():
                if saved.is_unchanged(notebook, study, versions):
                    print(f"{notebook.stem} is unchanged", file=sys.stderr)
                    finished.append(notebook)
                elif _execute(notebook, study, {}, required=False):
                    finished.append(notebook)
                saved.save_outputs(notebook, study, tables_only=study is real)
        except CredError:
            site.build_site(bundled, real)  # which takes down what has gone stale
            raise
        with suppress(NotReady):  # notebook 05 writes this table, and it has run on the other study
            bundled.write_table("leaderboard", recall.leaderboard(load_results(bundled))[recall.LEADERBOARD])
        _refresh_leaderboards(bundled)
        for notebook in finished:
            saved.remember(notebook, studies[notebook], versions)
        return site.build_site(bundled, real)


@contextmanager
def _locked(study: "Study") -> Iterator[dict[str, str]]:
    """Wait until no other run uses the study, and record the software's versions, which this yields."""
    from filelock import FileLock, Timeout

    from cred_pipeline.runtime.versions import software_versions

    lock = FileLock(study.build / "run.lock")
    try:
        lock.acquire(timeout=0)
        lock.release()
    except Timeout:
        print("Waiting for another run of this study to end.", file=sys.stderr)
    with lock:
        began, versions = datetime.now(UTC).strftime("%Y-%m-%dT%H%M%SZ"), software_versions(study.rscript)
        write_file(study.build / "versions" / f"{began}.json", json.dumps(versions, indent=1))
        yield versions


def _execute(notebook: Path, study: "Study", parameters: dict[str, Any], *, required: bool) -> bool:
    """Whether the notebook finished. Unless it is `required`, one that lacks something is passed over."""
    from cred_pipeline.report.site import record_page
    from cred_pipeline.runtime.notebooks import defaults, execute

    if "study_file" in defaults(notebook):
        parameters = {**parameters, "study_file": os.path.relpath(study.file, notebook.parent)}
    try:
        execute(notebook, study.build / "notebooks" / notebook.name, parameters)
    except CredError as reason:
        if required or not isinstance(reason, NotReady):
            raise
        print(reason, file=sys.stderr)
        return False
    record_page(study, notebook.stem)
    print(f"{notebook.stem} done", file=sys.stderr)
    return True


def _refresh_leaderboards(study: "Study") -> None:
    from cred_pipeline.adjudication.results import refresh_defect_leaderboard
    from cred_pipeline.benchmark.results import refresh_leaderboard

    try:
        refresh_leaderboard(study)
        refresh_defect_leaderboard(study)
    except CredError as reason:
        print(f"The site has no leaderboard. {reason}", file=sys.stderr)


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
