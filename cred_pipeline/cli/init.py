"""`cred init`: a new project folder with the notebooks and the bundled study."""

import argparse
import shutil
from pathlib import Path
from typing import Any

from cred_pipeline.runtime.bundled import bundled_folder
from cred_pipeline.runtime.files import new_folder
from cred_utils.errors import CredError


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "init",
        help="write the notebooks and the bundled study to a new folder",
        description="Writes the notebooks and the bundled study, with its derived tables, to a new folder.",
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder that is empty or does not exist")
    parser.set_defaults(handler=init)


def init(args: argparse.Namespace) -> int:
    from cred_pipeline.runtime.renewal import write_origins

    if args.folder.resolve().is_relative_to(bundled_folder() / "data"):
        raise CredError(f"{args.folder} lies inside the data that would be copied. Choose another folder.")
    with new_folder(args.folder) as draft:
        for name in ("notebooks", "data"):
            skipped = shutil.ignore_patterns(".*", "__pycache__", "*-output")
            shutil.copytree(bundled_folder() / name, draft / name, ignore=skipped, copy_function=shutil.copyfile)
        write_origins(draft / "notebooks")
    print(f"Wrote {args.folder}. Go there and run `cred run`.")
    return 0
