"""The folder of a study that holds what was paid for: replies, the ledger, and offline requests with their answers."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from cred_pipeline.models import offline, stored
from cred_pipeline.models.budget import move_ledger
from cred_pipeline.runtime.files import keep

REPLIES = "replies"
LEDGER = "budget"  # under the replies


def kept_folder(output: Path) -> Path:
    """Create `output/kept`, and move into it what an earlier release left under `output/build`."""
    kept, build = keep(output / "kept", "*"), output / "build"
    link = build / offline.FOLDER
    if (build / REPLIES).is_dir() or (link.is_dir() and not link.is_symlink()):
        with FileLock(kept / "moving.lock"):
            move_ledger(build / REPLIES / LEDGER, kept / REPLIES / LEDGER)
            shutil.rmtree(kept / REPLIES / stored.INDEX, ignore_errors=True)  # it does not cover these replies
            _move(build / REPLIES, kept / REPLIES)
            if not link.is_symlink():
                _move(link, kept / offline.FOLDER)
    # Scripts that answer offline requests look for them under build/.
    with suppress(OSError):  # the link is there already, or the disk has no links
        (kept / offline.FOLDER).mkdir(exist_ok=True)
        build.mkdir(exist_ok=True)
        link.symlink_to(os.path.relpath((kept / offline.FOLDER).resolve(), build.resolve()))
    return kept


def _move(old: Path, new: Path) -> None:
    """Move a folder's files one by one, so that a move that was cut short goes on. None replaces another."""
    if not old.is_dir():
        return
    for path in [path for path in old.rglob("*") if path.is_file()]:
        target = new / path.relative_to(old)
        while target.is_file() and target.read_bytes() != path.read_bytes():
            target = target.with_stem(f"{target.stem}.other")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, target)
    if old.is_symlink():
        old.unlink()
    else:
        shutil.rmtree(old)
