"""`cred review`: the precision sample, and reviewers' sheets."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cred_pipeline.cli.run import add_study_option, study_file
from cred_utils.errors import CredError

if TYPE_CHECKING:
    from cred_pipeline.adjudication.findings import Adjudication


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "review",
        help="send findings to reviewers and take their labels back",
        description="Carries the findings on untouched papers to two reviewers. Notebook 09 reports on their labels.",
    )
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    sample = actions.add_parser("sample", help="print the sampled papers as the `corpus:` of a study file")
    export = actions.add_parser("export", help="write a reviewer's sheet")
    export.add_argument("reviewer", metavar="REVIEWER", help="a name, or `consensus` for the disagreements")
    export.add_argument("sheet", type=Path, metavar="SHEET", help="a new .xlsx or .csv file")
    back = actions.add_parser("import", help="store the labels of a filled sheet")
    back.add_argument("sheet", type=Path, metavar="SHEET")
    back.add_argument("--by", required=True, choices=["person", "model"], help="who gave the labels")
    for action, handler in ((sample, print_sample), (export, export_labels), (back, import_labels)):
        add_study_option(action)
        action.set_defaults(handler=handler)


def _review(args: argparse.Namespace) -> "Adjudication":
    from cred_pipeline.adjudication.findings import load_review
    from cred_pipeline.study import load_study

    return load_review(load_study(study_file(args)))


def print_sample(args: argparse.Namespace) -> int:
    import yaml

    review = _review(args)
    if review.on_hosts:
        raise CredError("This study has no `corpus:` to sample from, so its review covers the untouched hosts.")
    if not (sampled := list(review.papers.package[review.papers.sampled])):
        causes = ", ".join(f"{cause}: {papers}" for cause, papers in review.papers.exclusion.value_counts().items())
        raise CredError(f"No paper of the corpus is eligible ({causes}).")
    print(yaml.safe_dump({"corpus": sampled}, allow_unicode=True), end="")
    return 0


def export_labels(args: argparse.Namespace) -> int:
    from cred_pipeline.adjudication.sheets import export_sheet
    from cred_utils.analysis.precision import LABELS
    from cred_utils.analysis.results import count

    review = _review(args)
    if review.scans.empty or (review.scans.status == "not_run").all():
        raise CredError("No untouched paper has been scanned yet. Notebook 09_precision says what to run.")
    if rows := export_sheet(review, args.reviewer, args.sheet):
        print(f"Wrote {count(rows, 'finding')} to {args.sheet}. Fill the column `label` with one of:")
        print("\n".join(f"  {label:<14} {meaning}" for label, meaning in LABELS.items()))
    else:
        print(f"There is nothing for '{args.reviewer}' to label, so no sheet was written.")
    return 0


def import_labels(args: argparse.Namespace) -> int:
    from cred_pipeline.adjudication.sheets import import_sheet

    reviewer, counts = import_sheet(_review(args), args.sheet, model=args.by == "model")
    print(f"Labels of '{reviewer}'. New: {counts['new']}. Changed: {counts['changed']}. Left: {counts['left']}.")
    return 0
