"""Carries a user's edits from their copy of a notebook into its present version.

A copy's origin lists, for each cell's id, a checksum of each line as it was shipped. That tells the user's edits from
ours without keeping the earlier notebooks.
"""

import json
import re
import zlib
from copy import deepcopy
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from importlib import import_module
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from cred_pipeline.runtime.bundled import bundled_folder
from cred_pipeline.runtime.files import read_text, write_file
from cred_utils.errors import CredError

ORIGINS = ".origins.json"  # beside a copy's notebooks
_FIRST_ORIGINS = Path(__file__).with_name("origins-0.1.0.json")  # release 0.1.0 wrote no such file
_IMPORT = re.compile(r"^from (cred_\w+[\w.]*) import (\([^)]*\)|[^#\n]*)", re.MULTILINE)

Origin = dict[str, str]  # a cell's id, and the checksums of its lines with spaces between


@dataclass
class Renewal:
    """`carried` counts the user's cells that are in force, and `set_aside` those that became raw cells."""

    notebook: NotebookNode
    carried: int = 0
    set_aside: int = 0
    unknown_names: list[str] = field(default_factory=list)


def read_notebook(path: Path) -> NotebookNode:
    try:
        return nbformat.reads(read_text(path), as_version=4)
    except ValueError as fault:
        raise CredError(f"{path} is not a notebook that can be read, so nothing was changed.") from fault


def shipped_notebooks() -> dict[str, NotebookNode]:
    """The notebooks as a project gets them: without our outputs, and all on the project's own study."""
    notebooks = {path.name: read_notebook(path) for path in sorted((bundled_folder() / "notebooks").glob("*.ipynb"))}
    for cell in (cell for each in notebooks.values() for cell in each.cells if cell.cell_type == "code"):
        cell.outputs, cell.execution_count = [], None
        cell.source = cell.source.replace('study_file = "../data/real/study.yml"', 'study_file = "../data/study.yml"')
    return notebooks


def origin_of(notebook: NotebookNode) -> Origin:
    return {cell.id: " ".join(_checksums(cell.source)) for cell in notebook.cells}


def read_origins(folder: Path) -> dict[str, Origin]:
    return json.loads(read_text(folder / ORIGINS if (folder / ORIGINS).is_file() else _FIRST_ORIGINS))


def write_origins(folder: Path) -> None:
    """Record that the notebooks in `folder` stem from the present ones."""
    origins = {name: origin_of(notebook) for name, notebook in shipped_notebooks().items()}
    write_file(folder / ORIGINS, json.dumps(origins, indent=1) + "\n")


def merge(theirs: NotebookNode, origin: Origin, present: NotebookNode) -> Renewal:
    """The `present` notebook with the user's edits. An edit to lines that we changed too is kept as a raw cell."""
    renewal = Renewal(deepcopy(present))
    ours = list(renewal.notebook.cells)
    additions: dict[int, list[NotebookNode]] = {}  # by the index of our cell that they follow
    index = -1
    for cell in theirs.cells:
        if cell.get("id") not in origin:
            additions.setdefault(index, []).append(cell)
            renewal.carried += 1
            continue
        shipped = origin[cell.id].split()
        index = _successor(shipped, present, otherwise=max(index, 0))
        if _checksums(cell.source) == shipped:
            continue
        if (merged := _merge_cell(cell, shipped, ours[index])) is not None:
            ours[index].source = merged
            renewal.carried += 1
        else:
            note = "Your version of the cell above, which has since changed. It is not run."
            additions.setdefault(index, []).append(nbformat.v4.new_raw_cell(f"{note}\n\n{cell.source}"))
            renewal.set_aside += 1

    kept_ids = {cell.get("id") for cell in theirs.cells}
    deleted = [lines.split() for name, lines in origin.items() if name not in kept_ids]
    renewal.notebook.cells = additions.get(-1, [])
    for index, cell in enumerate(ours):
        if _checksums(cell.source) not in deleted:
            renewal.notebook.cells.append(cell)
        renewal.notebook.cells += additions.get(index, [])
    return renewal


def mend_imports(renewal: Renewal, present: list[NotebookNode]) -> None:
    """Import each name that has moved from where the `present` notebooks take it."""
    homes = {
        name: found[1]
        for notebook in present
        for cell in notebook.cells
        for found in _IMPORT.finditer(cell.source)
        for name in _imported(found)
    }

    def mended(found: re.Match[str]) -> str:
        names = _imported(found)
        if all(_can_import(found[1], name) for name in names):
            return found[0]
        lines = []
        for name in names:
            bare = name.split()[0]
            candidates = (found[1], homes.get(bare), found[1].replace("cred_utils", "cred_pipeline"))
            home = next((module for module in candidates if module and _can_import(module, bare)), None)
            if home is None:
                renewal.unknown_names.append(f"{found[1]}.{bare}")
            lines.append(f"from {home or found[1]} import {name}")
        return "\n".join(lines)

    for cell in renewal.notebook.cells:
        if cell.cell_type == "code":
            cell.source = _IMPORT.sub(mended, cell.source)


def _checksums(source: str) -> list[str]:
    return [f"{zlib.crc32(line.rstrip().encode()):08x}" for line in source.rstrip().split("\n")]


def _successor(shipped: list[str], present: NotebookNode, *, otherwise: int) -> int:
    """The index of the present cell that has the most lines of a shipped one."""
    lines = set(shipped) - set(_checksums(""))
    shared = [len(lines & set(_checksums(cell.source))) for cell in present.cells]
    return shared.index(max(shared)) if any(shared) else otherwise


def _merge_cell(theirs: NotebookNode, shipped: list[str], ours: NotebookNode) -> str | None:
    """Our cell's text with the user's edits, or None if one of them falls on lines that we changed."""
    lines, their_lines = ours.source.rstrip().split("\n"), theirs.source.rstrip().split("\n")
    our_checksums = _checksums(ours.source)
    unchanged = SequenceMatcher(None, shipped, our_checksums, autojunk=False).get_matching_blocks()
    edits = SequenceMatcher(None, shipped, _checksums(theirs.source), autojunk=False).get_opcodes()
    overriding: list[str] = []
    for kind, start, end, their_start, their_end in reversed(edits):
        if kind == "equal":
            continue
        block = next((each for each in unchanged if each.size and each.a <= start and end <= each.a + each.size), None)
        if block:
            shift = block.b - block.a
            lines[start + shift : end + shift] = their_lines[their_start:their_end]
        elif "parameters" in ours.metadata.get("tags", []):
            overriding = their_lines[their_start:their_end] + overriding  # the last assignment wins
        else:
            return None
    return "\n".join(lines + overriding)


def _imported(found: re.Match[str]) -> list[str]:
    return [name.strip() for name in found[2].strip("()").split(",") if name.strip()]


def _can_import(module: str, name: str) -> bool:
    bare = name.split()[0]
    try:
        return hasattr(import_module(module), bare) or bool(import_module(f"{module}.{bare}"))
    except ImportError:
        return False
