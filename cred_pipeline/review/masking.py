"""Hides secrets, and data inside error messages, behind as many asterisks, so that every position still holds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from cred_pipeline.package.secrets import find_secrets
from cred_pipeline.rbd.record import RECORD_FILE

SECRET, DATA = "a key or password", "possible data in an error message"

_DISTINCTIVE = 8  # characters, from which a secret's value is hidden wherever else it stands
_ROW_NUMBERS = 3  # a line with this many numbers is a row, even if the paper happens to hold each of them
_TOKEN = re.compile(r"\d+(?:[.:/-]\d+)*(?!\w)|\w+")
_POSITION = re.compile(r"(?:\bline|Errno|\bstatus|\br\(|\.[A-Za-z]+:) ?\d+(?::\d+)?")
# A script's or a log's own message, and the lines of the record that may repeat one. CRED's words end at a colon.
_MESSAGES = re.compile(r"(?m)(?:: failed\n(?=    )|: blocked\n    .*?: |^Note: .*? error: )(.*\n(?:    .*\n)*)")
_REPEATS = re.compile(r"(?m)(?:^Cause: |: not_checked, since .*?: )(.*)")
_INTERPRETERS_WORDS = frozenset(Path(__file__).with_name("error_words.txt").read_text(encoding="utf-8").split())


@dataclass(frozen=True)
class Masked:
    file: str
    line: int
    what: str


def mask(files: Mapping[str, str]) -> tuple[dict[str, str], tuple[Masked, ...]]:
    """The files as they may be sent, and the lines on which something was hidden."""
    secrets = {path: [(each.start, each.end) for each in find_secrets(text)] for path, text in files.items()}
    values = {files[path][start:end] for path in files for start, end in secrets[path]}
    repeated = [re.escape(value) for value in values if len(value) >= _DISTINCTIVE and not value.isalpha()]
    sent, masked = dict(files), []
    for path, text in files.items():
        repeats = [match.span() for value in repeated for match in re.finditer(value, text)]
        spans = dict.fromkeys(secrets[path] + repeats, SECRET)
        if path == RECORD_FILE:
            spans = dict.fromkeys(_data_in_errors(files), DATA) | spans
        for (start, end), what in sorted(spans.items()):
            sent[path] = sent[path][:start] + re.sub(r"[^\n]", "*", text[start:end]) + sent[path][end:]
            masked.append(Masked(path, text.count("\n", 0, start) + 1, what))
    return sent, tuple(dict.fromkeys(masked))


def _data_in_errors(files: Mapping[str, str]) -> list[tuple[int, int]]:
    """The words of error messages that neither the other files nor the interpreters use, and the numbers beside them.

    Data cannot be told by their look, so only what is known to be harmless stays.
    """
    record = files[RECORD_FILE]
    messages = list(_MESSAGES.finditer(record))
    if not messages:
        return []
    others = " ".join(f"{path} {text}" for path, text in files.items() if path != RECORD_FILE)
    known = _INTERPRETERS_WORDS | set(_TOKEN.findall(others.lower()))
    hidden: set[str] = set()
    for line in (line for message in messages for line in message[1].splitlines()):
        tokens = _TOKEN.findall(_POSITION.sub("", line))
        unknown = [each for each in tokens if each.lower() not in known and not re.fullmatch(r"[A-Z]\w+Error", each)]
        numbers = [each for each in tokens if each[0].isdigit()]
        if unknown or len(numbers) >= _ROW_NUMBERS:
            hidden.update(unknown, numbers)
    blocks = [block.span(1) for block in (*messages, *_REPEATS.finditer(record))]
    return [token.span() for block in blocks for token in _TOKEN.finditer(record, *block) if token[0] in hidden]
