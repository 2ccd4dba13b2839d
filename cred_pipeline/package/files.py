"""Finds the manuscript, scripts and table files of a replication package."""

import itertools
import os
import posixpath
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from cred_pipeline.package.choose import FORMATS, appendices, choose_documents, is_appendix, is_document
from cred_pipeline.package.expand import Include, Reading, read_documents
from cred_pipeline.package.extract import unzip
from cred_pipeline.package.folder import MAX_TEXT_BYTES, Beside, Folder, is_skipped, list_files, suffix
from cred_pipeline.package.literate import LITERATE
from cred_pipeline.package.source import LANGUAGES, Source
from cred_pipeline.runtime.files import is_inside, read_text
from cred_pipeline.runtime.settings import OneOrMore, Settings, read_settings
from cred_pipeline.runtime.store import digest
from cred_utils.codebook import Place
from cred_utils.errors import CredError

__all__ = ["MAX_TEXT_BYTES", "OVERRIDES", "Overrides", "Package", "list_files", "open_package", "read_package"]

OVERRIDES = "cred.yml"
_OTHER_CODE = {*LITERATE, ".jl", ".m", ".sas", ".sps"}
_EXTRAS = {*_OTHER_CODE, ".ado", ".doh", ".mata", ".sh", ".bash", ".bat", ".ps1", ".mk", ".make", ".smk", ".sql"}
_EXTRAS |= {".stan", ".jags", ".mod", ".gms", ".gss", ".ox", ".prg", ".inp", ".wl", ".c", ".cpp", ".f", ".f90", ".sty"}
_README = re.compile(r"(?i).*read[ _-]?me[^.]*(?:\.(?:md|markdown|txt|rst|org|tex|docx|pdf))?")
_MAKEFILE = re.compile(r"(?i)(?:gnu)?makefile|snakefile|sconstruct|dockerfile")
_NOT_READ = "CRED reads LaTeX, PDF, Word (.docx), Quarto, R Markdown and Sweave. Save it as one of these."


class Overrides(Settings):
    """What a package's `cred.yml` may settle. Paths are relative to the package."""

    manuscript: OneOrMore[str] | None = None
    scripts: OneOrMore[str] | None = None
    workdir: str | None = None
    method: str | None = None


@dataclass(frozen=True, eq=False)
class Package:
    """A package as read. Hidden files, nested packages and links that lead outside are no part of it.

    `documents` are the paper and then its separate appendices. `manuscript` holds them and all that they include or
    load. A manuscript from elsewhere has paths under `manuscript/`, which are not among `files`. `loose_tables` are
    table files that it never includes. `extras` are for the deep review and the audit, and are outside `digest`.
    """

    root: Path
    files: tuple[str, ...]
    documents: tuple[Source, ...]
    reading: Reading
    scripts: tuple[Source, ...]
    loose_tables: tuple[Source, ...]
    extras: tuple[Source, ...]
    overrides: Overrides

    @property
    def main(self) -> Source:
        """The paper's main file. The package must have a manuscript."""
        return self.documents[0]

    @property
    def manuscript(self) -> tuple[Source, ...]:
        return tuple(self.reading.files.values())

    @property
    def includes(self) -> tuple[Include, ...]:
        return tuple(self.reading.includes)

    @cached_property
    def sources(self) -> dict[str, Source]:
        """Manuscript, code and tables by path, without style files: all that a detector may see."""
        printed = (source for source in self.manuscript if source.path not in self.reading.styles)
        return {source.path: source for source in (*printed, *self.scripts, *self.loose_tables)}

    def page_of(self, place: Place) -> int | None:
        """The page of a quote from a PDF, or None for any other."""
        source = self.sources.get(place.file) or next((each for each in self.extras if each.path == place.file), None)
        return source.page_of_line(place.line) if source and place.line else None

    @cached_property
    def unread_code(self) -> tuple[str, ...]:
        """Notebooks, and scripts in other languages. What the scripts lack may be done there."""
        sources = (*self.documents, *self.extras)
        return tuple(sorted({source.path for source in sources if suffix(source.path) in _OTHER_CODE}))

    @cached_property
    def digest(self) -> str:
        """A hash of `sources`."""
        return digest({path: source.text for path, source in self.sources.items()})


