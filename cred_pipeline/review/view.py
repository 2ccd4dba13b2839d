"""What a model is sent of a package, and the way back from its quotes to the real files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tree_sitter_language_pack import get_parser

from cred_pipeline.package.earlier import earlier_sources
from cred_pipeline.package.files import Package
from cred_pipeline.package.source import Source
from cred_pipeline.rbd.record import RECORD_FILE
from cred_pipeline.review.masking import Masked, mask
from cred_pipeline.review.task import Task
from cred_utils.codebook import Finding, Place
from cred_utils.matcher import locate

_PRINTS = re.compile(rb"(?:cat|print|message)\(")
_HAS_EFFECT = re.compile(rb"\bfile\s*=|<-")
_BLOCKS = {"program", "braced_expression", "module", "block"}
_STATA_NOISE = re.compile(
    r'(?P<string>"[^"\n]*")|/\*(?s:.*?)\*/|^[ \t]*(?:\*|(?:di|dis|display)[ \t])(?:.*///.*\n)*.*|(?<!\S)//(?!/).*',
    re.MULTILINE,
)


@dataclass(frozen=True, eq=False)
class View:
    """`sent` and `real` are text by path. `offsets` gives each character of a condensed file its real position."""

    sent: dict[str, str]
    real: dict[str, str]
    code: tuple[str, ...]
    masked: tuple[Masked, ...]
    offsets: dict[str, list[int]]

    def real_place(self, place: Place) -> Place:
        """The real text and line of a quote that was located in what was sent. Any other place is left as it is."""
        sent, real = self.sent.get(place.file, ""), self.real.get(place.file, "")
        if sent == real or not (span := locate(place.quote, sent, file=place.file, line=place.line)):
            return place
        offsets: Sequence[int] = self.offsets.get(place.file, range(len(real)))
        return Source(place.file, real).place(offsets[span[0]], offsets[span[1] - 1] + 1)

    def real_finding(self, finding: Finding) -> Finding:
        counterpart = finding.counterpart and self.real_place(finding.counterpart)
        return replace(finding, **vars(self.real_place(finding.place)), counterpart=counterpart)


def view_of(package: Package, record: str, task: Task) -> View:
    """Only a deep review gets the package's extras. The manuscript alone goes without the record, too."""
    extras = package.extras if task.depth == "deep" else ()
    paper = {source.path for source in (*package.manuscript, *package.loose_tables)}
    real = {source.path: source.text for source in (*package.sources.values(), *extras)} | {RECORD_FILE: record}
    if task.send == "manuscript":
        real = {path: text for path, text in real.items() if path in paper}
    sent, masked = mask(real)
    offsets = {}
    if task.send == "condensed":
        for script in package.scripts:
            offsets[script.path] = _condensed(script)
            sent[script.path] = "".join(sent[script.path][offset] for offset in offsets[script.path])
    code = tuple(path for path in real if path not in paper and path != RECORD_FILE)
    return View(sent, real, code, masked, offsets)


def earlier_view(package: Package, record: str) -> View:
    """What version 0.1.0 sent. It is not masked, so it serves only to find a stored reply."""
    real = {path: source.text for path, source in earlier_sources(package).items()} | {RECORD_FILE: record}
    return View(real, real, (), (), {})


def _condensed(script: Source) -> list[int]:
    """The offsets of what is left without comments, blank lines and print calls."""
    text = script.text
    if script.language == "Stata":
        noise = [match.span() for match in _STATA_NOISE.finditer(text) if not match["string"]]
    else:
        data = text.encode()
        tree = get_parser("r" if script.language == "R" else "python").parse(data)
        noise = [(len(data[:start].decode()), len(data[:end].decode())) for start, end in _noise(tree.root_node)]
    dropped = {offset for start, end in noise for offset in range(start, end)}
    kept = [offset for offset in range(len(text)) if offset not in dropped]
    lines = re.finditer(r"(?m)^.*\S.*\n?", "".join(text[offset] for offset in kept))
    return [offset for line in lines for offset in kept[line.start() : line.end()]]


def _noise(root: Any) -> Iterator[tuple[int, int]]:
    """The bytes of comments, and of print calls that stand alone and neither assign nor write to a file."""
    nodes = [root]
    while nodes:
        parent = nodes.pop()
        for node in parent.children:
            stands_alone = parent.type in _BLOCKS and node.type in {"call", "expression_statement"}
            is_print = stands_alone and _PRINTS.match(node.text) and not _HAS_EFFECT.search(node.text)
            if is_print or node.type == "comment":
                yield node.start_byte, node.end_byte
            else:
                nodes.append(node)
