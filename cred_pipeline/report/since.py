"""Sorts a resubmission's findings into fixed, still there and new. A model's silence fixes nothing."""

import json
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

from cred_pipeline.checks.merge import group_duplicates, span_of
from cred_pipeline.package.source import Source, blank, is_shelved
from cred_pipeline.rbd.record import RECORD_FILE, Record
from cred_pipeline.report.contents import Contents, Data, place_of
from cred_pipeline.runtime.store import digest
from cred_utils.codebook import Finding, Place
from cred_utils.errors import CredError

FORMAT = 1
ALIKE = 0.5  # two versions of one paper or sentence share more than they differ in

_STRING = r"""(?P<string>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')"""
_COMMENTS = {"R": r"#.*", "Python": r"#.*", "Stata": r"/\*(?s:.*?)\*/|(?<!\S)//.*|^[ \t]*\*.*"}


def read_reports(path: Path) -> dict[str, Data]:
    """The saved reports in a folder, or the one that is named, by file stem."""
    reports = {}
    for file in [path] if path.is_file() else sorted(path.glob("*-??????.json")):
        try:
            report = json.loads(file.read_bytes())
        except ValueError as fault:
            raise CredError(f"{file} is damaged, so --since cannot compare with it: {fault}") from fault
        if isinstance(report, dict) and report.get("format") == FORMAT:
            reports[file.stem] = report
    if not reports:
        raise CredError(f"--since finds no saved report in {path}. Verify the earlier version with --out {path} first.")
    return reports


