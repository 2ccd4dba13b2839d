"""LaTeX as one flat run of tokens with paired delimiters.

pylatexenc supplies the symbols (see plain.py) but not the tree: its parser recurses on every open group and
takes exponential time on unclosed optional arguments, and one stray `$` swallows the rest of a file.
"""

import re
import sys
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from cred_pipeline.package.numbers import has_decimal_commas
from cred_pipeline.package.source import Source

Span = tuple[int, int]

_LETTER = r"(?:[^\\{}\[\]&$~#\s`'-]|-(?!-)|'(?!')|`(?!`))"
_TOKEN = re.compile(
    rf"""(?P<text>{_LETTER}+(?:[ ]{_LETTER}+)*)
    |(?P<space>\s+|~)
    |\\begin\s?\{{(?P<verbatim>verbatim|lstlisting|minted|tikzpicture|thebibliography)\}}.*?(?:\\end\{{(?P=verbatim)\}}|\Z)
    |\\(?P<expl>ExplSyntaxOn).*?(?:\\ExplSyntaxOff|\Z)
    |\\(?P<kern>kern|hskip|vskip|hbox[ ]to)[ ]?-?[0-9.]+[ ]?(?:pt|em|ex|mm|cm|in)
    |\\begin\s?\{{(?P<begin>[\w*@-]+)\}}|\\end\s?\{{(?P<end>[\w*@-]+)\}}
    |\\(?P<macro>[A-Za-z@]+|.)
    |(?P<ligature>---?|``|'')
    |(?P<parameter>\#[1-9])
    |(?P<mark>.)""",
    re.VERBOSE | re.DOTALL,
)
_LIGATURES = {"--": "–", "---": "—", "``": "“", "''": "”"}
_DELIMITERS = {"[": ("begin", "displaymath"), "]": ("end", "displaymath"), "(": ("$", ""), ")": ("$", "")}
_FORMS = {"macro": "\\{}", "begin": "\\begin{{{}}}", "end": "\\end{{{}}}"}
_ROW_OF_NUMBERS = re.compile(r"[0-9]\.[0-9]+[ \t]+-?[0-9]*\.[0-9]")


class Token(NamedTuple):
    """`kind` is text, space, par, macro, begin, end, parameter or one of the marks { } [ ] & $.

    A token of kind unread stands for something that is printed but cannot be read, and its text says what.
    `depth` counts the macros that were expanded to give the token.
    """

    kind: str
    text: str
    source: Source
    start: int
    end: int
    depth: int = 0

    def placed(self, kind: str, text: str) -> "Token":
        """Another token at the same place."""
        return Token(kind, text, self.source, self.start, self.end, self.depth)


class Stream:
    """Tokens, and for each brace, bracket or environment that is closed the index of its closing token."""

    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = tokens
        self.closer: dict[int, int] = {}
        braces: list[int] = []
        brackets: list[list[int]] = [[]]
        environments: dict[str, list[int]] = {}
        for index, token in enumerate(tokens):
            kind = token.kind
            if kind == "{":
                braces.append(index)
                brackets.append([])
            elif kind == "}" and braces:
                self.closer[braces.pop()] = index
                brackets.pop()
            elif kind == "[":
                brackets[-1].append(index)
            elif kind in ("]", "par"):
                self.closer.update(dict.fromkeys(brackets[-1] if kind == "]" else (), index))
                brackets[-1].clear()
            elif kind == "begin":
                environments.setdefault(token.text, []).append(index)
            elif kind == "end" and environments.get(token.text):
                self.closer[environments[token.text].pop()] = index

    def arguments(self, index: int, shape: str) -> tuple[list[Span], int]:
        """The arguments of the command at `index`, and the index after them.

        `shape` has a character for each: { or [ by its delimiter, * for a star, ( for booktabs' trim.
        An argument that is absent or never closed is an empty span.
        """
        spans = []
        index += 1
        for opener in shape:
            at = index
            while at < len(self.tokens) and self.tokens[at].kind == "space":
                at += 1
            span = (index, index)
            if at < len(self.tokens):
                token = self.tokens[at]
                if token.kind == opener and at in self.closer:
                    span, index = (at + 1, self.closer[at]), self.closer[at] + 1
                elif token[:2] == ("text", "*") and opener == "*":
                    span, index = (at, at + 1), at + 1
                elif opener == "(" and re.fullmatch(r"\([lr]*\)?", token.text):
                    rest = enumerate(self.tokens[at : at + 12], at + 1)  # as long as (l{3pt}r{3pt})
                    index = next((after for after, each in rest if each.text.endswith(")")), index)
            spans.append(span)
        return spans, index

    def raw(self, span: Span) -> str:
        """The LaTeX of a span, after expansion."""
        return raw(self.tokens[slice(*span)])

    @cached_property
    def decimal_commas(self) -> bool:
        """Whether most of its decimals are written with a comma."""
        return bool(has_decimal_commas(raw([token for token in self.tokens if token.kind not in ("{", "}")])))


def raw(tokens: list[Token]) -> str:
    return "".join(_FORMS[token.kind].format(token.text) if token.kind in _FORMS else token.text for token in tokens)


def latex_tokens(source: Source, text: str, first: int = 0, stop: int = sys.maxsize) -> Iterator[Token]:
    """The tokens of `text[first:stop]`, where `text` is that of `source` with all that is unprinted blanked."""
    in_display = False
    skip = 0
    for match in _TOKEN.finditer(text, first, stop):
        kind = match.lastgroup or ""
        word = match[kind]
        start, end = match.span()
        if start < skip:
            continue
        if kind == "space":
            # A line that holds only a comment does not end a paragraph.
            blank = word.count("\n") > 1 and re.search(r"\n[^\S\n]*\n", source.text[start:end])
            kind, word = "par" if blank else "space", " "
        elif kind == "macro" and word in _DELIMITERS:
            kind, word = _DELIMITERS[word]
        elif kind == "ligature":
            kind, word = "text", _LIGATURES[word]
        elif kind in ("kern", "expl"):
            kind, word = "macro", "relax"
        elif kind == "verbatim":
            if word not in ("tikzpicture", "thebibliography") and _ROW_OF_NUMBERS.search(match[0]):
                yield Token("unread", "a verbatim block holds rows of numbers", source, start, end)
            kind, word = "par", " "
        elif word == "$" and kind == "mark" and text.startswith("$$", start) and (in_display or _opens(text, start)):
            kind, word, in_display = "end" if in_display else "begin", "displaymath", not in_display
            skip = end = start + 2
        elif kind == "mark":
            kind = word if word in "{}[]&$" else "text"
        yield Token(kind, word, source, start, end)


def _opens(text: str, start: int) -> bool:
    """Whether `$$` opens a display, as it does not in `$-$$0.3$`."""
    return start == 0 or text[start - 1].isspace() or text[start - 1] == ":"
