"""A quote with the text around it."""

from collections.abc import Mapping
from dataclasses import dataclass

from cred_pipeline.checks.merge import span_of
from cred_utils.codebook import Place

LINES, CHARACTERS = 3, 320


@dataclass(frozen=True)
class Excerpt:
    """`found` is false if the quote has no single place in the file, and there is then no context."""

    file: str
    line: int | None
    before: str
    quote: str
    after: str
    found: bool = True


def excerpt(place: Place, texts: Mapping[str, str]) -> Excerpt:
    if not (span := span_of(place, texts)):
        return Excerpt(place.file, place.line, "", place.quote, "", found=False)
    file, start, end = span
    text = texts[file]
    before = "\n".join(text[max(0, start - CHARACTERS - 1) : start].split("\n")[-LINES - 1 :])
    after = "\n".join(text[end : end + CHARACTERS + 1].split("\n")[: LINES + 1])
    before = "…" + before.partition(" ")[2] if len(before) > CHARACTERS else before.lstrip("\n")
    after = after.rpartition(" ")[0] + "…" if len(after) > CHARACTERS else after.rstrip()
    return Excerpt(file, text.count("\n", 0, start) + 1, before, text[start:end], after)
