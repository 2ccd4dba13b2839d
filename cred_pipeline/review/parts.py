"""Divides a package that exceeds a model's window."""

import re
from dataclasses import dataclass

from cred_pipeline.review.view import View

MAX_PARTS = 24


@dataclass(frozen=True)
class Part:
    """The files of one request. `note` tells the model what it lacks, and is empty for a whole package."""

    files: dict[str, str]
    note: str = ""
    has_whole_paper: bool = True


def divide(view: View, room: int | None) -> list[Part]:
    """Parts of about `room` characters at most, or none if that would take too many.

    Each holds the whole paper and some of the code. A paper that is itself too long is divided too, and each of its
    pieces meets each piece of the code.
    """
    if room is None or sum(map(len, view.sent.values())) <= room:
        return [Part(view.sent)]
    if room < 1000:
        return []
    paper = {path: text for path, text in view.sent.items() if path not in view.code}
    papers = _groups(paper, room * 3 // 4 if view.code else room)
    longest = max(sum(map(len, each.values())) for each in papers)
    codes = _groups({path: view.sent[path] for path in view.code}, room - longest)
    if len(papers) * len(codes) > MAX_PARTS:
        return []
    parts = []
    for piece in papers:
        for index, code in enumerate(codes):
            files = piece | code
            lacking = ", ".join(path for path, text in view.sent.items() if files.get(path) != text)
            note = (
                "# You have a part of the package\n\nIt is too long for one request. These files exist, but are left "
                f"out or cut short here: {lacking}. Never conclude that something is absent from them."
            )
            if index > 0:
                note += " The text has been compared with the tables elsewhere. Attend only to what involves this code."
            parts.append(Part(files, f"{note}\n\n", has_whole_paper=len(papers) == 1))
    return parts


def _groups(files: dict[str, str], room: int) -> list[dict[str, str]]:
    """The files in order. One that is too long is cut at line ends, and blank lines keep its line numbers."""
    groups: list[dict[str, str]] = [{}]
    for path, text in files.items():
        for piece in re.finditer(rf"(?s)\A\Z|.{{1,{room}}}\Z|.{{1,{room - 1}}}\n|.{{{room}}}", text):
            if path in groups[-1] or sum(map(len, groups[-1].values())) + len(piece[0]) > room:
                groups.append({})
            groups[-1][path] = "\n" * text.count("\n", 0, piece.start()) + piece[0]
    return groups
