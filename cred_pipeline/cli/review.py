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
    group = actions.add_parser("group", help="have a model group the untouched hosts' findings into distinct defects")
    export = actions.add_parser("export", help="write a reviewer's sheet")
    export.add_argument("reviewer", metavar="REVIEWER", help="a name, or `consensus` for the disagreements")
    export.add_argument("sheet", type=Path, metavar="SHEET", help="a new .xlsx or .csv file")
    back = actions.add_parser("import", help="store the labels of a filled sheet")
    back.add_argument("sheet", type=Path, metavar="SHEET")
    back.add_argument("--by", required=True, choices=["person", "model"], help="who gave the labels")
    handlers = {sample: print_sample, group: group_defects, export: export_labels, back: import_labels}
    for action, handler in handlers.items():
        add_study_option(action)
        action.set_defaults(handler=handler)


def _review(args: argparse.Namespace) -> "Adjudication":
    from cred_pipeline.adjudication.findings import load_review
    from cred_pipeline.study import load_study

    return load_review(load_study(study_file(args)))


def print_sample(args: argparse.Namespace) -> int:
    import yaml

    from cred_pipeline.adjudication.sample import draw_sample
    from cred_pipeline.study import load_study

    study = load_study(study_file(args))
    if not study.corpus_patterns:
        raise CredError("This study has no `corpus:` to sample from, so its review covers the untouched hosts.")
    papers = draw_sample(study)
    if not (sampled := list(papers.package[papers.sampled])):
        causes = ", ".join(f"{cause}: {size}" for cause, size in papers.exclusion.value_counts().items())
        raise CredError(f"No paper of the corpus is eligible ({causes}).")
    print(yaml.safe_dump({"corpus": sampled}, allow_unicode=True), end="")
    return 0


def group_defects(args: argparse.Namespace) -> int:
    """Exits 1 while a host's findings are still to be grouped."""
    from cred_pipeline.adjudication.grouping import group_findings
    from cred_pipeline.adjudication.pool import load_pools, score_defects
    from cred_pipeline.study import load_study

    study = load_study(study_file(args))
    if study.corpus_patterns:
        raise CredError("Findings are pooled on the untouched hosts, so use a study file with no `corpus:`.")
    pools = list(load_pools(study))
    for pool in pools:
        if pool.waiting:
            print(f"{pool.host} is left until these have run on it: {', '.join(pool.waiting)}.")
    group_findings(study, [pool for pool in pools if not pool.waiting])
    score_defects(study)
    pools = list(load_pools(study))
    findings, defects = sum(len(pool.findings) for pool in pools), sum(len(pool.present) for pool in pools)
    queued = sum(len(pool.queued) for pool in pools)
    print(f"Located findings: {findings}. Distinct defects: {defects}. Findings still to group: {queued}.")
    return 1 if queued or any(pool.waiting for pool in pools) else 0


def export_labels(args: argparse.Namespace) -> int:
    from cred_pipeline.adjudication.defects import is_pooled
    from cred_pipeline.adjudication.pool import load_defects
    from cred_pipeline.adjudication.sheets import export_sheet
    from cred_utils.analysis.precision import LABELS
    from cred_utils.analysis.results import count

    review = _review(args)
    if review.findings.empty and (review.scans.status == "not_run").all():
        raise CredError("No untouched paper has been scanned yet. Notebook 09_precision says what to run.")
    if is_pooled(review.study):
        _, findings = load_defects(review.study)
        if queued := (findings.defect.isna() & findings.grouped.isna()).sum():
            print(f"Findings that tie to no defect yet: {queued}. `cred review group` adds them to the review.")
    if rows := export_sheet(review, args.reviewer, args.sheet):
        print(f"Wrote {count(rows, 'finding')} to {args.sheet}. Fill the column `label` with one of:")
        print("\n".join(f"  {label:<14} {meaning}" for label, meaning in LABELS.items()))
    else:
        print(f"There is nothing for '{args.reviewer}' to label, so no sheet was written.")
    return 0


def import_labels(args: argparse.Namespace) -> int:
    from cred_pipeline.adjudication.pool import score_defects
    from cred_pipeline.adjudication.sheets import import_sheet

    review = _review(args)
    reviewer, counts = import_sheet(review, args.sheet, model=args.by == "model")
    score_defects(review.study)
    print(f"Labels of '{reviewer}'. New: {counts['new']}. Changed: {counts['changed']}. Left: {counts['left']}.")
    return 0
