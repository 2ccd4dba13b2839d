"""The table, panel and column that a sentence names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cred_pipeline.package.prose import Sentence
from cred_pipeline.package.tables import Cell, Table

_LISTED = r"\)?(?: ?(?:,|and|to|through|or|[-–&]) ?\(?(?:[0-9]{1,2}|[A-H])\b(?!\.[0-9]))"
_COLUMN = re.compile(rf"\b(?i:col(?:umn|\.))(?P<plural>s)? ?\(?(?P<name>[0-9]{{1,2}})\b(?P<list>{_LISTED})?")
_PANEL = re.compile(rf"\b(?i:panel)(?P<plural>s)? \(?(?P<name>[A-H])\b(?P<list>{_LISTED})?")
_TYPED_NUMBER = re.compile(r"\b(?:Table|Figure) [A-Z]?\.?[0-9]")


@dataclass(frozen=True)
class Reference:
    """`tables` are those that the sentence cites, or else those that the text cited last."""

    tables: tuple[Table, ...] = ()
    panel: str | None = None
    column: str | None = None

    def __str__(self) -> str:
        parts = [f"panel {self.panel}" if self.panel else "", f"column ({self.column})" if self.column else ""]
        return ", ".join(filter(None, parts))

    def excludes(self, cell: Cell) -> bool:
        """Whether the table puts the cell in another panel or column than the one named."""
        panel = _only(_PANEL, cell.panel)
        numbers = [match[1] for heading in cell.headers if (match := re.match(r"\(([0-9]{1,2})\)", heading))]
        is_other_panel = self.panel is not None and panel is not None and panel != self.panel
        is_other_column = self.column is not None and len(numbers) == 1 and numbers[0] != self.column
        return is_other_panel or is_other_column


def read_references(prose: Sequence[Sentence], tables: Sequence[Table]) -> Iterator[Reference]:
    """One for each sentence.

    A citation holds to the end of its section, and a paper's only table needs none. A sentence that cites other work,
    or refers to something else, does not inherit one. A column that is named alone lies in the panel that the
    sentence before it named, if they share a paragraph.
    """
    cited: tuple[Table, ...] = ()
    previous: Sentence | None = None
    for sentence in prose:
        if previous is None or previous.section != sentence.section:
            cited = tuple(tables) if len(tables) == 1 else ()
        panel, column = _only(_PANEL, sentence.plain), _only(_COLUMN, sentence.plain)
        if own := tuple(table for table in tables if table.label in sentence.refs):
            cited = own
            yield Reference(cited, panel, column)
        elif sentence.refs or sentence.cites or _TYPED_NUMBER.search(sentence.plain):
            yield Reference()
        elif column and not _PANEL.search(sentence.plain) and previous and previous.paragraph == sentence.paragraph:
            yield Reference(cited, _only(_PANEL, previous.plain), column)
        else:
            yield Reference(cited, panel, column)
        previous = sentence


def _only(pattern: re.Pattern[str], text: str) -> str | None:
    """The panel or column that the text names, if it names exactly one."""
    matches = list(pattern.finditer(text))
    names = {match["name"] for match in matches}
    if len(names) != 1 or any(match["plural"] or match["list"] for match in matches):
        return None
    return names.pop()
