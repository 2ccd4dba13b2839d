"""Gives every format of manuscript the tokens of LaTeX, so that one reader finds the prose and tables of all."""

import re
from collections.abc import Iterator

from cred_pipeline.package.extract import UNREAD_LINE
from cred_pipeline.package.latex import Span, Token, latex_tokens
from cred_pipeline.package.literate import chunks
from cred_pipeline.package.source import Source, blank

_MARKDOWN = {".qmd", ".rmd", ".md"}
_HEADINGS = ["section", "subsection", "subsubsection", "paragraph", "subparagraph", "subparagraph"]
_WORDS = re.compile(r"\S+(?: \S+)*|\s+")
_CAPTION = re.compile(
    r"(?:(?:Appendix |Online |Supplementary )*(?:Table|TABLE) [A-Z]{0,2}[-.]?[0-9IVX]+(?:\.[0-9]+)?[a-z]?"
    r"(?: ?[.:—–-] ?| (?=[A-Z])|$)|(?:Table)?: )"
)
_NOTE = re.compile(r"(?i)(?:notes?|sources?)\b|\\?\*|(?:robust |clustered )?standard errors")
_HIDDEN_CHUNK = re.compile(r"(?i)include ?[=:] ?f|results ?[=:] ?['\"]?hide|output: ?false|fig[.-]cap|\bfig-|fig=T")
_UNPRINTED = re.compile(
    r"\A\s*---[ \t]*\n.*?\n(?:---|\.\.\.)[ \t]*$|<!--.*?(?:-->|\Z)|^:::[^\n]*"
    r"|(?<!\\)\{[.=][^{}\n]*\}|(?<=\])\([^()\s]*\)|</?\w+ ?/?>",
    re.DOTALL | re.MULTILINE,
)
_ABSTRACT = re.compile(r"^abstract: *[|>\"']?-?(?P<text>.*(?:\n[ \t]+.*|\n(?=\n[ \t]))*)", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<![\w*\\)\]^])(\*{1,3}|_{1,3})(?![\s*,]|p ?[<\\])([^*\n|]{0,500}[^\s*\\|])\1(?![\w*])")
_INLINE = re.compile(
    r"(?P<Sexpr>`(?:r|\{\w+\}) [^`]*`|\{\{< *(?:var|meta|embed) .*?>\}\})"
    r"|\{\{< *include +(?P<input>.*?) *>\}\}"
    r"|\\@ref\((?P<autoref>[^()\s]+)\)|@(?P<ref>(?:tbl|fig|sec|eq)-[\w-]*\w)"
    r"|(?P<cite>\[-?@[^\]]*\]|(?<!\w)@\w+)"
    r"|\{#(?P<label>[\w:-]+)[^{}\n]*\}"
    r"|\\(?P<escaped>[*<>|])"
)


def source_tokens(source: Source) -> Iterator[Token]:
    if source.suffix == ".pdf" or UNREAD_LINE.match(source.text):
        return _pdf_tokens(source)
    if source.suffix == ".docx" or source.suffix in _MARKDOWN:
        return _Blocks(source).tokens()
    if source.suffix in (".rnw", ".snw"):
        text, marks = _without_chunks(source)
        tokens = [*marks, *latex_tokens(source, Source(source.path, text).uncommented)]
        return iter(sorted(tokens, key=lambda token: token.start))
    return latex_tokens(source, source.uncommented)


def _command(place: Token, name: str, argument: list[Token]) -> list[Token]:
    return [place.placed("macro", name), place.placed("{", "{"), *argument, place.placed("}", "}")]


def _plain_tokens(source: Source, start: int, end: int) -> Iterator[Token]:
    for match in _WORDS.finditer(source.text, start, end):
        kind, text = ("space", " ") if match[0].isspace() else ("text", match[0])
        yield Token(kind, text, source, *match.span())


def _pdf_tokens(source: Source) -> Iterator[Token]:
    """A PDF's text does not mark paragraphs. Only pages, captions and notes begin one."""
    for line in re.finditer(r".+\n?", source.text):
        place = Token("par", " ", source, *line.span())
        if unread := UNREAD_LINE.match(line[0]):
            yield place.placed("unread", unread[1])
            continue
        if re.search(r"\ufffd[0-9]*\.[0-9]", line[0]):
            yield place.placed("unread", "a sign before a number cannot be read")
        if line[0].startswith(("\f", "Note")) or _CAPTION.match(line[0]):
            yield place
        yield from _plain_tokens(source, *line.span())


def _without_chunks(source: Source) -> tuple[str, list[Token]]:
    """A literate file's text with its chunks blanked, and tokens for what they print."""
    letters, marks = list(source.text), []
    for chunk in chunks(source):
        start, end = chunk.span
        place = Token("unread", "a chunk of code prints its results only when it is rendered", source, start, end)
        if not chunk.options.strip().startswith(("{=latex}", "{=tex}")):
            letters[start:end] = blank(source.text[start:end])
        if child := re.search(r"child ?[=:] ?(?:c\()?['\"]?([^'\",}\s]+)", chunk.options):
            marks += _command(place, "input", [place.placed("text", child[1])])
        elif chunk.engine and not _HIDDEN_CHUNK.search(chunk.options):
            marks.append(place)
    return "".join(letters), marks