class Version:
    """One version of a package, as `--since` sees it: without comments or white space."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.live = {path: _live(Source(path, text)) for path, text in contents.texts.items() if path != RECORD_FILE}
        self.lines = {digest(line.strip())[:8] for text in self.live.values() for line in text.split("\n")}

    @cached_property
    def plain(self) -> dict[str, str]:
        return {path: _plain(text) for path, text in self.live.items()}

    def saved(self, data: Data) -> Data:
        """The report, with what a later run needs to recognise the paper and each finding's text."""
        findings = [{"passages": [self._passage(place) for place in _places(each)]} | each for each in data["findings"]]
        return data | {"format": FORMAT, "findings": findings, "lines": sorted(self.lines)}

    def earlier(self, stem: str, reports: dict[str, Data], *, alone: bool) -> Data | None:
        """The report on the same path, or else on the most similar package. `alone` says that no other is checked."""

        def shared(report: Data) -> float:
            return len(self.lines.intersection(report["lines"])) / len(self.lines.union(report["lines"], [""]))

        best = reports.get(stem) or max(reports.values(), key=shared)
        same_title = best["title"] == self.contents.data["title"] != "" and not self.contents.title_is_guess
        return best if stem in reports or shared(best) > ALIKE or same_title or (alone and len(reports) == 1) else None

    def compare(self, earlier: Data, record: Record) -> Data:
        """The keys `findings`, `leads`, `fixed` and `since`. Each finding gets a `status`."""
        new, leads = list(self.contents.data["findings"]), self.contents.data["leads"]
        remaining, fixed = [], []
        for old in earlier["findings"]:
            standing = self._standing(old, record)
            if repeat := next((each for each in new if self._repeats(each, old, changed=not standing)), None):
                new.remove(repeat)
                remaining.append(repeat | {"status": "still_there", "repeated": True})
            elif standing:
                leads = [each for each in leads if not self._repeats(each, old, changed=False)]
                remaining.append(standing | {"status": "still_there", "repeated": False})
            else:
                fixed.append({key: old[key] for key in old if key != "passages"} | {"status": "fixed"})
        since = {"package": earlier["package"], "date": earlier["date"]}
        since |= {"fixed": len(fixed), "still_there": len(remaining), "new": len(new)}
        findings = remaining + [each | {"status": "new"} for each in new]
        return {"findings": findings, "leads": leads, "fixed": fixed, "since": since}

    def _passage(self, place: Data | None) -> list[tuple[str, int]]:
        """The quote's whole sentence or line, and that with its neighbours, each with how often it occurs."""
        if not place or place["file"] not in self.live:
            return []
        if not (span := span_of(place_of(place), self.contents.texts)):
            quote = _plain(place["quote"])  # it has several places, and counts as changed once none is left
            return [(quote, min(1, self._count(quote, place["file"])))]
        file, start, end = span
        text = self.live[file]
        first, last = text.rfind("\n", 0, start) + 1, f"{text}\n".index("\n", end - 1)
        around = "\n".join(text[:first].split("\n")[-2:]) + text[first:last] + "\n".join(text[last:].split("\n")[:2])
        if not Source(file, text).language:
            stops = [first + match.end() for match in re.finditer(r"[.?!](?=\s)", text[first:last])]
            first = max((stop for stop in stops if stop <= start), default=first)
            last = min((stop for stop in stops if stop >= end), default=last)
        parts = [_plain(part) for part in (text[first:last], around)]
        return [(part, self._count(part, file)) for part in parts]

    def _count(self, part: str, file: str) -> int:
        return sum(text.count(part) for path, text in self.plain.items() if path == file or not is_shelved(path))

    def _changed(self, place: Data | None, passage: Sequence[tuple[str, int]]) -> bool:
        """False where that cannot be told, as when a PDF has replaced the LaTeX."""
        if not place or not passage or not passage[0][0]:
            return False
        is_comparable = any(Path(path).suffix.lower() == Path(place["file"]).suffix.lower() for path in self.live)
        return is_comparable and all(self._count(part, place["file"]) < count for part, count in passage)

    def _standing(self, old: Data, record: Record) -> Data | None:
        """The finding at those of its places that have not changed, or None if it is fixed."""
        other, *own = zip(_places(old), old["passages"], strict=True)
        left = [(self._moved(place), passage) for place, passage in own if not self._changed(place, passage)]
        if old["code"] == "EXE-RUN":
            is_fixed = record.finished and record.verdict != "fails"
        elif old["file"] == RECORD_FILE:
            is_fixed = record.verdict == "reproduces"
        elif old["code"] == "EXE-TABLE" and other[0] and other[0]["file"] == RECORD_FILE:
            is_fixed = _reproduces(record, left[0][0]) if left else record.verdict in {"reproduces", "differs"}
        else:
            is_fixed = not left or self._changed(*other)
        if is_fixed:
            return None
        places, passages = zip(*(left or own), strict=True)
        moved = {"counterpart": self._moved(other[0]), "also": places[1:], "passages": [other[1], *passages]}
        return old | places[0] | moved

    def _moved(self, place: Data | None) -> Data | None:
        """Where a quote is now: the nearest match in its own file, or else one in another file."""
        if place is None:
            return None
        quote, now = _plain(_live(Source(place["file"], place["quote"]))), []
        for path in (path for path, plain in self.plain.items() if quote and quote in plain):
            source = Source(path, self.contents.texts[path])
            offsets = [match.start() for match in re.finditer(r"\S", self.live[path])]
            for match in re.finditer(re.escape(quote), self.plain[path]):
                now.append(Place(path, source.line_of(offsets[match.start()]), place["quote"]))
        now.sort(key=lambda each: (each.file != place["file"], abs((each.line or 0) - (place["line"] or 0))))
        return vars(now[0]) | self.contents.page(now[0]) if now else place

    def _repeats(self, new: Data, old: Data, *, changed: bool) -> bool:
        """Whether a finding is on the text of an old one, or on an edit of that text which left the fault."""
        if new["code"] == old["code"] == "EXE-RUN":
            return True
        other, *own = map(self._moved, _places(old))
        ours = [_finding(new, place, new["counterpart"]) for place in _places(new)[1:]]
        theirs = [_finding(old, place, other) for place in own]
        if any(len(group_duplicates([a, b], self.contents.texts)) == 1 for a in ours for b in theirs):
            return True
        same_kind = new["code"] == old["code"] and other and new["counterpart"]
        same_other_side = same_kind and other and new["counterpart"]["quote"] == other["quote"]
        return bool(changed and same_other_side and SequenceMatcher(None, new["quote"], old["quote"]).ratio() > ALIKE)


def _places(finding: Data) -> list[Data | None]:
    """The other side, which may be None, and then each place of the defect."""
    own = {key: finding[key] for key in ("file", "line", "quote", "page") if key in finding}
    return [finding["counterpart"], own, *finding["also"]]


def _finding(data: Data, place: Data | None, other: Data | None) -> Finding:
    kept = {key: (data | (place or {}))[key] for key in Finding.__annotations__ if key != "counterpart"}
    return Finding(**kept, counterpart=place_of(other) if other else None)


def _reproduces(record: Record, place: Data | None) -> bool:
    """Whether the run gives the table that a place lies in."""
    above = [each for each in record.tables if place and each.file == place["file"] and each.line <= place["line"]]
    return bool(above) and max(above, key=lambda each: each.line).verdict == "reproduces"


def _plain(text: str) -> str:
    return "".join(text.split())


def _live(source: Source) -> str:
    """The text with its comments turned to spaces."""
    if source.language:
        pattern = f"(?m){_STRING}|{_COMMENTS[source.language]}"
        return re.sub(pattern, lambda match: match["string"] or blank(match[0]), source.text)
    return source.uncommented if source.suffix == ".tex" else source.text
