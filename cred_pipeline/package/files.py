"""Finds the manuscript, scripts and table files of a replication package."""

import os
import posixpath
import re
import tempfile
import unicodedata
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

from cred_pipeline.package.includes import Include, follow_includes
from cred_pipeline.package.source import LANGUAGES, Source
from cred_pipeline.runtime.files import is_inside, read_text
from cred_pipeline.runtime.settings import OneOrMore, Settings, read_settings
from cred_pipeline.runtime.store import digest
from cred_utils.codebook import Place
from cred_utils.errors import CredError

MAX_FILES = 100_000
MAX_TEXT_BYTES = 30_000_000
MAX_ARCHIVE_BYTES = 20_000_000_000
MAX_ARCHIVE_RATIO = 200  # applies past the first 100 MB

OVERRIDES = "cred.yml"
_NOT_THE_AUTHORS = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "renv", "packrat"}
_OTHER_CODE = {".rmd", ".qmd", ".rnw", ".ipynb", ".jl", ".m", ".sas", ".sps"}
_USUAL_NAMES = ("paper", "main", "manuscript", "ms", "article", "draft")
_DOCUMENT_CLASS = re.compile(r"\\documentclass\s*(?:\[[^\]]*\])?\s*\{(?!subfiles|standalone|beamer|letter)")


class Overrides(Settings):
    """What a package's `cred.yml` may settle. Paths are relative to the package."""

    manuscript: str | None = None
    scripts: OneOrMore[str] | None = None
    workdir: str | None = None
    method: str | None = None


@dataclass(frozen=True, eq=False)
class Package:
    """A package as read. Hidden files, nested packages and links that lead outside are no part of it.

    `manuscript` holds the main file and then all that it includes. `loose_tables` are table files that it
    never includes.
    """

    root: Path
    files: tuple[str, ...]
    documents: tuple[Source, ...]
    manuscript: tuple[Source, ...]
    includes: tuple[Include, ...]
    scripts: tuple[Source, ...]
    loose_tables: tuple[Source, ...]
    extras: tuple[Source, ...]
    overrides: Overrides

    @property
    def main(self) -> Source:
        return self.manuscript[0]

    @cached_property
    def sources(self) -> dict[str, Source]:
        """Manuscript, code and tables by path: all that a detector may see."""
        return {source.path: source for source in (*self.manuscript, *self.scripts, *self.loose_tables)}

    def page_of(self, place: Place) -> int | None:
        """The page of a quote from a PDF, or None for any other."""
        source = self.sources.get(place.file)
        return source.page_of_line(place.line) if source and place.line else None

    @cached_property
    def unread_code(self) -> tuple[str, ...]:
        """Notebooks, and scripts in other languages. What the scripts lack may be done there."""
        return tuple(file for file in self.files if PurePosixPath(file).suffix.lower() in _OTHER_CODE)

    @cached_property
    def digest(self) -> str:
        """A hash of `sources`."""
        return digest({path: source.text for path, source in self.sources.items()})


@contextmanager
def open_package(path: Path, manuscripts: Sequence[Path] = ()) -> Iterator[Package]:
    """Read a folder or a zip archive. An archive's files exist only inside the `with` block."""
    if path.suffix.lower() != ".zip" or not path.is_file():
        yield read_package(path, manuscripts)
        return
    with tempfile.TemporaryDirectory() as scratch:
        _extract(path, Path(scratch))
        top = [entry for entry in Path(scratch).iterdir() if not _is_skipped(entry.name)]
        root = top[0] if len(top) == 1 and top[0].is_dir() else Path(scratch)
        yield read_package(root, manuscripts, name=str(path))


