"""`cred renew`: brings the notebooks that `cred init` copied up to this release."""

import argparse
from datetime import datetime
from pathlib import Path
from typing import Any

from cred_pipeline.runtime.bundled import bundled_folder
from cred_pipeline.runtime.files import write_file
from cred_utils.errors import CredError


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "renew",
        help="bring a project's notebooks up to this release, with your edits",
        description="Renews the notebooks that `cred init` copied, carries your edits over, and keeps the old files.",
    )
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="the project (default: .)")
    parser.set_defaults(handler=renew)


def renew(args: argparse.Namespace) -> int:
    import nbformat

    from cred_pipeline.runtime import renewal

    folder = _notebooks_folder(args.folder)
    present, origins = renewal.shipped_notebooks(), renewal.read_origins(folder)
    copies = {path.name: renewal.read_notebook(path) for path in sorted(folder.glob("[!.]*.ipynb"))}
    earlier = folder / "earlier" / datetime.now().strftime("%Y-%m-%dT%H%M%S")
    for name, theirs in copies.items():
        is_ours = name in origins and name in present
        if is_ours and origins[name] == renewal.origin_of(present[name]):
            continue
        before = [cell.source for cell in theirs.cells]
        renewed = renewal.merge(theirs, origins[name], present[name]) if is_ours else renewal.Renewal(theirs)
        renewal.mend_imports(renewed, list(present.values()))
        if [cell.source for cell in renewed.notebook.cells] != before:
            write_file(earlier / name, (folder / name).read_bytes())
            write_file(folder / name, nbformat.writes(renewed.notebook) + "\n")
            print(f"{name}: renewed. Cells with your edits: {renewed.carried + renewed.set_aside}.")
        if renewed.set_aside:
            print(f"  We changed {renewed.set_aside} of those too. Yours follow ours as raw cells, and are not run.")
        if renewed.unknown_names:
            print(f"  {name} imports names that this release lacks: {', '.join(renewed.unknown_names)}.")
    for name in sorted(present.keys() - origins.keys() - copies.keys()):
        write_file(folder / name, nbformat.writes(present[name]) + "\n")
        print(f"{name}: added.")
    renewal.write_origins(folder)
    print(f"The earlier files are in {earlier}." if earlier.is_dir() else "The notebooks are up to date.")
    return 0


def _notebooks_folder(project: Path) -> Path:
    """`project` may also be the notebooks' own folder, which is where JupyterLab opens a terminal."""
    folder = project if project.resolve().name == "notebooks" else project / "notebooks"
    if not folder.is_dir():
        raise CredError(f"{project.resolve()} has no notebooks folder. Name the folder that `cred init` wrote.")
    if folder.resolve() == bundled_folder() / "notebooks":
        raise CredError("These are CRED's own notebooks, not a copy. Git brings them up to date.")
    return folder
