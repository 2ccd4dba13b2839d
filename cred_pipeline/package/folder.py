"""The files of one folder, and their texts. Hidden files and links that lead outside are never read."""

import os
import posixpath
from collections.abc import Iterable
from pathlib import Path

from cred_pipeline.package.extract import MAX_DOCUMENT_BYTES, MAX_FILES, UNREAD, pdf_text, word_text
from cred_pipeline.package.literate import notebook_text
from cred_pipeline.package.source import Source
from cred_pipeline.runtime.files import is_inside, read_text
from cred_utils.errors import CredError

MAX_TEXT_BYTES = 30_000_000

_NOT_THE_AUTHORS = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "renv", "packrat"}


class Folder:
    """`files` are relative to `root`. The path of each Source has `prefix` before it, and messages say `name`."""

    def __init__(self, root: Path, name: str, files: Iterable[str], prefix: str = "") -> None:
        self.root, self.name, self.prefix = root, name, prefix
        self.files = tuple(prefix + file for file in files)
        self._folded = {file.casefold(): file for file in self.files}
        self._exact = set(self.files)
        self._sources: dict[str, Source] = {}
        self._room = MAX_TEXT_BYTES

    def find(self, paths: list[str]) -> Source | None:
        """The first of these files that exists, or else the first that does in another letter case."""
        hits = [path for path in paths if path in self._exact]
        hits += [self._folded[path.casefold()] for path in paths if path.casefold() in self._folded]
        return self.read(hits[0]) if hits else None

    def read(self, file: str) -> Source:
        if file not in self._sources:
            try:
                self._sources[file] = Source(file, self._text(file))
            except OSError as fault:
                raise CredError(f"Cannot read {file} in {self.name}: {fault.strerror}.") from fault
        return self._sources[file]

    def read_or_explain(self, file: str) -> Source:
        """A file that is no reason to refuse the package. If it cannot be read, its text says why."""
        try:
            return self.read(file)
        except CredError as fault:
            reason = str(fault).replace(f"{self.name}/", "").replace(self.name, "the package")
            return Source(file, UNREAD.format(reason.rstrip(".")) + "\n")

    def _text(self, file: str) -> str:
        inner = file.removeprefix(self.prefix)
        path, name = self.root / inner, f"{self.name}/{inner}"
        if suffix(file) in (".pdf", ".docx"):
            return pdf_text(path, name) if suffix(file) == ".pdf" else word_text(path, name)
        size = path.stat().st_size
        if suffix(file) == ".ipynb" and size <= MAX_DOCUMENT_BYTES:
            return notebook_text(name, path.read_bytes())
        if size > self._room:
            raise CredError(f"{self.name} holds more than {MAX_TEXT_BYTES // 10**6} MB of LaTeX and code.")
        self._room -= size
        return read_text(path)


class Beside(Folder):
    """The folder of a manuscript that was named alone. It may hold anything, so only the paper's parts are read."""

    def find(self, paths: list[str]) -> Source | None:
        for path in paths:
            inner = path.removeprefix(self.prefix)
            is_part = path.startswith(self.prefix) and suffix(path) in (".tex", ".sty", ".cls", ".qmd", ".rmd", ".rnw")
            if is_part and os.path.isfile(self.root / inner) and _is_visible(self.root / inner, self.root):  # noqa: PTH113
                return self.read(path)
        return None


def suffix(file: str) -> str:
    return posixpath.splitext(file)[1].lower()


def list_files(root: Path) -> list[str]:
    """Regular files under `root`, sorted, without hidden ones and without links that lead outside."""
    files = []
    for parent, folders, names in os.walk(root):
        folders[:] = [folder for folder in folders if not is_skipped(folder)]
        for path in (Path(parent, name) for name in names if not is_skipped(name)):
            if path.is_file() and (not path.is_symlink() or _is_visible(path, root)):
                files.append(path.relative_to(root).as_posix())
        if len(files) > MAX_FILES:
            raise CredError(f"{root} holds more than {MAX_FILES:,} files. Name the folder of one package.")
    return sorted(files)


def is_skipped(name: str) -> bool:
    """Whether a file or folder is hidden, or was made by a tool. Word's lock files begin with ~$."""
    return name.startswith((".", "~$")) or name in _NOT_THE_AUTHORS


def _is_visible(path: Path, root: Path) -> bool:
    return is_inside(path, root) and not any(map(is_skipped, path.resolve().relative_to(root.resolve()).parts))
