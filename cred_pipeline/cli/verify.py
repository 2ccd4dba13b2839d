"""`cred verify`: checks a paper and writes a report."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cred_pipeline.cli.packages import (
    PackageResult,
    add_package_options,
    for_each_package,
    gate_for,
    output_name,
    refuse_inside,
)
from cred_utils.errors import CredError

if TYPE_CHECKING:
    from cred_pipeline.models.spec import ModelSpec

USUAL_OUT = "cred-report"


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "verify",
        help="check a paper against its tables and code",
        description="Runs the gate and the rule-based checks on each package, and writes an HTML report.",
        epilog="Exits 0 without findings, 1 with them, and 2 if the job could not be done.",
    )
    add_package_options(parser)
    parser.add_argument("--no-run", action="store_true", help="only read the package; run none of its code")
    parser.add_argument("--model", metavar="NAME", help="also send the package to this language model")
    parser.add_argument("--base-url", metavar="URL", help="the model's OpenAI-compatible server; uses OPENAI_API_KEY")
    parser.add_argument("--budget", type=float, default=0, metavar="USD", help="the most that this command may spend")
    parser.add_argument("--out", type=Path, metavar="DIR", help=f"for reports and replies (default: {USUAL_OUT})")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from cred_pipeline.models.budget import Budget
    from cred_pipeline.models.client import ModelAccess
    from cred_pipeline.models.prices import Prices
    from cred_pipeline.package.files import Package
    from cred_pipeline.rbd.gate import not_run
    from cred_pipeline.report.html import report_page, summary
    from cred_pipeline.review.ask import Job, Review, review_all
    from cred_pipeline.review.verification import verify
    from cred_pipeline.runtime.files import write_file
    from cred_pipeline.runtime.jobs import Executor

    gate, spec, out = gate_for(args), _model(args), _out(args)
    left = args.budget

    def ask(job: Job) -> Review:
        """A model that cannot be reached does not cost the user the checks' findings."""
        nonlocal left
        budget = Budget(out / "replies" / "budget", left, Prices())
        before = budget.spent()
        try:
            access = ModelAccess(
                store_folder=out / "replies",
                study_folder=out,
                export_folder=out,
                prices=Prices(),
                budget_usd=left,
                executor=Executor(),
                fresh_budget=True,
            )
            return review_all([job], access)[0] or Review(status="failed")
        except CredError as fault:
            return Review(status="failed", detail=str(fault))
        finally:
            left = max(0.0, left - (budget.spent() - before))

    def job(name: str, package: Package) -> PackageResult:
        record = not_run(package, "The code was not run, as asked.") if args.no_run else gate.check(package)
        result = verify(package, record, {spec.name: ask(Job(spec, package, record.text))} if spec else {})
        report = out / f"{output_name(name)}.html"
        write_file(report, report_page(name, result))
        status = 2 if any(each.status != "ok" for each in result.reviews.values()) else int(bool(result.findings))
        return status, result.to_dict() | {"report": str(report)}, f"{summary(name, result)}\n  Report: {report}"

    return for_each_package(args, job, on_error={"coverage": {}, "findings": [], "leads": []})


def _out(args: argparse.Namespace) -> Path:
    """By default here, or else in the nearest folder above that lies in no package."""
    from cred_pipeline.runtime.files import is_inside

    here = Path.cwd()
    usual = (folder / USUAL_OUT for folder in (Path(), *here.parents))
    out = args.out or next((path for path in usual if not any(is_inside(path, Path(p)) for p in args.packages)), here)
    refuse_inside(out, args.packages)
    return out


def _model(args: argparse.Namespace) -> "ModelSpec | None":
    from pydantic import ValidationError

    from cred_pipeline.models.spec import ModelSpec

    if not args.model:
        if args.base_url or args.budget:
            raise CredError("--base-url and --budget go with --model.")
        return None
    key = "OPENAI_API_KEY" if args.base_url else None
    try:
        return ModelSpec(name=args.model, model=args.model, base_url=args.base_url, api_key_env=key)
    except ValidationError as fault:
        cause = fault.errors()[0]["msg"].removeprefix("Value error, ")
        raise CredError(f"--model or --base-url cannot be used: {cause}.") from fault
