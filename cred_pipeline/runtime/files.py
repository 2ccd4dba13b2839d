"""Reading text as people save it, and writing so that a crash leaves nothing half-written."""

import logging
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bs4.dammit import UnicodeDammit

from cred_utils.errors import CredError

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of lost characters in an empty file


def decode(data: bytes) -> str:
    """Text with Unix line ends, from UTF-8, UTF-16 with a byte-order mark, or Windows-1252."""
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as fault:
        raise CredError(f"Cannot read {path}: {fault.strerror}.") from fault


def write_file(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step. A file that already holds `content` is left alone."""
    data = content.encode() if isinstance(content, str) else content
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        if path.is_file() and path.read_bytes() == data:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    except OSError as fault:
        if draft.exists():
            draft.unlink()
        raise CredError(f"Cannot write {path}: {fault.strerror}.") from fault


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A draft whose contents move to `path` once they are whole. `path` must hold nothing but hidden files."""
    if path.exists() and (not path.is_dir() or any(path.glob("[!.]*"))):
        raise CredError(f"{path} exists and is not an empty folder. Choose a new one.")
    path.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path, prefix=".part") as draft:
        yield Path(draft)
        for entry in Path(draft).iterdir():
            entry.rename(path / entry.name)


def is_inside(path: Path, folder: Path) -> bool:
    """Whether `path`, with every link followed, lies in `folder`."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def keep_private(folder: Path, *patterns: str) -> None:
    """Have git ignore these files of a folder that may hold others. Rules that are already there are kept."""
    path = folder / ".gitignore"
    rules = read_text(path).splitlines() if path.is_file() else []
    write_file(path, "\n".join([*(each for each in patterns if each not in rules), *rules]) + "\n")


def private_folder(path: Path) -> Path:
    """Create a folder that git ignores wherever it lies."""
    write_file(path / ".gitignore", "*\n")
    return path
