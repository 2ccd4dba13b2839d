"""Ties a detector's quote to an injected edit, with no model and no fuzzy matching.

`v0.92` is the CRED paper's protocol. `strict` also demands that the quote is short and sits on the edit.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from diff_match_patch import diff_match_patch
from pylatexenc.latex2text import get_default_latex_context_db

PROTOCOLS = ("strict", "v0.92")  # the default comes first
WIDE, NARROW = 12, 4  # characters of context on each side of a changed segment
FRAGMENT = 18  # characters shared with a long segment
MAX_QUOTE = 1000  # under the strict protocol
LINE_SLACK = 2  # how far off a finding's line may be and still choose among equal quotes

Span = tuple[int, int]

_TYPOGRAPHY = {
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys('"`‘’“”„', "'"),
    **dict.fromkeys("∗⋆", "*"),
    **dict.fromkeys("\u200b\u00ad\ufeff", ""),
    **{"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "²": "^2", "³": "^3", "…": "...", "ı": "i"},
}
_LATEX = {"\\\\": "&", "\\%": "%", "\\&": "&", "\\#": "#", "``": "'", "''": "'", "--": "-", "---": "-"}
# A caret stays only before an exponent, which would otherwise run into its base.
_LATEX_TOKEN = re.compile(
    r"(?P<markup>[\s${}~_]+|\^(?![\s{]*[-−\d]))|\\(?P<command>[A-Za-z]+)|\\.|-{2,3}|``|''|.", re.DOTALL
)
_CODE_TOKEN = re.compile(r"(?P<markup>\s+)|(?P<command>(?!))|.", re.DOTALL)
_ACCENT = re.compile("[\u0300-\u0333]")
_CODE_SUFFIXES = (".r", ".py", ".do", ".ado", ".sh", ".txt")


@dataclass(frozen=True)
class Canonical:
    """Text without markup or white space. Character `i` came from the raw span `starts[i]` to `ends[i]`."""

    text: str
    starts: list[int]
    ends: list[int]

    def from_raw(self, span: Span) -> Span:
        """The characters that any part of `span` gave. For an empty `span`, the place of the join."""
        end = bisect_left(self.starts, span[1])
        return (end, end) if span[0] == span[1] else (bisect_left(self.ends, span[0] + 1), end)


@cache
def _symbols() -> dict[str, str]:
    """What LaTeX commands such as \\beta, \\leq and \\log print."""
    printed = ((macro.macroname, macro.simplify_repl) for macro in get_default_latex_context_db().iter_macro_specs())
    return {name: text for name, text in printed if isinstance(text, str) and re.fullmatch(r"\S|[a-z]+", text)}


def canonical(text: str, *, file: str) -> Canonical:
    """Digits, signs, points, stars, inequalities, percent signs and cell boundaries survive. Code keeps its `$`."""
    return _canonical(text, file) if len(text) < MAX_QUOTE else _canonical_file(text, file)


def _canonical(text: str, file: str) -> Canonical:
    is_code = file.lower().endswith(_CODE_SUFFIXES)
    characters, starts, ends = [], [], []
    for match in (_CODE_TOKEN if is_code else _LATEX_TOKEN).finditer(text):
        token = match[0]
        if match["markup"]:
            continue
        if match["command"]:
            token = _symbols().get(match["command"], "")
        elif len(token) > 1:
            token = _LATEX.get(token, "")
        if not token.isascii():
            token = _without_accents(_TYPOGRAPHY.get(token, token))
        for character in _TYPOGRAPHY.get(token, token):
            characters.append(character)
            starts.append(match.start())
            ends.append(match.end())
    return Canonical("".join(characters), starts, ends)


def _without_accents(text: str) -> str:
    r"""Québec as Quebec, which is also what `Qu\'ebec` is without its markup. The stroke of a ≠ is no accent."""
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))


_canonical_file = lru_cache(maxsize=64)(_canonical)


def _find_all(part: str, text: str) -> Iterator[Span]:
    start = text.find(part) if part.strip() else -1
    while start >= 0:
        yield start, start + len(part)
        start = text.find(part, start + 1)


def _occurrences(quote: str, text: str, file: str) -> list[Span]:
    if verbatim := list(_find_all(quote.strip(), text)):
        return verbatim
    whole = canonical(text, file=file)
    found = _find_all(canonical(quote, file=file).text, whole.text)
    return [(whole.starts[start], whole.ends[end - 1]) for start, end in found]


def occurs(quote: str, text: str, *, file: str) -> bool:
    """Whether `text` holds `quote`, verbatim or in canonical form."""
    return bool(_occurrences(quote, text, file))


def locate(quote: str, text: str, *, file: str, line: int | None = None) -> Span | None:
    """The one place of `quote` in `text`. None if it is absent, or repeated where `line` does not settle which."""
    found = _occurrences(quote, text, file)
    if len(found) < 2:
        return found[0] if found else None
    if line is None:
        return None
    distances, first, counted = [], 1, 0
    for start, end in found:
        first, counted = first + text.count("\n", counted, start), start
        distances.append(max(first - line, line - first - text.count("\n", start, end), 0))
    nearest = min(distances)
    return found[distances.index(nearest)] if nearest <= LINE_SLACK and distances.count(nearest) == 1 else None


@dataclass(frozen=True)
class Edit:
    """One replacement. `text` is the mutated file, in which `after` begins at `start`.

    `segments` are the spans of `text` that changed. A deletion's segment is empty.
    """

    file: str
    text: str
    before: str
    after: str
    start: int
    segments: tuple[Span, ...]

    @classmethod
    def from_replacement(cls, *, file: str, text: str, before: str, after: str) -> "Edit":
        """Replace `before`, which must occur exactly once in the original `text`."""
        places = [match.start() for match in re.finditer(f"(?={re.escape(before)})", text)] if before else []
        if len(places) != 1:
            raise ValueError(f"'before' must occur exactly once in {file}, and it occurs {len(places)} times.")
        return cls.at(file=file, text=text, start=places[0], end=places[0] + len(before), after=after)

    @classmethod
    def at(cls, *, file: str, text: str, start: int, end: int, after: str) -> "Edit":
        """Replace the original `text` from `start` to `end`."""
        before = text[start:end]
        head, tail = text[max(0, start - 40) : start], text[end : end + 40]

        def reads_as(version: str) -> str:
            return canonical(head + version + tail, file=file).text

        segments = tuple(
            (start + low, start + high)
            for low, high, removed in _changes(before, after)
            if reads_as(after[:low] + removed + after[high:]) != reads_as(after)
        )
        if not segments or reads_as(before) == reads_as(after):
            raise ValueError(f"The edit to {file} changes only markup or white space, so no quote could show it.")
        return cls(file, text[:start] + after + text[end:], before, after, start, segments)

    @cached_property
    def _canonical(self) -> Canonical:
        return canonical(self.text, file=self.file)

    @cached_property
    def _keys(self) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
        """For raw and for canonical quotes: each string that earns credit under v0.92, with its rule."""
        before, after = (canonical(part, file=self.file).text for part in (self.before, self.after))
        segments = [self._canonical.from_raw(segment) for segment in self.segments]
        return (
            list(_keys(self.text, list(self.segments), self.before, self.after)),
            list(_keys(self._canonical.text, segments, before, after)),
        )


def _changes(before: str, after: str) -> Iterator[tuple[int, int, str]]:
    """Each changed span of `after`, with the text that it replaced."""
    differ = diff_match_patch()
    differ.Diff_Timeout = 0
    diffs = differ.diff_main(before, after, False)
    differ.diff_cleanupSemantic(diffs)
    low = high = 0
    removed = ""
    for operation, part in [*diffs, (differ.DIFF_EQUAL, "")]:
        if operation == differ.DIFF_DELETE:
            removed += part
        elif operation == differ.DIFF_INSERT:
            high += len(part)
        else:
            if removed or high > low:
                yield low, high, removed
            low = high = high + len(part)
            removed = ""


def _keys(text: str, segments: list[Span], before: str, after: str) -> Iterator[tuple[str, str]]:
    for start, end in segments:
        windows = {width: text[max(0, start - width) : end + width] for width in (WIDE, NARROW)}
        unique = {width: len(list(_find_all(window, text))) == 1 for width, window in windows.items()}
        yield from ((f"window-{width}", window) for width, window in windows.items() if unique[width])
        yield from (("long-edit", text[low : low + FRAGMENT]) for low in range(start, end - FRAGMENT + 1))
        if not unique[NARROW]:
            yield from (("short-edit", before), ("short-edit", after))


def tie(quote: str, edit: Edit, protocol: str = "strict", *, line: int | None = None) -> str | None:
    """The name of the rule that credits `quote` with `edit`, or None if the quote earns no credit.

    Args:
        quote: What a detector quoted from the edited file. Markup, white space, accents and the style of dashes
            and quotation marks may differ from the file's. A blank quote earns nothing.
        edit: The injected error.
        protocol: Under `strict`, the quote has at most 1,000 characters, has one place in the file, and covers a
            changed segment there. Its rules are `covers-edit`, `long-edit` and `spans-deletion`. Under `v0.92`, the
            quote may have any length and place, but needs context on both sides of the change. Its rules are
            `window-12`, `window-4`, `long-edit` and `short-edit`. Any other name raises ValueError.
        line: The line that the detector gave, counted from 1. It matters only under `strict`, for a quote that the
            file holds several times: the nearest is taken if it is within two lines and no other is as near.
            Otherwise a repeated quote earns nothing.
    """
    if protocol not in PROTOCOLS:
        raise ValueError(f"Unknown protocol '{protocol}'. Choose from: {', '.join(PROTOCOLS)}.")
    if protocol == "strict":
        return _tie_strictly(quote, edit, line)
    forms = (quote, canonical(quote, file=edit.file).text)
    rules = {
        rule for form, keys in zip(forms, edit._keys, strict=True) for rule, key in keys if key.strip() and key in form
    }
    return next(
        (rule for rule in (f"window-{WIDE}", f"window-{NARROW}", "long-edit", "short-edit") if rule in rules), None
    )


def _tie_strictly(quote: str, edit: Edit, line: int | None) -> str | None:
    found = locate(quote, edit.text, file=edit.file, line=line) if len(quote) <= MAX_QUOTE else None
    if found is None:
        return None
    # With a third star added, a quote of two stars may sit on the new one and still show nothing new.
    original = edit.text[found[0] : edit.start] + edit.before + edit.text[edit.start + len(edit.after) : found[1]]
    if edit.text[found[0] : found[1]] in original:
        return None
    low, high = edit._canonical.from_raw(found)
    for segment in edit.segments:
        start, end = edit._canonical.from_raw(segment)
        if start == end:
            if low < start < high:
                return "spans-deletion"
        elif low <= start and end <= high:
            return "covers-edit"
        elif max(low, start) < min(high, end) and min(found[1], segment[1]) - max(found[0], segment[0]) >= FRAGMENT:
            return "long-edit"
    return None