@contextmanager
def open_package(path: Path, manuscripts: Sequence[Path] = ()) -> Iterator[Package]:
    """Read a folder, a zip archive or a manuscript alone. An archive's files exist only inside the `with` block."""
    if path.is_file() and path.suffix.lower() in FORMATS:
        with tempfile.TemporaryDirectory() as empty:
            yield read_package(Path(empty), [path, *manuscripts], name=str(path))
    else:
        with _unpacked(path) as root:
            yield read_package(root, manuscripts, name=str(path))


def read_package(root: Path, manuscripts: Sequence[Path] = (), *, name: str | None = None) -> Package:
    """Read the package in the folder `root`, which messages call `name`.

    `manuscripts` are files, folders or zip archives from anywhere, and replace any manuscript that it holds.
    """
    name = name or str(root)
    if not root.is_dir():
        raise CredError(f"{name} is not a folder or a zip archive." if root.exists() else f"{name} does not exist.")
    root = root.resolve()
    shipped = list_files(root)
    libraries = _installed_libraries(root, shipped)
    folder = Folder(root, name, [file for file in shipped if not file.startswith(libraries)])
    overrides = read_settings(root / OVERRIDES, Overrides) if OVERRIDES in folder.files else Overrides()
    for file in (*(overrides.manuscript or ()), *(overrides.scripts or ())):
        if _normal(file) not in folder.files:
            raise CredError(f"{name}/{OVERRIDES} names {file}, which is not in the package.")
    latex = [folder.read(file) for file in folder.files if suffix(file) == ".tex"]
    papers = [source for source in latex if is_document(source) and not is_appendix(source)]
    given = manuscripts or [root / _normal(file) for file in overrides.manuscript or ()]
    documents, reading = _read_manuscript(folder, papers, given)
    nested = _nested_in(folder, papers, documents)
    files = [file for file in folder.files if not file.startswith(nested)]
    # Beside a LaTeX paper, a table that compiles alone is a copy for viewing.
    is_latex = bool(documents) and documents[0].suffix == ".tex"
    loose = (
        source
        for source in latex
        if source.path not in reading.files and not source.path.startswith(nested) and is_table_file(source)
        if not is_document(source) or not (is_latex or re.search(r"\\section|\\begin\{abstract", source.uncommented))
    )
    return Package(
        root=root,
        files=tuple(file for file in shipped if not file.startswith(nested)),
        documents=tuple(documents),
        reading=reading,
        scripts=tuple(folder.read(file) for file in files if suffix(file) in LANGUAGES),
        loose_tables=tuple(loose),
        extras=_extras(folder, files, reading),
        overrides=overrides,
    )


def is_table_file(source: Source) -> bool:
    return bool(re.search(r"\\begin\{(tabular|longtable|\w*tblr)|&.*\\\\", source.uncommented))


def nested_packages(main: str, papers: Iterable[Source], files: Iterable[str]) -> tuple[str, ...]:
    """Folders with a paper and scripts of their own, other than that of the file `main`."""
    folders = {posixpath.dirname(each.path) + "/" for each in papers if "\\section" in each.uncommented}
    scripts = [file for file in files if suffix(file) in LANGUAGES]
    return tuple(
        folder
        for folder in folders
        if not main.startswith(folder)
        and any(script.startswith(folder) for script in scripts)
        and not all(script.startswith(folder) for script in scripts)
    )


def _nested_in(folder: Folder, papers: list[Source], documents: Sequence[Source]) -> tuple[str, ...]:
    """Only a package with a LaTeX paper of its own can nest others. Without one, a folder's notes are no paper."""
    if documents and documents[0] in papers:
        return nested_packages(documents[0].path, papers, folder.files)
    return nested_packages("", papers, folder.files) if any("/" not in each.path for each in papers) else ()


def _installed_libraries(root: Path, files: list[str]) -> tuple[str, ...]:
    """The paths of libraries that pip or R installed inside the package. They are run with it, and are not read."""
    paths = []
    for file in files:
        if file.endswith(".dist-info/RECORD"):
            tops = {line.split(",")[0].split("/")[0] for line in read_text(root / file).splitlines()} - {"", ".."}
            names = (top if suffix(top) == ".py" else f"{top}/" for top in tops)
            paths += [posixpath.join(posixpath.dirname(posixpath.dirname(file)), name) for name in names]
        elif file.endswith("/Meta/package.rds"):
            paths.append(file.removesuffix("Meta/package.rds"))
    return tuple(paths)


