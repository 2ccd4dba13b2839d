"""`cred init`: a new project folder with the notebooks and the bundled study."""

import argparse
import shutil
from pathlib import Path
from typing import Any

from cred_pipeline.runtime.bundled import bundled_folder
from cred_pipeline.runtime.files import new_folder, read_text, write_file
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
    import nbformat

    from cred_pipeline.runtime.renewal import shipped_notebooks, write_origins

    if args.folder.resolve().is_relative_to(bundled_folder() / "data"):
        raise CredError(f"{args.folder} lies inside the data that would be copied. Choose another folder.")
    with new_folder(args.folder) as draft:
        shutil.copytree(bundled_folder() / "data", draft / "data", ignore=_skipped, copy_function=shutil.copyfile)
        for name, notebook in shipped_notebooks().items():
            write_file(draft / "notebooks" / name, nbformat.writes(notebook) + "\n")
        write_origins(draft / "notebooks")
    print(f"Wrote {args.folder}. Go there and run `cred run`.")
    return 0


def _skipped(folder: str, names: list[str]) -> set[str]:
    """What a run leaves, and what a folder's own .gitignore keeps private, such as fetched papers."""
    listed = Path(folder, ".gitignore")
    private = [line.strip("/") for line in read_text(listed).splitlines()] if listed.is_file() else []
    return shutil.ignore_patterns(".*", "__pycache__", "*-output", "build", "kept", *private)(folder, names)
