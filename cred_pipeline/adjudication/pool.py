"""Pools every configuration's findings on the untouched hosts, and scores them against the defect catalogues."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count

import pandas as pd

from cred_pipeline.adjudication.defects import Defect, Position, Sighting, is_pooled, match, read_defects, write_defects
from cred_pipeline.adjudication.labels import read_labels
from cred_pipeline.benchmark.baselines import BASELINES
from cred_pipeline.benchmark.instances import Instance, kind_of_text, load_instances
from cred_pipeline.benchmark.results import refresh_scores
from cred_pipeline.benchmark.runs import DetectorRun, load_runs
from cred_pipeline.checks.merge import span_of
from cred_pipeline.checks.rules import visible_texts
from cred_pipeline.rbd.record import RECORD_FILE
from cred_pipeline.runtime.store import digest
from cred_pipeline.study import Study
from cred_utils.codebook import Finding, Place
from cred_utils.errors import NotReady

_COLUMNS = {
    "defects": [
        *["defect", "host", "chapter", "code", "severity", "edited"],
        *["first", "second", "label", "model_labelled"],
    ],
    "defect_findings": ["configuration", "host", "finding", "rank", "chapter", "confidence", "defect", "grouped"],
}


@dataclass(frozen=True, kw_only=True)
class Pooled:
    """One located finding. `defect` is the one that the matcher ties it to, and `grouped` the one that holds it."""

    configuration: str
    rank: int
    finding: Finding
    sighting: Sighting
    defect: str | None
    grouped: str | None


@dataclass(frozen=True, kw_only=True)
class Pool:
    """One host. `present` has the sightings of each defect whose text is still there.

    `waiting` names the configurations that have yet to run on it.
    """

    host: str
    texts: dict[str, str]
    findings: list[Pooled]
    defects: list[Defect]
    present: dict[str, list[Sighting]]
    waiting: list[str]

    @property
    def queued(self) -> list[Pooled]:
        return [each for each in self.findings if not (each.defect or each.grouped)]

    def shown(self, defect: Defect) -> Finding:
        """The one finding that stands for a defect. It has no rationale if no run still holds one."""
        rationales = {each.sighting.finding: each.finding.rationale for each in self.findings}
        sightings = self.present[defect.defect]
        sighting = next((each for each in sightings if rationales.get(each.finding)), sightings[0])
        place, *others = (place_of(side, self.texts) for side in sighting.sides)
        return Finding(
            **vars(place),
            chapter=defect.chapter,
            code=defect.code,
            rationale=rationales.get(sighting.finding, ""),
            severity=defect.severity,
            confidence=float("nan"),
            counterpart=others[0] if others else None,
        )


def place_of(side: Position, texts: Mapping[str, str]) -> Place:
    text = texts[side.file]
    return Place(side.file, text.count("\n", 0, side.start) + 1, text[side.start : side.end])


def new_id(prefix: str, taken: set[str], *about: object) -> str:
    """A hash of `about` that is not yet in `taken`, to which it is added."""
    name = next(name for repeat in count() if (name := prefix + digest(*about, repeat)[:11]) not in taken)
    taken.add(name)
    return name


def load_pools(study: Study) -> Iterator[Pool]:
    """This never calls a model. The gaming baselines are left out."""
    instances = load_instances(study)
    runs = load_runs(study, instances)
    names = [
        each.name
        for each in study.configurations
        if "untouched" in each.arms and getattr(each, "detector", None) not in BASELINES
    ]
    for instance in instances:
        if instance.arm == "untouched":
            own = {run.configuration: run for run in runs if (run.host, run.arm) == (instance.host, instance.arm)}
            yield _pool(study, instance, {name: own.get(name) for name in names})


def _pool(study: Study, instance: Instance, runs: dict[str, DetectorRun | None]) -> Pool:
    package = instance.package(study)
    texts, defects = visible_texts(package, instance.record), read_defects(study, instance.host)
    present = {defect.defect: sightings for defect in defects if (sightings := defect.sightings_in(texts))}
    grouped = {sighting.finding: name for name, sightings in present.items() for sighting in sightings}
    pooled: list[Pooled] = []
    taken: set[str] = set()
    for name, run in runs.items():
        located, sightings = [], []
        for rank, finding in enumerate(run.review.findings if run else (), 1):
            quote, other = span_of(finding.place, texts), span_of(finding.counterpart, texts)
            if quote is None:
                continue
            sides = [
                Position.of(span, texts, "record" if span[0] == RECORD_FILE else kind_of_text(package, *span[:2]))
                for span in filter(None, (quote, other))
            ]
            about = [(side.file, side.text_hash) for side in sides]
            key = new_id("s", taken, name, instance.host, finding.chapter, about)
            located.append((rank, finding))
            sightings.append(Sighting(finding=key, chapter=finding.chapter, code=finding.code, sides=sides))
        for (rank, finding), sighting, defect in zip(located, sightings, match(sightings, present), strict=True):
            group = grouped.get(sighting.finding)
            pooled.append(
                Pooled(configuration=name, rank=rank, finding=finding, sighting=sighting, defect=defect, grouped=group)
            )
    waiting = [name for name, run in runs.items() if run is None]
    return Pool(host=instance.host, texts=texts, findings=pooled, defects=defects, present=present, waiting=waiting)


def store_labels(study: Study) -> None:
    """Copy the labels, without their notes, to the catalogues. A defect that no label file holds keeps what it has.

    Nothing is copied before both reviewers have labelled a defect, so that neither sees the other's label.
    """
    labels = read_labels(study.labels)
    for path in sorted(study.defects.glob("[!.]*.json")):
        defects = read_defects(study, path.stem)
        table = labels.table([each.defect for each in defects]).dropna(subset=["first", "second"])
        for defect in defects:
            if defect.defect in table.index:
                defect.first, defect.second, final = table.loc[defect.defect, ["first", "second", "final"]]
                defect.label = None if pd.isna(final) else final
                defect.model_labelled = any(
                    each.model for each in labels.files.values() if defect.defect in each.labels
                )
        write_defects(study, path.stem, defects)


def score_defects(study: Study) -> None:
    """Write the tables `defects` and `defect_findings`, if the study pools its findings. They hold no quote."""
    if not is_pooled(study):
        for name in _COLUMNS:
            (study.derived / f"{name}.csv").unlink(missing_ok=True)
        return
    refresh_scores(study)
    store_labels(study)
    rows: dict[str, list[dict[str, object]]] = {name: [] for name in _COLUMNS}
    for pool in load_pools(study):
        for defect in pool.defects:
            if sightings := pool.present.get(defect.defect):
                kind = sightings[0].sides[0].kind
                edited = "code" if kind == "record" else kind  # the record shows what the code did
                rows["defects"].append(vars(defect) | {"host": pool.host, "edited": edited})
        for each in pool.findings:
            named = {"host": pool.host, "finding": each.sighting.finding}
            rows["defect_findings"].append(vars(each.finding) | vars(each) | named)
    for name, columns in _COLUMNS.items():
        study.write_table(name, pd.DataFrame(rows[name], columns=columns))


def load_defects(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tables `defects` and `defect_findings`. They are made first if they are missing or stale."""
    if not is_pooled(study):
        raise NotReady("This study has no catalogue of real defects. docs/adjudicate.md says how to make one.")
    if any(study.why_stale(name) or not (study.derived / f"{name}.csv").is_file() for name in _COLUMNS):
        score_defects(study)
    return study.read_table("defects"), study.read_table("defect_findings")
