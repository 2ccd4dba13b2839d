"""The folder that an agent works in."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from cred_pipeline.runtime.files import decode, write_file

FILE_TIME = 946_684_800  # 1 January 2000. A file's own time would show which one was edited.
_KEPT_FILE_BYTES, _KEPT_BYTES, _KEPT_FILES = 1_000_000, 5_000_000, 200


def write_workspace(folder: Path, files: Mapping[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in sorted(files):
        write_file(folder / name, files[name])
    for path in (*folder.rglob("*"), folder):
        os.utime(path, (FILE_TIME, FILE_TIME), follow_symlinks=False)


def changed_files(folder: Path, before: Mapping[str, str]) -> dict[str, str]:
    """Text files that are new or changed, shallowest first, up to 1 MB each and 5 MB in all. No link is followed."""
    paths = [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]
    kept: dict[str, str] = {}
    room = _KEPT_BYTES
    for path in sorted(paths, key=lambda path: (len(path.parts), path)):
        with suppress(OSError):
            if path.is_symlink() or not path.is_file() or path.stat().st_size > min(room, _KEPT_FILE_BYTES):
                continue
            name, data = path.relative_to(folder).as_posix(), path.read_bytes()
            if b"\0" not in data and (name not in before or data != before[name].encode()):
                kept[name] = decode(data)
                room -= len(data)
        if len(kept) == _KEPT_FILES:
            break
    return kept
