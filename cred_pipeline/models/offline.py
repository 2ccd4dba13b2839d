"""The offline route: requests are exported as folders, answered anywhere, and imported as plain files.

A reply is kept under its request's id, which is a hash of what was asked. So a reply to an earlier version of a
package or a prompt is never found again.
"""

import csv
import hashlib
import io
import json
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from cred_pipeline.models.calls import Reply, Request
from cred_pipeline.models.faults import parse_object
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.models.workspace import write_workspace
from cred_pipeline.runtime.files import keep, read_text, restore, write_file
from cred_pipeline.runtime.store import digest
from cred_utils.errors import CredError

FORMAT = "1"
FOLDER = "offline"  # under a study's kept folder, where `cred import` looks for open requests
INDEX = "index.csv"
_COLUMNS = ("format", "request", "tied_to", "label", "replicate", "reply_sha256")
_TICKET = "request.json"  # present while the last run still wants the reply
_ID = re.compile(r"[0-9a-f]{16}")
_SUFFIXES = {".txt", ".json", ".md"}
_PRIVATE = ("????????????????.txt", INDEX)


def stored_reply(folder: Path, request: Request) -> Reply | None:
    """The imported reply to `request`. Its tokens and cost are unknown."""
    row = _index(folder).get(request.id)
    if row is None:
        return None
    path = folder / f"{request.id}.txt"
    if not path.is_file():
        return None
    text = read_text(path)
    if _fingerprint(text) != row["reply_sha256"]:
        raise CredError(f"{path} was edited after it was imported. Restore it, or delete it to be asked again.")
    return Reply(status="ok", text=text)


def protect(folder: Path, *, hide: bool = False) -> None:
    """Keep a folder of imported replies safe from `git clean`. It stays hidden from git while it has its rule."""
    restore(folder)
    rules = folder / ".gitignore"
    if hide or (rules.is_file() and _PRIVATE[0] in read_text(rules).splitlines()):
        keep(folder, *_PRIVATE)
    else:
        keep(folder)


def requests_folder(export_folder: Path, spec: ModelSpec) -> Path:
    plain = re.sub(r"[^a-z0-9]+", "-", spec.name.lower()).strip("-")
    return export_folder / (plain if plain == spec.name else f"{plain}-{digest(spec.name)[:6]}")


def export(export_folder: Path, spec: ModelSpec, request: Request) -> None:
    folder = requests_folder(export_folder, spec) / request.id
    where = "\n\nThe files are in the folder `workspace`, beside this prompt.\n" if request.files else ""
    write_file(folder / "PROMPT.md", request.as_one_prompt() + where)
    if request.files:
        write_workspace(folder / "workspace", request.files)
    ticket = {"format": FORMAT, "request": request.id, "tied_to": request.tied_to or request.content}
    ticket |= {"label": request.label, "replicate": str(request.replicate)}
    write_file(folder / _TICKET, json.dumps(ticket | {"name": spec.name, "replies": str(spec.replies)}, indent=1))


def withdraw(export_folder: Path, spec: ModelSpec) -> None:
    """Close a model's requests. A run opens again those that it still needs."""
    for ticket in requests_folder(export_folder, spec).glob(f"*/{_TICKET}"):
        ticket.unlink()


def sweep(export_folder: Path, spec: ModelSpec, replies: Path) -> int:
    """Remove closed requests, except any with a file that was never imported, and count the open ones."""
    waiting = 0
    for folder in requests_folder(export_folder, spec).glob("?" * 16 + "/"):
        if (folder / _TICKET).is_file():
            waiting += 1
        elif all(_holds(replies / f"{folder.name}.txt", path) for path in _added_files(folder)):
            shutil.rmtree(folder)
    return waiting


@dataclass
class Imported:
    stored: int = 0
    known: int = 0
    waiting: int = 0
    refused: list[str] = field(default_factory=list)
    passed_over: list[Path] = field(default_factory=list)


