"""Asks for a second look at an audit's candidates, and reads the verdicts."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from cred_pipeline.models.calls import Message, Request
from cred_pipeline.review.replies import ParsedReply, as_number, objects_with, place_in, text_in
from cred_pipeline.review.result import Candidate, Verdict
from cred_pipeline.runtime.store import digest
from cred_utils.codebook import SEVERITIES, Place

NO_VERDICT = "The second look gave no verdict on it."
_VERDICTS: dict[str, Verdict] = {"confirmed": "confirmed", "doubtful": "doubtful", "refuted": "refuted"}


def second_request(first: Request, text: str, audit: ParsedReply, files: Mapping[str, str]) -> Request:
    """The same files, with the located candidates. The audit's confidence is withheld, so that it sways no verdict."""
    lines = []
    for number, (finding, found, item) in enumerate(zip(audit.findings, audit.located, audit.items, strict=True), 1):
        if not found:
            continue
        shown: dict[str, Any] = {"id": number, "code": finding.code or finding.chapter, "claim": finding.rationale}
        shown |= asdict(finding.place) | {"counterpart": finding.counterpart and asdict(finding.counterpart)}
        if item.get("counterpart") and not finding.counterpart:
            shown["counterpart"] = "Missing: the text that was quoted is not in the files."
        if also := _also(item, files):
            shown["also"] = [asdict(place) for place in also]
        lines.append(json.dumps(shown, ensure_ascii=False))
    return replace(
        first,
        messages=(Message("user", text + "\n".join(lines) + "\n"),),
        label=first.label.replace("audit", "second look"),
        tied_to=f"{first.tied_to} candidates {digest(text, audit.items)}",
    )


def judge(audit: ParsedReply, reply: str, files: Mapping[str, str]) -> list[Candidate]:
    """Each candidate with its verdict. A repeat of an earlier one, with the same verdict, only adds its places."""
    verdicts = {as_number(each.get("id")): each for each in objects_with("verdict", reply)}
    judged: dict[float | None, Candidate] = {}
    merged_into: dict[float | None, float | None] = {}
    for number, (finding, found, item) in enumerate(zip(audit.findings, audit.located, audit.items, strict=True), 1):
        if not found:
            judged[number] = Candidate(finding, "unlocated")
            continue
        verdict = verdicts.get(number, {})
        candidate = _apply(verdict, Candidate(finding, "doubtful", NO_VERDICT, also=_also(item, files)), files)
        if candidate.verdict == "confirmed" and item.get("counterpart") and not candidate.finding.counterpart:
            candidate = replace(candidate, verdict="doubtful", reason="The text quoted against it was not found.")
        same = as_number(verdict.get("same_as"))
        same = merged_into.get(same, same)
        if same in judged and judged[same].verdict == candidate.verdict != "refuted":
            judged[same] = with_places_of(judged[same], candidate)
            merged_into[number] = same
        else:
            judged[number] = candidate
    return list(judged.values())


def with_places_of(candidate: Candidate, repeat: Candidate) -> Candidate:
    shown = (candidate.finding.place, candidate.finding.counterpart)
    places = dict.fromkeys((*candidate.also, repeat.finding.place, *repeat.also))
    return replace(candidate, also=tuple(place for place in places if place not in shown))


def _apply(given: dict[str, Any], candidate: Candidate, files: Mapping[str, str]) -> Candidate:
    """Where a field of the verdict is missing or malformed, the audit's stands."""
    verdict = _VERDICTS.get(text_in(given, "verdict").lower())
    if verdict is None:
        return candidate
    finding = candidate.finding
    if verdict != "refuted":
        severity, confidence = text_in(given, "severity").lower(), as_number(given.get("confidence"))
        finding = replace(
            finding,
            rationale=text_in(given, "explanation") or finding.rationale,
            severity=severity if severity in SEVERITIES else finding.severity,
            confidence=confidence if confidence is not None and 1 < confidence <= 100 else finding.confidence,
            counterpart=place_in(given.get("counterpart"), files) or finding.counterpart,
        )
    return Candidate(finding, verdict, text_in(given, "check"), text_in(given, "correction"), candidate.also)


def _also(item: dict[str, Any], files: Mapping[str, str]) -> tuple[Place, ...]:
    listed = item["also"] if isinstance(item.get("also"), list) else []
    return tuple(place for each in listed if (place := place_in(each, files)))
