"""The sentences of a manuscript, in reading order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from cred_pipeline.package.files import Package
from cred_pipeline.package.latex import Span, Stream
from cred_pipeline.package.numbers import has_decimal_commas
from cred_pipeline.package.plain import CITE, FLOATS, TABULARS, Text, after_command, render
from cred_pipeline.package.source import Source
from cred_utils.codebook import Place

Kind = Literal["text", "footnote", "caption", "table note", "figure note"]

_HEADINGS = {"chapter": 0, "section": 1, "subsection": 2, "subsubsection": 3, "paragraph": 4, "subparagraph": 5}
_DISPLAYS = re.compile(r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath)\*?")
_FIGURES = {"figure", "figure*", "sidewaysfigure", "wrapfigure"}
_BREAK = re.compile(r"(?<![.?!])[.?!]+[)”’'\"]*( )(?=[(“\[]?[^\Wa-z]|\[(?:ref|cite)\])")
_ABBREVIATION = re.compile(
    r"(?:\b(?:e\.g|i\.e|vs|cf|al|approx|Figs?|Tabs?|Eqs?|[Cc]ols?|Secs?|Nos?|Dr|Mr|Ms|Mrs|St|Prof|Std|Dep|Art|v)"
    r"|\b(?:Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|\b(?:U\.S|U\.K|s\.e|S\.E|s\.d|Ph\.D))\Z"
)


@dataclass(frozen=True, eq=False)
class Sentence:
    """`section` holds the headings above it, outermost first. Sentences of a paragraph share its number.

    A footnote follows the paragraph that it belongs to and shares its number. `label` is that of the table or
    figure for a caption or note.
    """

    text: Text
    section: tuple[str, ...]
    kind: Kind
    paragraph: int
    label: str = ""

    @property
    def plain(self) -> str:
        return self.text.plain

    @property
    def source(self) -> Source:
        return self.text.source

    @property
    def start(self) -> int:
        return self.text.span()[0]

    @property
    def end(self) -> int:
        return self.text.span()[1]

    @property
    def place(self) -> Place:
        return self.text.place()

    @property
    def refs(self) -> tuple[str, ...]:
        """The labels that it refers to."""
        return tuple(label for _, label in self.text.marks)

    @property
    def cites(self) -> bool:
        return CITE in self.plain


@lru_cache(maxsize=2)
def sentences(package: Package) -> tuple[Sentence, ...]:
    """All prose, captions and notes included. Cells, headings and display equations are left out."""
    found: list[Sentence] = []
    for stream in package.reading.streams:
        starts = (n for n, token in enumerate(stream.tokens) if token[:2] == ("begin", "document"))
        reader = _Reader(stream, found[-1].paragraph + 1 if found else 0)
        reader.walk((next(starts, -1) + 1, len(stream.tokens)), "text")
        commas = has_decimal_commas(" ".join(each.plain for each in reader.out))
        if commas or (commas is None and stream.decimal_commas):
            found += [replace(each, text=replace(each.text, decimal_commas=True)) for each in reader.out]
        else:
            found += reader.out
    return tuple(found)


class _Reader:
    def __init__(self, stream: Stream, paragraph: int) -> None:
        self.stream = stream
        self.headings: dict[int, str] = {}
        self.paragraph = paragraph
        self.out: list[Sentence] = []

    def walk(self, span: Span, kind: Kind, label: str = "") -> None:
        """Read a span run by run. Only body text holds floats and footnotes, which bounds the recursion."""
        stream = self.stream
        index, stop = span
        first = index
        footnotes: list[Span] = []
        while index < stop:
            token = stream.tokens[index]
            after = index + 1
            if token.source is not stream.tokens[first].source:
                self._add((first, index), kind, label)
                first = index
            if token.kind in ("par", "begin", "end") or (token.kind == "macro" and _is_break(token.text)):
                if token.text not in ("cases", "pmatrix", "bmatrix", "array", "math"):
                    self._add((first, index), kind, label)
                    while footnotes:
                        self.walk(footnotes.pop(0), "footnote")
                    first = after = min(self._structure(index, stop, kind, label), stop)
            elif token.kind == "macro":
                after = after_command(stream, index)
                if token.text in ("footnote", "footnotetext") and kind == "text":
                    footnotes.append(stream.arguments(index, "[{")[0][1])
            index = after
        self._add((first, stop), kind, label)
        for footnote in footnotes:
            self.walk(footnote, "footnote")

    def _structure(self, index: int, stop: int, kind: Kind, label: str) -> int:
        """Act on a token that ends a run of text, and return the index at which text resumes."""
        stream = self.stream
        token = stream.tokens[index]
        word = token.text
        end = stream.closer.get(index, stop)
        if token.kind == "begin" and end < stop:
            if word in TABULARS or _DISPLAYS.fullmatch(word):
                return end + 1
            if kind == "text" and (word in FLOATS or word in _FIGURES):
                self.paragraph += 1
                note: Kind = "table note" if word in FLOATS else "figure note"
                self.walk((after_command(stream, index), end), note, self._label((index, end)))
                self.paragraph += 1
                return end + 1
        if token.kind == "macro" and (word in _HEADINGS or word == "caption"):
            (*_, title), after = stream.arguments(index, "*[{")
            if word == "caption":
                self._add(title, "caption", label)
            elif kind == "text":
                self._heading(_HEADINGS[word], render(stream, title).plain)
            return after
        if word in ("appendix", "appendices") and token.kind != "end":
            self.headings = {}
        if kind == "text" and (token.kind == "par" or word in ("par", "abstract")):
            self.paragraph += 1
        return after_command(stream, index) if token.kind in ("begin", "macro") else index + 1

    def _heading(self, level: int, title: str) -> None:
        self.headings = {depth: text for depth, text in self.headings.items() if depth < level} | {level: title}
        self.paragraph += 1

    def _label(self, span: Span) -> str:
        for index in range(*span):
            if self.stream.tokens[index][:2] == ("macro", "label"):
                return self.stream.raw(self.stream.arguments(index, "{")[0][0]).strip()
        return ""

    def _add(self, span: Span, kind: Kind, label: str) -> None:
        if span[0] < span[1] and (text := render(self.stream, span)).plain:
            section = tuple(self.headings.values())
            self.out += [Sentence(each, section, kind, self.paragraph, label) for each in _split(text)]


def _is_break(macro: str) -> bool:
    return macro in _HEADINGS or macro in ("par", "item", "appendix", "caption", "abstract")


def _split(text: Text) -> Iterator[Text]:
    start = 0
    for match in _BREAK.finditer(text.plain):
        if not _ABBREVIATION.search(text.plain, max(0, match.start() - 8), match.start()):
            yield text.cut(start, match.start(1))
            start = match.end()
    yield text.cut(start, len(text.plain))
