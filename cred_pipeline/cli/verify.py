"""`cred verify`: checks a paper and writes a report."""

import argparse
import sys
from pathlib import Path
from typing import Any

from cred_pipeline.cli.packages import (
    PackageResult,
    add_package_options,
    for_each_package,
    gate_for,
    output_name,
    printable,
    refuse_inside,
)

USUAL_OUT = "cred-report"


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "verify",
        help="check a paper against its tables and code",
        description="Runs each package, checks its arithmetic, has a model read it if asked, and writes a report.",
        epilog="Exits 0 if it compared something and found nothing, 1 with findings, "
        "and 2 if it compared nothing or could not finish.",
    )
    add_package_options(parser)
    parser.add_argument("--no-run", action="store_true", help="only read the package; run none of its code")
    parser.add_argument("--out", type=Path, metavar="DIR", help=f"for reports and replies (default: {USUAL_OUT})")
    parser.add_argument("--since", type=Path, metavar="DIR", help="compare with the reports of an earlier run")
    add = parser.add_argument_group("a language model's review").add_argument
    add("--model", metavar="NAME", help="send the package to this model")
    add("--route", choices=["openai", "claude-code", "codex", "offline"], help="offline needs no model and no key")
    add("--depth", choices=["deep", "quick"], help="an audit and a second look (the default), or one pass")
    add("--budget", type=float, metavar="USD", help="the most that this command may spend (default: ask)")
    add("--base-url", metavar="URL", help="the model's server")
    add("--api-key-env", metavar="NAME", help="the environment variable that holds the key")
    add("--price", type=float, nargs=2, metavar=("INPUT", "OUTPUT"), help="dollars for a million tokens")
    add("--effort", metavar="LEVEL", help="how hard the model reasons, such as low or high")
    add("--max-tokens", type=int, metavar="N", help="the longest reply, reasoning included")
    add("--context-tokens", type=int, metavar="N", help="the model's window; a longer package goes in parts")
    add("--temperature", type=float, metavar="T", help="the sampling temperature")
    add("--structured-output", action=argparse.BooleanOptionalAction, help="hold the reply to a JSON Schema")
    add("--timeout-seconds", type=float, metavar="N", help="for each call of the model")
    add("--program", metavar="PATH", help="the claude or codex program")
    add("--harness-version", metavar="VERSION", help="the version that this program must have")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from cred_pipeline.cli.reviewer import reviewer_for
    from cred_pipeline.package.files import Package
    from cred_pipeline.rbd.gate import not_run
    from cred_pipeline.report.batch import Batch
    from cred_pipeline.report.since import read_reports
    from cred_pipeline.review.verification import verify

    gate, out = gate_for(args), _out(args)
    reviewer = reviewer_for(args, out)
    batch = Batch(out, args.packages, read_reports(args.since) if args.since else {})

    def job(name: str, package: Package) -> PackageResult:
        if args.no_run and not args.outputs:
            record = not_run(package, "The code was not run, as asked.")
        else:
            if sys.stderr.isatty() and not args.outputs:
                print(printable(f"{name}: running the code"), file=sys.stderr, flush=True)
            record = gate.check(package)
        reviews = {reviewer.spec.name: reviewer.review(name, package, record.text)} if reviewer else {}
        data, summary = batch.add(name, output_name(name), verify(package, record, reviews))
        return data["exit_status"], data, summary

    empty: dict[str, Any] = {"coverage": {}, "findings": [], "leads": [], "audit": []}
    status = for_each_package(args, job, on_error=empty, errors=batch.errors)
    print(printable(batch.close()), file=sys.stderr if args.json else sys.stdout)
    return status


def _out(args: argparse.Namespace) -> Path:
    """By default here, or else in the nearest folder above that lies in no package."""
    from cred_pipeline.runtime.files import is_inside

    here = Path.cwd()
    usual = (folder / USUAL_OUT for folder in (Path(), *here.parents))
    out = args.out or next((path for path in usual if not any(is_inside(path, Path(p)) for p in args.packages)), here)
    refuse_inside(out, args.packages)
    return out