def read_package(root: Path, manuscripts: Sequence[Path] = (), *, name: str | None = None) -> Package:
    """Read the package in the folder `root`. Messages call it `name`."""
    name = name or str(root)
    if not root.is_dir():
        if root.suffix.lower() in {".pdf", ".doc", ".docx"}:
            raise CredError(_not_latex(name))
        raise CredError(f"{name} is not a folder or a zip archive." if root.exists() else f"{name} does not exist.")
    root = root.resolve()
    files = list_files(root)
    texts = [file for file in files if PurePosixPath(file).suffix.lower() in {".tex", *LANGUAGES}]
    room = MAX_TEXT_BYTES

    @cache
    def read(file: str) -> Source:
        nonlocal room
        if (room := room - (root / file).stat().st_size) < 0:
            raise CredError(f"{name} holds more than {MAX_TEXT_BYTES // 10**6} MB of LaTeX and code.")
        return Source(file, read_text(root / file))

    overrides = read_settings(root / OVERRIDES, Overrides) if OVERRIDES in files else Overrides()
    for file in filter(None, [overrides.manuscript, *(overrides.scripts or ())]):
        if posixpath.normpath(file) not in files:
            raise CredError(f"{name}/{OVERRIDES} names {file}, which is not in the package.")
    documents = [read(file) for file in texts if file.lower().endswith(".tex") and _is_document(read(file))]
    main = read(posixpath.normpath(overrides.manuscript)) if overrides.manuscript else _main(documents, files, name)
    nested = _nested_packages(main, documents, texts)
    manuscript, includes = follow_includes(main, set(files), read)
    own = [read(file) for file in texts if not file.startswith(nested)]
    known = {source.path for source in (*manuscript, *documents)}
    return Package(
        root=root,
        files=tuple(file for file in files if not file.startswith(nested)),
        documents=(main,),
        extras=(),
        manuscript=tuple(manuscript),
        includes=tuple(includes),
        scripts=tuple(source for source in own if source.language),
        loose_tables=tuple(source for source in own if source.path not in known and _is_table_file(source)),
        overrides=overrides,
    )


def list_files(root: Path) -> list[str]:
    """Regular files under `root`, sorted, without hidden ones and without links that lead outside."""
    files = []
    for parent, folders, names in os.walk(root):
        folders[:] = [folder for folder in folders if not _is_skipped(folder)]
        for path in (Path(parent, name) for name in names if not _is_skipped(name)):
            if path.is_file() and (not path.is_symlink() or _leads_to_a_visible_file(path, root)):
                files.append(path.relative_to(root).as_posix())
        if len(files) > MAX_FILES:
            raise CredError(f"{root} holds more than {MAX_FILES:,} files. Name the folder of one package.")
    return sorted(files)


def _leads_to_a_visible_file(link: Path, root: Path) -> bool:
    return is_inside(link, root) and not any(map(_is_skipped, link.resolve().relative_to(root.resolve()).parts))


def _is_skipped(name: str) -> bool:
    return name.startswith(".") or name in _NOT_THE_AUTHORS


def _is_document(source: Source) -> bool:
    text = source.uncommented
    return bool(_DOCUMENT_CLASS.search(text)) or "\\begin{document}" in text and "\\documentclass" not in text


def _is_table_file(source: Source) -> bool:
    return not source.language and bool(re.search(r"\\begin\{(tabular|longtable|\w*tblr)|&.*\\\\", source.uncommented))


def _main(documents: list[Source], files: list[str], name: str) -> Source:
    if not documents:
        others = [file for file in files if file.lower().endswith((".pdf", ".doc", ".docx"))]
        if others:
            raise CredError(_not_latex(f"{name} has no LaTeX manuscript, and {min(others, key=len)}"))
        raise CredError(f"{name} has no LaTeX manuscript: no .tex file has a \\documentclass.")

    def rank(source: Source) -> tuple[int, bool, int]:
        path = PurePosixPath(source.path)
        return len(path.parts), path.stem.lower() not in _USUAL_NAMES, -len(source.text)

    return min(documents, key=rank)


def _not_latex(subject: str) -> str:
    return f"{subject} is a PDF or Word file. CRED reads LaTeX source: give it the folder with the .tex files and code."


def _nested_packages(main: Source, documents: list[Source], texts: list[str]) -> tuple[str, ...]:
    """Folders with a paper and scripts of their own."""
    folders = {posixpath.dirname(each.path) + "/" for each in documents if "\\section" in each.uncommented}
    scripts = [file for file in texts if not file.lower().endswith(".tex")]
    return tuple(
        folder
        for folder in folders
        if not main.path.startswith(folder)
        and any(script.startswith(folder) for script in scripts)
        and not all(script.startswith(folder) for script in scripts)
    )


def _extract(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            size = sum(member.file_size for member in members)
            room = min(MAX_ARCHIVE_BYTES, max(10**8, MAX_ARCHIVE_RATIO * path.stat().st_size))
            if len(members) > MAX_FILES or size > room:
                raise CredError(f"{path} expands to {len(members):,} files and {size / 1e6:,.0f} MB, past the limit.")
            for member in members:
                # macOS decomposes accents in file names, and some Windows tools write backslashes.
                member.filename = unicodedata.normalize("NFC", member.filename).replace("\\", "/")
                archive.extract(member, folder)
    except (zipfile.BadZipFile, RuntimeError, NotImplementedError, OSError) as fault:
        raise CredError(f"{path} cannot be unpacked: {fault}.") from fault
