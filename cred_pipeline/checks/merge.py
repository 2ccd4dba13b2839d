"""Recognises two findings as reports of one defect."""

import re
from collections.abc import Mapping, Sequence

from cred_utils.codebook import Finding, Place
from cred_utils.matcher import MAX_QUOTE, locate

Span = tuple[str, int, int]


def span_of(place: Place | None, texts: Mapping[str, str]) -> Span | None:
    """The file and offsets of a quote, or None if it has no single place there."""
    if place is None or place.file not in texts:
        return None
    found = locate(place.quote, texts[place.file], file=place.file, line=place.line)
    return (place.file, *found) if found else None


def overlap(first: Span | None, second: Span | None) -> bool:
    """Whether two quotes of ordinary length share text."""
    if not first or not second or max(first[2] - first[1], second[2] - second[1]) > MAX_QUOTE:
        return False
    return first[0] == second[0] and max(first[1], second[1]) < min(first[2], second[2])


def spot(finding: Finding, texts: Mapping[str, str]) -> tuple[str, int | str]:
    """The sentence or line in the middle of a finding's quote. Findings on one spot are read as one."""
    if not (span := span_of(finding.place, texts)):
        return finding.file, finding.quote
    file, start, end = span
    text, middle = texts[file], (start + end) // 2
    line = text.rfind("\n", 0, middle) + 1
    sentence_starts = [match.end() for match in re.finditer(r"[.?!] (?=[A-Z\\])", text[line:middle])]
    return file, line + max(sentence_starts, default=0)


def group_duplicates(findings: Sequence[Finding], texts: Mapping[str, str]) -> list[list[int]]:
    """The indices of each defect's findings. Two sentences that contradict one table row remain two defects."""
    sides = [(span_of(each.place, texts), span_of(each.counterpart, texts)) for each in findings]

    def same(i: int, j: int) -> bool:
        (quote, other), (second_quote, second_other) = sides[i], sides[j]
        if overlap(quote, second_quote):
            return findings[i].chapter == findings[j].chapter or overlap(other, second_other)
        return overlap(quote, second_other) and overlap(other, second_quote)

    groups: list[list[int]] = []
    for index in range(len(findings)):
        if group := next((group for group in groups if same(group[0], index)), None):
            group.append(index)
        else:
            groups.append([index])
    return groups
