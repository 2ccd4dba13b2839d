"""Finished work, kept under a hash of everything that it depends on."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from cred_pipeline.runtime.files import reserved, write_file
from cred_utils.errors import CredError

FORMAT = 1


def digest(*parts: object) -> str:
    """A stable hash of JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def source_digest(*paths: Path) -> str:
    """A hash of the Python files at or under `paths`, so that stored results lapse when their code changes."""
    files = [file for path in paths for file in ([path] if path.is_file() else sorted(path.rglob("*.py")))]
    return digest([file.read_text(encoding="utf-8") for file in files])


@dataclass(frozen=True)
class Store:
    """One JSON file for each result. Several processes may share a store."""

    folder: Path

    def path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json"

    def get(self, key: str) -> Any | None:
        path = self.path(key)
        try:
            stored = json.loads(path.read_bytes())
            version, value = stored["format"], stored["value"]
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError) as fault:
            raise CredError(f"{path} is damaged. Restore it, or delete it to have that work done again.") from fault
        if version != FORMAT:
            raise CredError(f"{path} has format {version}, and this release reads format {FORMAT}. Upgrade CRED.")
        return value

    def put(self, key: str, value: Any) -> None:
        write_file(self.path(key), json.dumps({"format": FORMAT, "value": value}))

    @contextmanager
    def room_for(self, key: str, size: int) -> Iterator[Callable[[Any], None]]:
        """Yield a `put` for `key` that a full disk does not stop, if the value fits `size` bytes. Hold the lock."""
        with reserved(self.path(key), size) as write:
            yield lambda value: write(json.dumps({"format": FORMAT, "value": value}))

    def lock(self, key: str) -> FileLock:
        """Hold this while doing the work for `key`, so that two runs at once do it only once."""
        return FileLock(self.path(key).with_suffix(".lock"))

    def get_or_make(self, key: str, make: Callable[[], Any]) -> Any:
        if (value := self.get(key)) is None:
            with self.lock(key):
                if (value := self.get(key)) is None:
                    self.put(key, value := make())
        return value
