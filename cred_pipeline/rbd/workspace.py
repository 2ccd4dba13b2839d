"""Makes the copy on which a package runs. It holds neither the manuscript nor its tables."""

import json
import posixpath
import shlex
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from cred_pipeline.package.files import OVERRIDES, Package
from cred_pipeline.package.literate import LITERATE
from cred_pipeline.rbd.mend import mended
from cred_pipeline.rbd.plan import Step, named_folders, runnable
from cred_pipeline.rbd.uses import settings_files
from cred_pipeline.runtime.files import is_inside, read_text
from cred_pipeline.runtime.interpreters import Interpreter
from cred_pipeline.runtime.sandbox import MOUNT

OURS = ".cred"  # the folder for what the gate adds
PROFILE = Path(__file__).with_name("profile.R")

_LIBRARY_MANAGERS = {"renv": "activate.R", "packrat": "init.R"}
_TYPESETTERS = ("pdflatex", "xelatex", "lualatex", "latex", "latexmk", "bibtex", "biber", "texi2dvi", "pdftk")
_PROGRAM_NAMES = {"R": ("Rscript",), "Python": ("python", "python3"), "Stata": ("stata", "stata-se", "stata-mp")}


def inputs(package: Package) -> list[str]:
    """The files that the scripts can read."""
    left_out = {each.path for each in (*package.manuscript, *package.loose_tables) if each.suffix not in LITERATE}
    shipped = (*package.files, *settings_files(package))
    return [name for name in shipped if name not in left_out and name != OVERRIDES]


def fill(copy: Path, package: Package, steps: tuple[Step, ...], *, without: Collection[str], seen_as: str) -> None:
    """Put the package's inputs in `copy`, with the code mended. The code will find `copy` at the path `seen_as`."""
    for folder in named_folders(package, steps):
        (copy / folder).mkdir(parents=True, exist_ok=True)
    for name in inputs(package):
        if name in runnable(package):  # as UTF-8 with Unix line ends, whatever its author saved
            (copy / name).write_text(_edited(package, name, seen_as), encoding="utf-8")
            (copy / name).chmod(0o755)
        elif name not in without:
            shutil.copyfile(package.root / name, copy / name)
        if posixpath.basename(name) == ".Rprofile":  # the libraries are those of the R that the user chose
            for manager, script in _LIBRARY_MANAGERS.items():
                write_new(copy, posixpath.join(posixpath.dirname(name), manager, script), "")
    (copy / ".here").touch()
    write_new(copy, f"{OURS}/profile.R", PROFILE.read_text())


def add_programs(copy: Path, interpreters: Mapping[str, Interpreter]) -> None:
    """Have the usual names lead to the chosen interpreters, and have typesetting do nothing."""
    programs = dict.fromkeys(_TYPESETTERS, "true") | {"mkdir": "/bin/mkdir -p"}  # the copy has its folders already
    for language, interpreter in interpreters.items():
        programs |= dict.fromkeys(_PROGRAM_NAMES[language], shlex.quote(str(interpreter.program)))
    for name, program in programs.items():
        write_new(copy, f"{OURS}/bin/{name}", f'#!/bin/sh\nexec {program} "$@"\n')
        (copy / OURS / "bin" / name).chmod(0o755)


def write_new(copy: Path, name: str, text: str) -> None:
    """Write a file of the gate's own."""
    if is_inside(copy / name, copy):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_text(text, encoding="utf-8")


def notebook(cells: list[dict[str, Any]], language: str = "python") -> str:
    """A Jupyter notebook of these cells, without the outputs that they may have stored."""
    kept = []
    for cell in cells:
        tags = {"tags": cell.get("metadata", {}).get("tags", [])}
        new = {"cell_type": cell["cell_type"], "source": cell["source"], "metadata": tags}
        kept.append(new | {"outputs": [], "execution_count": None} if cell["cell_type"] == "code" else new)
    kernel = {"name": "python3" if language == "python" else "ir", "display_name": language, "language": language}
    return json.dumps({"cells": kept, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4})


def _edited(package: Package, name: str, seen_as: str) -> str:
    changes = {edit.before: edit.after.replace(MOUNT, seen_as) for edit in mended(package)[1] if edit.file == name}

    def apply(text: str) -> str:
        return "\n".join(changes.get(line, line) for line in text.split("\n"))

    text = read_text(package.root / name)
    if not name.lower().endswith(".ipynb"):
        return apply(text).removesuffix("\n") + "\n"  # Stata skips a last line that has no line end
    cells = [cell | {"source": apply("".join(cell.get("source", "")))} for cell in json.loads(text).get("cells", [])]
    return notebook(cells, str(runnable(package)[name].language).lower())
