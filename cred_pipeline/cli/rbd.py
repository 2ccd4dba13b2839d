"""`cred rbd`: does each package reproduce?"""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cred_pipeline.cli.packages import (
    PackageResult,
    add_package_options,
    for_each_package,
    gate_for,
    output_name,
    refuse_inside,
)


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "rbd",
        help="run a package and compare its tables with the paper's",
        description="Runs each package on a copy, in a sandbox, and compares the tables with the paper's.",
        epilog="Exits 0 if every package reproduces, 1 if not, and 2 if the job could not be done.",
    )
    add_package_options(parser)
    parser.add_argument("--out", type=Path, metavar="DIR", help="keep each record, the output and the new tables here")
    parser.set_defaults(handler=rbd)


def rbd(args: argparse.Namespace) -> int:
    from cred_pipeline.checks.audit import audit
    from cred_pipeline.package.files import Package
    from cred_pipeline.rbd.record import RECORD_FILE
    from cred_pipeline.runtime.files import write_file

    if args.out:
        refuse_inside(args.out, args.packages)
    gate = gate_for(args)

    def job(name: str, package: Package) -> PackageResult:
        record = gate.check(package)
        if args.out:
            folder = args.out / output_name(name)
            write_file(folder / RECORD_FILE, record.text)
            write_file(folder / "output.txt", "".join(f"== {ran.script}\n{ran.output}\n" for ran in record.run.scripts))
            for path, text in record.run.generated:
                write_file(folder / "generated" / path, text)
            for path, content in record.run.outputs:
                write_file(folder / "generated" / path, content)
        data = record.to_dict()
        if args.json:
            data["audit"] = [asdict(fact) for fact in audit(package)]
        parts = [name, record.text.rstrip("\n"), record.remedy, record.rests_on, record.covers]
        return 0 if record.verdict == "reproduces" else 1, data, "\n".join(filter(None, parts)) + "\n"

    return for_each_package(args, job, on_error={"verdict": "not_checked", "cause": "", "tables": [], "audit": []})
