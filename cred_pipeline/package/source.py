"""One text file of a package, with the means to point into it."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from cred_utils.codebook import Place

LANGUAGES = {".r": "R", ".py": "Python", ".do": "Stata"}

_TEX_COMMENT = re.compile(
    r"\\begin\{comment\}.*?(?:\\end\{comment\}|\Z)|%[^\n]*|(?P<kept>\\(?:url|href)\{[^{}\n]*\}|\\.)",
    re.DOTALL,
)


def blank(text: str) -> str:
    """As many spaces, with the line ends kept."""
    return "\n".join(" " * len(line) for line in text.split("\n"))


def is_shelved(path: str) -> bool:
    """Whether a file lies in a folder such as `old/` or `archive/`."""
    return bool(re.search(r"(?i)(^|/)_?(archived?|old|backups?|deprecated|unused|scratch|tests?)/", path))


@dataclass(frozen=True)
class Source:
    """`path` is relative to the package, with forward slashes. Offsets count characters of `text`.

    In the text of a PDF, a form feed begins each page but the first. `chunk_language` is set on the code of a
    notebook or literate file, whose suffix does not tell the language.
    """

    path: str
    text: str
    chunk_language: str | None = None

    def __repr__(self) -> str:
        return f"Source({self.path!r})"

    @cached_property
    def suffix(self) -> str:
        """In lower case, with its dot."""
        return PurePosixPath(self.path).suffix.lower()

    @cached_property
    def language(self) -> str | None:
        """R, Python or Stata for a script, else None."""
        return self.chunk_language or LANGUAGES.get(self.suffix)

    @cached_property
    def uncommented(self) -> str:
        """The text of a LaTeX file with its comments turned to spaces, so that offsets still hold."""
        return _TEX_COMMENT.sub(lambda match: match["kept"] or blank(match[0]), self.text)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def page_of(self, offset: int) -> int | None:
        """The page of a PDF, counted from 1, or None for any other file."""
        return self.text.count("\f", 0, offset + 1) + 1 if self.suffix == ".pdf" else None

    def page_of_line(self, line: int) -> int | None:
        return self.page_of(self.line_span(min(line, len(self._line_starts)))[0])

    def line_span(self, line: int) -> tuple[int, int]:
        """The offsets of a line, without its line end."""
        starts = self._line_starts
        return starts[line - 1], starts[line] - 1 if line < len(starts) else len(self.text)

    @property
    def is_shelved(self) -> bool:
        return is_shelved(self.path)

    def line_place(self, line: int, limit: int) -> Place:
        """A line, cut off after `limit` characters."""
        start, end = self.line_span(line)
        return self.place(start, min(end, start + limit))

    def place(self, start: int, end: int) -> Place:
        """The verbatim text between two offsets, without the white space around it."""
        quote = self.text[start:end]
        start += len(quote) - len(quote.lstrip())
        return Place(self.path, self.line_of(start), quote.strip())