class _Blocks:
    """Reads Markdown, and a Word file's text, in which headings and tables are marked as in Markdown."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.is_word = source.suffix == ".docx"
        self.text, self.marks = (source.text, []) if self.is_word else _without_chunks(source)
        if not self.is_word:
            self.text = _UNPRINTED.sub(self._keep_abstract, self.text)
            self.text = _EMPHASIS.sub(lambda match: blank(match[1]) + match[2] + blank(match[1]), self.text)
            self.text = re.sub(
                r"(?m)^```.*|(?<=[0-9)*])\^(?=\\?\*)|(?<=\*)\^", lambda match: blank(match[0]), self.text
            )

    @staticmethod
    def _keep_abstract(unprinted: re.Match[str]) -> str:
        text = blank(unprinted[0])
        if abstract := _ABSTRACT.search(unprinted[0]):
            return text[: abstract.start("text")] + abstract["text"] + text[abstract.end("text") :]
        return text

    def tokens(self) -> Iterator[Token]:
        # A block is a heading, the rows of a table, or a paragraph.
        pattern = (
            r"(?m)^#{1,6} .*|(?:^ *\S.*\|.*\n(?= *\|? *:?--.*\|)(?:.*\|.*\n?)+|(?:^ *\|.*\n?)+)|\S.*(?:\n *[^\s|].*)*"
        )
        blocks = [match.span() for match in re.finditer(pattern, self.text)]
        tables = {index: self._parts(blocks, index) for index, span in enumerate(blocks) if self._is_table(span)}
        taken = {part for captions, notes in tables.values() for part in (*captions, *notes)}
        marks = self.marks[::-1]
        for index, (start, end) in enumerate(blocks):
            place = Token("par", " ", self.source, start, end)
            text = self.text[start:end]
            while marks and marks[-1].start < start:
                yield marks.pop()
            if index in tables:
                yield from self._table(place, *([blocks[n] for n in part] for part in tables[index]))
            elif heading := re.match("(#{1,6}) ", text):
                yield from _command(place, _HEADINGS[len(heading[1]) - 1], self._inline(start + heading.end(), end))
            elif index not in taken:
                if _CAPTION.match(text) and (self.is_word or text[0] == "T"):
                    yield place.placed("unread", "a table's caption stands by no table that can be read")
                elif (
                    re.search(r"(?m)^\+[-=:]{3}|^ *-{3,} +-{3}|<t(?:able|d) ", text)
                    or "<td>" in self.source.text[start:end]
                ):
                    yield place.placed("unread", "a Markdown table is not a pipe table")
                yield from self._inline(start, end)
            yield place
        yield from reversed(marks)

    def _is_table(self, span: Span) -> bool:
        return bool(re.match(r" *\||.*\n *\|? *:?--.*\|", self.text[slice(*span)]))

    def _parts(self, blocks: list[Span], table: int) -> tuple[list[int], list[int]]:
        """The blocks that are a table's caption, which may run to three paragraphs, and those that are its notes."""
        captions: list[int] = []
        for index in range(table - 1, max(table - 4, -1), -1):
            text = self.text[slice(*blocks[index])]
            if self._is_table(blocks[index]) or (text.startswith(":") and index and self._is_table(blocks[index - 1])):
                break
            if _CAPTION.match(text.lstrip("# ")):
                captions = list(range(index, table))
                break
        after = table + 1
        if not captions and after < len(blocks) and _CAPTION.match(self.text[slice(*blocks[after])]):
            captions, after = [after], after + 1
        notes = []
        while after < len(blocks) and _NOTE.match(self.text[slice(*blocks[after])]):
            notes.append(after)
            after += 1
        return captions, notes

    def _table(self, place: Token, captions: list[Span], notes: list[Span]) -> Iterator[Token]:
        yield place.placed("begin", "table")
        if captions:
            start, end = captions[0][0], captions[-1][1]
            title = _CAPTION.search(self.text[start : captions[0][1]])
            yield from _command(place, "caption", self._inline(start + title.end() if title else start, end))
        yield from [place.placed("begin", "tabular"), place.placed("{", "{"), place.placed("}", "}")]
        for row in re.compile(r"(?m)^ *\|?(.*\S)").finditer(self.text, place.start, place.end):
            if re.fullmatch(r"[ |:]*--[- |:]*", row[0]):
                yield place.placed("macro", "midrule")
                continue
            for cell in re.compile(r"((?:\\\||[^|])*)(\|+|$)").finditer(self.text, *row.span(1)):
                width = len(cell[2]) if self.is_word else 1  # in Word's text, a merged cell ends with several bars
                yield from _command(place, "multicolumn", [place.placed("text", str(width))])
                yield from [place.placed("{", "{"), place.placed("}", "}"), *self._inline(*cell.span(1))]
                yield from (place.placed("&", "&") for _ in range(1 if self.is_word else len(cell[2])))
            yield place.placed("macro", "tabularnewline")
        yield place.placed("end", "tabular")
        for note in notes:
            yield from [*self._inline(*note), place]
        yield place.placed("end", "table")

    def _inline(self, start: int, end: int) -> list[Token]:
        if self.is_word:
            return list(_plain_tokens(self.source, start, end))
        tokens: list[Token] = []
        for match in _INLINE.finditer(self.text, start, end):
            tokens += latex_tokens(self.source, self.text, start, match.start())
            name, start = match.lastgroup or "", match.end()
            word = Token("text", match[name], self.source, *match.span())
            tokens += [word] if name == "escaped" else _command(word, name, [word])
        return [*tokens, *latex_tokens(self.source, self.text, start, end)]
