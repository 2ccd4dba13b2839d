"""What `cred rbd` and `cred verify` share: their options, and going through the packages."""

import argparse
import json
import math
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cred_utils.errors import CredError

if TYPE_CHECKING:
    from cred_pipeline.package.files import Package
    from cred_pipeline.rbd.gate import Gate

# What one package gives: its exit status, its JSON object and its summary.
PackageResult = tuple[int, dict[str, Any], str]


def add_package_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("packages", nargs="+", metavar="PKG", help="a folder or a zip archive")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each package")
    parser.add_argument(
        "--manuscript",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="the paper, as a file, folder or zip from anywhere; repeat it for a separate appendix",
    )
    parser.add_argument("--outputs", type=Path, metavar="DIR", help="compare these results, and run nothing")
    parser.add_argument("--rscript", metavar="PATH", help="the Rscript to use (default: the environment's)")
    parser.add_argument("--python", metavar="PATH", help="use this Python, with its libraries")
    parser.add_argument("--stata", metavar="PATH", help="use this Stata")
    parser.add_argument(
        "--timeout", type=positive, default=600, metavar="SECONDS", help="for each script (default: 600)"
    )
    parser.add_argument("--trust", action="store_true", help="run the code even where there is no sandbox")


def positive(text: str) -> float:
    number = float(text)
    if not 0 < number < math.inf:
        raise argparse.ArgumentTypeError(f"give a number above 0, not {text}")
    return number


def gate_for(args: argparse.Namespace) -> "Gate":
    from cred_pipeline.rbd.gate import Gate
    from cred_pipeline.runtime.interpreters import find_r

    if args.rscript:
        find_r(args.rscript)  # refuses a wrong path before any package is read
    if (args.manuscript or args.outputs) and len(args.packages) > 1:
        raise CredError("--manuscript and --outputs belong to one package. Give the packages one at a time.")
    if args.outputs and not args.outputs.is_dir():
        raise CredError(f"--outputs needs a folder of results, and {args.outputs} is not a folder.")
    return Gate(
        rscript=args.rscript,
        python=args.python,
        stata=args.stata,
        outputs=args.outputs,
        timeout=args.timeout,
        trust=args.trust,
    )


def refuse_inside(out: Path, packages: list[str]) -> None:
    from cred_pipeline.runtime.files import is_inside

    for package in packages:
        if is_inside(out, Path(package)):
            raise CredError(f"{out} is inside the package {package}, which is never written to. Give another --out.")


def output_name(package: str) -> str:
    """A file name that differs between packages of the same folder name, and is the same on each run."""
    from cred_pipeline.runtime.store import digest

    path = Path(package).resolve()
    name = "-".join(path.parts[-2:]) if re.fullmatch(r"v?\d+", path.name) else path.name
    return f"{re.sub(r'[^A-Za-z0-9_-]+', '-', name).strip('-')[:80]}-{digest(str(path))[:6]}"


def for_each_package(
    args: argparse.Namespace,
    job: Callable[[str, "Package"], PackageResult],
    *,
    on_error: dict[str, Any],
    errors: dict[str, str] | None = None,
) -> int:
    """Print each package's result in the order given. One that cannot be read goes in `errors`, and stops no other."""
    from cred_pipeline.package.files import open_package

    worst = 0
    for name in args.packages:
        try:
            with open_package(Path(name), args.manuscript) as package:
                status, data, summary = job(name, package)
        except Exception as fault:  # a traceback would exit 1, which accuses the paper
            is_known = isinstance(fault, CredError | OSError)
            reason = str(fault) if is_known else f"{name} was not checked, through a fault in CRED: {fault!r}"
            print(f"cred: {printable(reason)}", file=sys.stderr)
            if errors is not None:
                errors[name] = reason
            cause = {"cause": reason} if "cause" in on_error else {}
            status, data, summary = 2, {**on_error, **cause, "error": reason}, ""
        if args.json or summary:
            print(json.dumps({"package": name, **data}) if args.json else printable(summary), flush=True)
        worst = max(worst, status)
    return worst


def printable(text: str) -> str:
    """A package's text without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text)