def import_replies(source: Path, *, exports: Path, study_folder: Path, specs: Sequence[ModelSpec]) -> Imported:
    """Store each `<id>/reply.txt` or `<id>.txt` under `source`, byte for byte, if it answers a request in `exports`."""
    specs = [spec for spec in specs if spec.replies]
    places = {(spec.name, str(spec.replies)): replies_folder(study_folder, spec) for spec in specs}
    asked: dict[str, dict[Path, dict[str, str]]] = {}
    for path in sorted(exports.rglob(f"{'?' * 16}/{_TICKET}")):
        ticket = parse_object(read_text(path))
        if ticket.get("format") == FORMAT and (place := places.get((ticket["name"], ticket["replies"]))):
            asked.setdefault(path.parent.name, {})[place] = ticket
    result = Imported()
    for path in _added_files(source):
        name = path.absolute().parent.name if path.name.lower().startswith("reply.") else path.stem
        if not _ID.fullmatch(name) or path.suffix.lower() not in _SUFFIXES:
            result.passed_over.append(path)
            continue
        named = [spec for spec in specs if requests_folder(Path(), spec).name in path.absolute().parts] or specs
        folders = list(dict.fromkeys(replies_folder(study_folder, spec) for spec in named))
        if len(wanting := [folder for folder in folders if folder in asked.get(name, {})]) > 1:
            choices = " or ".join(requests_folder(Path(), spec).name for spec in named)
            result.refused.append(f"{path}: several models were asked this. Put it in a folder named {choices}.")
            continue
        earlier = [each / f"{name}.txt" for each in wanting or folders if name in _index(each)]
        if any(_holds(each, path) for each in earlier):
            result.known += 1
        elif other := next(filter(Path.is_file, earlier), None):
            result.refused.append(f"{path}: another reply is stored. To replace it, delete {other} and run again.")
        elif not wanting:
            result.refused.append(f"{path}: stale. No open request has this id, so its package or prompt has changed.")
        elif not read_text(path).strip():
            result.refused.append(f"{path}: the file is empty.")
        else:
            _store(wanting[0], name, path, asked[name][wanting[0]])
            result.stored += 1
    result.waiting = sum(not (place / f"{name}.txt").is_file() for name in asked for place in asked[name])
    return result


def replies_folder(study_folder: Path, spec: ModelSpec) -> Path:
    return study_folder / Path(spec.replies or "").expanduser()


def _added_files(source: Path) -> Iterator[Path]:
    """The files at or under `source`, but for those of the requests themselves and of git."""
    if source.is_file():
        yield source
    elif source.is_dir():
        is_request = _ID.fullmatch(source.absolute().name)
        for path in sorted(source.iterdir()):
            if path.name == "workspace" and is_request:
                yield from sorted(path.glob("reply.txt"))  # saved one folder too deep
            elif path.name not in {".git", ".gitignore", "PROMPT.md", _TICKET}:
                yield from _added_files(path)


def _holds(stored: Path, reply: Path) -> bool:
    return stored.is_file() and read_text(stored) == read_text(reply)


def _store(folder: Path, name: str, reply: Path, ticket: dict[str, str]) -> None:
    rows = {**_index(folder), name: {**ticket, "request": name, "reply_sha256": _fingerprint(read_text(reply))}}
    table = io.StringIO()
    writer = csv.DictWriter(table, _COLUMNS, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows[request] for request in sorted(rows))
    write_file(folder / f"{name}.txt", reply.read_bytes())
    write_file(folder / INDEX, table.getvalue())


def _fingerprint(text: str) -> str:
    """Of the decoded text, so that a checkout with other line ends still counts as unedited."""
    return hashlib.sha256(text.encode()).hexdigest()


def _index(folder: Path) -> dict[str, dict[str, str]]:
    path = folder / INDEX
    if not path.is_file():
        return {}
    stat = path.stat()
    return _read_index(path, (stat.st_ino, stat.st_mtime_ns, stat.st_size))


@lru_cache(maxsize=64)
def _read_index(path: Path, version: tuple[int, ...]) -> dict[str, dict[str, str]]:
    rows = list(csv.DictReader(io.StringIO(read_text(path))))
    if any(row.get("format") != FORMAT or set(row) != set(_COLUMNS) for row in rows):
        raise CredError(f"{path} is not an index of replies in format {FORMAT}. Restore it, or upgrade CRED.")
    return {row["request"]: row for row in rows}
