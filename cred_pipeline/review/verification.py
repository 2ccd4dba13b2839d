"""All that the checks and any model say about one package, with what they could not check."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from cred_pipeline.checks.audit import audit
from cred_pipeline.checks.audit.facts import some
from cred_pipeline.checks.result import CheckResult, DifferingCell
from cred_pipeline.checks.rules import run_checks, visible_texts
from cred_pipeline.package.coverage import unread
from cred_pipeline.package.files import Package
from cred_pipeline.package.tables import paper_tables
from cred_pipeline.rbd.record import RECORD_FILE, Record
from cred_pipeline.review.conduct import same_defects
from cred_pipeline.review.result import Review
from cred_utils.codebook import Finding, Place

UNREAD = (
    "Nobody has read this paper against its code. To have a language model do that, add --model NAME, "
    "or --route offline if you have no API key."
)


@dataclass(frozen=True)
class Reported:
    """One defect, and each detector that reported it.

    A deep review gives the defect's other places in `also`, a `correction`, and the `reason` for its verdict.
    The execution check gives the `cells` that differ.
    """

    finding: Finding
    detectors: tuple[str, ...]
    also: tuple[Place, ...] = ()
    correction: str = ""
    reason: str = ""
    cells: tuple[DifferingCell, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        return fields.pop("finding") | fields


@dataclass(frozen=True)
class Verification:
    """A second look doubts the `leads` and turns down the `refuted`. The `unlocated` quote what is not there."""

    package: Package
    record: Record
    checks: dict[str, CheckResult]
    reviews: dict[str, Review]
    findings: tuple[Reported, ...]
    leads: tuple[Reported, ...]
    unlocated: tuple[Reported, ...]
    refuted: tuple[Reported, ...] = ()

    @property
    def texts(self) -> dict[str, str]:
        """Every file that a finding may quote."""
        return _texts(self.package, self.record)

    @property
    def was_read(self) -> bool:
        """Whether a model has read the paper against its code, at least in part."""
        return any(review.status in {"ok", "partial"} for review in self.reviews.values())

    @property
    def compared_something(self) -> bool:
        return self.was_read or any(any(check.checked.values()) for check in self.checks.values())

    @property
    def is_finished(self) -> bool:
        return all(review.status == "ok" for review in self.reviews.values())

    @property
    def exit_status(self) -> int:
        """0 only if something was compared, all of the job was done, and nothing was found."""
        if not self.is_finished:
            return 2
        if self.findings:
            return 1
        lost_findings = any(review.left_out for review in self.reviews.values())
        return 0 if self.compared_something and not lost_findings else 2

    @property
    def warning(self) -> str:
        """What a reader must know before anything else, or ""."""
        if not self.reviews:
            return UNREAD
        if not self.was_read:
            return "Nobody has read this paper against its code yet."
        if any(review.status != "ok" or review.left_out for review in self.reviews.values()):
            return "The review is incomplete, so the paper may have defects that are not listed."
        return ""

    @property
    def gaps(self) -> list[str]:
        """Sentences about whole parts of the job that could not be done."""
        gaps = [f"Not read, at {each.file} line {each.line}: {each.reason}." for each in unread(self.package)]
        if not self.package.manuscript:
            gaps.append("No manuscript was found. Name it with --manuscript.")
        elif not paper_tables(self.package):
            gaps.append("No table was recognised, so only a model can compare the text with one.")
        if not self.package.scripts and not self.package.unread_code:
            gaps.append("No R, Python or Stata script was found.")
        sent = {path for review in self.reviews.values() for path in review.files if self.was_read}
        if others := [path for path in self.package.unread_code if path not in sent]:
            gaps.append(f"Code of another kind was not read: {some(others, 3)}.")
        for name, review in self.reviews.items():
            if review.status == "waiting":
                gaps.append(review.detail)
            elif review.status not in {"ok", "partial"}:
                gaps.append(f"The model {name} gave no review ({review.status.replace('_', ' ')}). {review.detail}")
            elif review.detail:
                gaps.append(f"The model {name}: {review.detail}")
            if review.parts:
                gaps.append(review.parts)
        return gaps

    @property
    def masked(self) -> list[str]:
        """One sentence for each kind of thing that was hidden from a model, with its places."""
        places: dict[str, list[str]] = {}
        for each in dict.fromkeys(each for review in self.reviews.values() for each in review.masked):
            places.setdefault(each.what, []).append(f"{each.file}:{each.line}")
        return [f"Masked for the model, as {what}: {', '.join(where)}." for what, where in places.items()]

    def to_dict(self) -> dict[str, Any]:
        checks = {
            name: {"checked": c.checked, "unchecked": c.unchecked, "not_checked": list(map(asdict, c.not_checked))}
            for name, c in self.checks.items()
        }
        hidden = {"findings", "located", "candidates"}
        models = {name: {k: v for k, v in asdict(r).items() if k not in hidden} for name, r in self.reviews.items()}
        coverage = {
            "gate": self.record.to_dict(),
            "manuscript": [source.path for source in self.package.documents],
            "compared_something": self.compared_something,
            "was_read": self.was_read,
            "masked": self.masked,
            "files": list(self.package.sources),
            "checks": checks,
            "models": models,
            "gaps": self.gaps,
        }
        lists = {"findings": self.findings, "leads": self.leads, "unlocated": self.unlocated, "refuted": self.refuted}
        facts = [asdict(fact) for fact in audit(self.package)]
        rest = {"warning": self.warning, "exit_status": self.exit_status, "coverage": coverage, "audit": facts}
        return {name: [each.to_dict() for each in found] for name, found in lists.items()} | rest


def verify(package: Package, record: Record, reviews: Mapping[str, Review]) -> Verification:
    """Findings come most certain first. Where a check and a model report one defect, the check's proof stands."""
    checks, texts = run_checks(package, record), _texts(package, record)
    found: dict[str, list[Reported]] = {"confirmed": [], "doubtful": [], "refuted": [], "unlocated": []}
    for name, check in checks.items():
        for finding in check.findings:
            found["confirmed"].append(Reported(finding, (f"the {name} check",), cells=check.cells.get(finding, ())))
    for name, review in reviews.items():
        for each in review.candidates:
            finding = _package_side_first(each.finding, checks["execution"])
            found[each.verdict].append(Reported(finding, (name,), each.also, each.correction, each.reason))
        if not review.candidates:
            for finding, located in zip(review.findings, review.located, strict=True):
                reported = Reported(_package_side_first(finding, checks["execution"]), (name,))
                found["confirmed" if located else "unlocated"].append(reported)
    reports = found["confirmed"] + found["doubtful"]
    findings, leads = [], []
    for group in same_defects([(each.detectors, each.finding) for each in reports], texts):
        merged = _as_one([reports[index] for index in group])
        if group[0] < len(found["confirmed"]):
            findings.append(merged)
        else:
            leads.append(merged)
    findings.sort(key=lambda each: -each.finding.confidence)
    unlocated, refuted = tuple(found["unlocated"]), tuple(found["refuted"])
    return Verification(package, record, checks, dict(reviews), tuple(findings), tuple(leads), unlocated, refuted)


def _texts(package: Package, record: Record) -> dict[str, str]:
    return {source.path: source.text for source in package.extras} | visible_texts(package, record)


def _as_one(reports: list[Reported]) -> Reported:
    """The first report, with the others' detectors, places and correction."""
    return replace(
        reports[0],
        detectors=tuple(name for each in reports for name in each.detectors),
        also=tuple(dict.fromkeys(place for each in reports for place in each.also)),
        correction=next((each.correction for each in reports if each.correction), ""),
        cells=next((each.cells for each in reports if each.cells), ()),
    )


def _package_side_first(finding: Finding, execution: CheckResult) -> Finding:
    """A model quotes the record for an EXE error, but a reader needs the place in the package."""
    if finding.file != RECORD_FILE:
        return finding
    same = [each.place for each in execution.findings if each.code == finding.code]
    place = same[0] if len(same) == 1 else finding.counterpart
    return replace(finding, **vars(place), counterpart=finding.place) if place else finding
