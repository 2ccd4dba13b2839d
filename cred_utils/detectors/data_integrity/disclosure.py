"""What the manuscript admits to, and where it prints a number."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from cred_utils.codebook import Place
from cred_utils.detectors.data_integrity.syntax import MAX_QUOTE, words
from cred_utils.package.files import Package
from cred_utils.package.prose import sentences

# How a comment or a label shows that numbers are taken from elsewhere, or assumed.
CITED = re.compile(
    r"(?i)et al|(?-i:[A-Z][a-z]+ \((?:19|20)\d\d[a-z]?[),]|[A-Z][a-z]+,? (?:and|&) [A-Z][a-z]+,? (?:19|20)\d\d)"
    r"|literature|publish|\bsources?\s*:|https?://|\bdoi\b|\bassum(?:e|ed)\b|calibrat|hypothetical"
    r"|(?:prior|previous|other) (?:stud|work|paper)"
)
_NUMBER = re.compile(r"(?<![\w.])(?:\d{1,3}(?:(?:,|\{,\})\d{3})+|\d+)?(?:\.\d+|(?<=\d))")
_COMMON = {"log", "ln", "rate", "share", "pct", "mean", "total", "avg", "the", "per", "data", "state", "year"}


class Manuscript:
    """Read only when a rule has a suspicion to clear."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._matches: dict[re.Pattern[str], list[str]] = {}

    def saying(self, pattern: re.Pattern[str]) -> list[str]:
        """The sentences, captions and notes that match, and then the lines of tables and headings."""
        if pattern not in self._matches:
            self._matches[pattern] = [text for text in self._texts if pattern.search(text)]
        return self._matches[pattern]

    @cached_property
    def _texts(self) -> list[str]:
        lines = (line for source in self._package.manuscript for line in source.uncommented.split("\n"))
        rows = [line for line in lines if re.search(r"(?<!\\)&|\\(?:sub)*section|\\paragraph|\\multicolumn", line)]
        return [each.plain for each in sentences(self._package)] + [row for row in rows if len(row) < 300]

    @cached_property
    def _printed(self) -> dict[float, list[tuple[int, int]]]:
        found = defaultdict(list)
        for index, source in enumerate(self._package.manuscript):
            for match in _NUMBER.finditer(source.uncommented):
                found[_value(match[0])].append((index, source.line_of(match.start())))
        return found

    def line_with(self, values: Iterable[float]) -> Place | None:
        """The line that prints nearly all of `values`, if they have too many digits for that to be chance."""
        sizes = {abs(value) for value in values if value}
        lines: dict[tuple[int, int], list[float]] = defaultdict(list)
        for size in sorted(sizes):
            for line in dict.fromkeys(self._printed.get(size, ())):
                lines[line].append(size)
        (index, number), found = max(lines.items(), key=lambda item: len(item[1]), default=((0, 0), []))
        if len(found) < 0.75 * len(sizes) or sum(len(f"{size:g}".replace(".", "").strip("0")) for size in found) < 4:
            return None
        source = self._package.manuscript[index]
        start, end = source.line_span(number)
        return source.place(start, end) if end - start <= MAX_QUOTE else None

    def omits(self, files: list[str]) -> bool:
        return bool(files) and not self.shows(files)

    def shows(self, files: list[str]) -> bool:
        """Whether the manuscript names one of `files`, with or without its ending."""
        stems = "|".join(re.escape(name.rpartition(".")[0]) for name in files)
        texts = (source.uncommented for source in self._package.manuscript)
        return bool(files) and any(re.search(rf"(?i)(?:{stems})[.}}]", text) for text in texts)


def numbers_in(text: str) -> Iterator[float]:
    """Without their signs."""
    return (_value(match[0]) for match in _NUMBER.finditer(text))


def gives_number(text: str, values: Iterable[float], *, exactly: bool = False) -> bool:
    """Whether a sentence has one of `values`, as it is, as a percentage, in thousands or as the other tail."""
    sizes = [abs(value) for value in values]
    forms = {
        form for x in sizes for form in ([x] if exactly else [x, x * 100, 100 - x * 100, x / 1e3, x / 1e6]) if form > 0
    }
    return bool({round(form, 9) for form in forms} & set(numbers_in(text)))


def names_column(text: str, columns: Iterable[str]) -> bool:
    """Whether a word of a sentence begins like a word of a column's name."""
    stems = {word[:4] for name in columns for word in words(name) if len(word) > 2 and word not in _COMMON}
    return any(word.startswith(tuple(stems)) for word in re.findall(r"[a-z]+", text.lower()))


def _value(written: str) -> float:
    return float(re.sub(r"[{,}]", "", written))
