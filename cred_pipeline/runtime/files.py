"""Reads text as people save it, writes so that a crash leaves nothing half-written, and keeps work safe from git."""

import hashlib
import logging
import os
import re
import shutil
import sys
import tempfile
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bs4.dammit import UnicodeDammit

from cred_utils.errors import CredError

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it warns of lost characters in an empty file

COPIES = ".cred-kept"  # beside a folder that people work in
_OURS = "made-by-cred"
_EMPTY_COMMIT = (
    b"tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904\n"  # the empty tree, which git knows without storing it
    b"author CRED <> 0 +0000\ncommitter CRED <> 0 +0000\n\nHold nothing\n"
)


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
def reserved(path: Path, size: int) -> Iterator[Callable[[str], None]]:
    """Take `size` bytes of the disk now, and yield a function that writes `path` into them, even if it has filled."""
    draft = path.with_suffix(".part")

    def write(text: str) -> None:
        with draft.open("r+b") as stream:
            stream.write(text.encode())
            stream.truncate()
            os.fsync(stream.fileno())
        draft.replace(path)

    try:
        draft.write_bytes(bytes(size))
        yield write
    except OSError as fault:
        raise CredError(f"Cannot write {fault.filename or path}: {fault.strerror}.") from fault
    finally:
        draft.unlink(missing_ok=True)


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
    if missing := [each for each in patterns if each not in rules]:
        write_file(path, "\n".join([*missing, *rules]) + "\n")


def private_folder(path: Path) -> Path:
    """Create a folder that git ignores wherever it lies."""
    write_file(path / ".gitignore", "*\n")
    return path


def keep(folder: Path, *private: str) -> Path:
    """Make `git clean -xfd` harmless to a folder of paid or human work. Call it before reading and after writing.

    Git never gets the files that match a `private` pattern. The pattern "*" creates a folder that is CRED's own.

    Git neither cleans nor adds the files of another repository, so a wholly private folder is made an empty one. That
    stops working once git tracks a file there, so a folder that people work in also has a copy: see `restore`.
    """
    if private == ("*",):
        _shield(private_folder(folder))
        return folder
    if private and folder.is_dir() and os.access(folder, os.W_OK):
        keep_private(folder, *private)
    restore(folder)
    if not os.access(folder, os.W_OK):
        return folder
    if private and all(any(map(path.match, private)) for path in folder.glob("[!.]*")):
        _shield(folder)
    elif (folder / ".git" / _OURS).is_file():
        shutil.rmtree(folder / ".git")
        if (rules := folder.parent / ".gitignore").is_file():
            write_file(rules, read_text(rules).replace(f"{_ignore_rule(folder)}\n", ""))
    return folder


def restore(folder: Path) -> None:
    """Put back the files that `git clean -x` took from `folder`, and bring their copy up to date. Subfolders have none.

    A clean also removes the ignore rule beside the copy, which is how it is told from a deletion by hand.
    """
    home = folder.parent / COPIES / folder.name
    copy = home / "copy"
    if not (_own_files(folder) or copy.is_dir()) or not os.access(folder.parent, os.W_OK):
        return
    was_cleaned = not (home / ".gitignore").is_file()
    missing = [path for path in _own_files(copy) if not (folder / path.name).exists()]
    for path in missing:
        if was_cleaned:
            write_file(folder / path.name, path.read_bytes())
        else:
            write_file(copy / "deleted" / path.name, path.read_bytes())
            path.unlink(missing_ok=True)
    if missing and was_cleaned:
        print(f"Restored files to {folder}, as they were at the last command: {len(missing):,}.", file=sys.stderr)
    private_folder(home)
    _make_repository(copy)
    for path in _own_files(folder):
        write_file(copy / path.name, path.read_bytes())


def _own_files(folder: Path) -> list[Path]:
    """The ignore rules come first, so that no private file is ever restored without them."""
    return [path for path in (folder / ".gitignore", *sorted(folder.glob("[!.]*"))) if path.is_file()]


def _ignore_rule(folder: Path) -> str:
    return "/" + re.sub(r"([]\[*?\\])", r"\\\1", folder.name) + "/"


def _shield(folder: Path) -> None:
    _make_repository(folder)
    if (folder / ".git" / _OURS).is_file() and os.access(folder.parent, os.W_OK):
        keep_private(folder.parent, _ignore_rule(folder))


def _make_repository(folder: Path) -> None:
    """Make `folder` a git repository of one empty commit, unless it is a repository already. This needs no git.

    Where no rule ignores the folder, `git add -A` records that commit's name and no file. With no commit it would fail.
    """
    git = folder / ".git"
    if git.is_file() or (git / "HEAD").is_file():
        return
    commit = b"commit %d\0%b" % (len(_EMPTY_COMMIT), _EMPTY_COMMIT)
    name = hashlib.sha1(commit).hexdigest()
    write_file(git / _OURS, "This empty repository makes `git clean` and `git add` leave the folder alone.\n")
    write_file(git / "objects" / name[:2] / name[2:], zlib.compress(commit))
    write_file(git / "refs" / "heads" / "main", f"{name}\n")
    # Its work tree is an empty folder, so that a git command typed inside `folder` touches nothing either.
    write_file(git / "config", "[core]\nrepositoryformatversion = 0\nworktree = nothing\n")
    private_folder(git / "nothing")
    write_file(git / "HEAD", "ref: refs/heads/main\n")