def _normal(file: str) -> str:
    return posixpath.normpath(file.replace("\\", "/"))


@contextmanager
def _unpacked(path: Path) -> Iterator[Path]:
    """The folder of a zip archive's files, or any other path as it is."""
    if path.suffix.lower() != ".zip" or not path.is_file():
        yield path
        return
    with tempfile.TemporaryDirectory() as scratch:
        unzip(path, Path(scratch))
        top = [entry for entry in Path(scratch).iterdir() if not is_skipped(entry.name)]
        yield top[0] if len(top) == 1 and top[0].is_dir() else Path(scratch)


def _read_manuscript(package: Folder, papers: list[Source], given: Sequence[Path]) -> tuple[list[Source], Reading]:
    """The documents that were given, or else those that the package holds. Includes may come from the package."""
    folders: dict[Path, Folder] = {}
    documents: list[Source] = []

    def find(paths: list[str]) -> Source | None:
        return next(filter(None, (folder.find(paths) for folder in (*folders.values(), package))), None)

    with ExitStack() as stack:
        for path in given:
            if not path.exists():
                raise CredError(f"The manuscript {path} does not exist.")
            place = Path(os.path.normpath(stack.enter_context(_unpacked(path)).absolute()))
            folder, top = _locate(package, folders, place, path)
            files = [file for file in folder.files if PurePosixPath(file).is_relative_to(top)]
            if place.is_file() and place.suffix.lower() not in (*FORMATS, ".md"):
                raise CredError(f"The manuscript {path} cannot be read. {_NOT_READ}")
            chosen = [folder.read(top)] if place.is_file() else choose_documents(folder, files, top)
            if not chosen:
                raise CredError(f"No paper was found in {path}. Name its main file with --manuscript.")
            documents += chosen
        if not given:
            documents = choose_documents(package, package.files)
        elif len(given) == len(documents) == 1 and documents[0].path in package.files:
            documents += appendices(package, package.files, documents[0])
        nested = _nested_in(package, papers, documents)
        if not given:
            documents = [each for each in documents if not each.path.startswith(nested)]
        reading = read_documents(documents, find)
    included = {include.path for include in reading.includes}
    return [each for n, each in enumerate(dict.fromkeys(documents)) if n == 0 or each.path not in included], reading


def _locate(package: Folder, folders: dict[Path, Folder], place: Path, given: Path) -> tuple[Folder, str]:
    """The folder that holds a given manuscript, and its path there. A folder outside is added to `folders`."""
    if is_inside(place, package.root):
        inner = "/".join(place.resolve().relative_to(package.root).parts)
        if any(PurePosixPath(file).is_relative_to(inner) for file in package.files):
            return package, inner
    root = place if place.is_dir() else place.parent
    if root not in folders or place.is_dir():
        taken = [*package.files, *(folder.prefix for folder in folders.values())]
        prefixes = (f"manuscript-{n}/" if n > 1 else "manuscript/" for n in itertools.count(1))
        prefix = next(each for each in prefixes if not any(file.casefold().startswith(each) for file in taken))
        if place.is_dir():
            folders[root] = Folder(root, str(given), list_files(root), prefix)
        else:
            folders[root] = Beside(root, str(given.parent), [], prefix)
    folder = folders[root]
    return folder, folder.prefix.rstrip("/") if place.is_dir() else folder.prefix + place.name


def _extras(folder: Folder, files: list[str], reading: Reading) -> tuple[Source, ...]:
    """A README is taken in one format only."""
    readmes: dict[str, str] = {}
    for file in sorted(files, key=lambda file: (suffix(file) == ".pdf", suffix(file) == ".docx")):
        if _README.fullmatch(posixpath.basename(file)):
            readmes.setdefault(posixpath.splitext(file)[0].casefold(), file)
    others = (file for file in files if suffix(file) in _EXTRAS or _MAKEFILE.fullmatch(posixpath.basename(file)))
    extras = {path: reading.files[path] for path in sorted(reading.styles)}
    for file in (*sorted(readmes.values(), key=lambda file: file.count("/")), *others):
        extras[file] = folder.read_or_explain(file)
    return tuple(extras.values())
