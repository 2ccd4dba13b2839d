"""Simulated studies whose truth is known. They are for tests and benchmarks, and are never results."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import yaml
from scipy.stats import norm

from cred_pipeline.study import Study, load_study

CHAPTERS = ["PTI", "PCI", "DAT", "PTI", "PCI", "EXE", "PCI", "PTI", "DAT", "PCI"]
# Three cheap models that split most errors between them. With the free check they are the best ensemble.
TRIO = {"trio-a": 0.0020, "trio-b": 0.0022, "trio-c": 0.0024}
# name: cost, recall, release. Every other priced model costs more than one of these and catches less.
LEADERS = {
    "leader-1": (0.01, 0.50, "2026-01-01"),
    "leader-2": (0.04, 0.72, "2026-03-01"),
    "leader-3": (0.15, 0.86, "2026-05-01"),
    "leader-4": (0.90, 0.99, "2026-07-01"),
}
PIONEER = (1.00, 0.50, "2024-01-01")  # the first to reach 50%, at 100 times the price of leader-1
# name: cost, and roughly the share of a paper's own defects that it finds
REVIEWS = {"manuscript": (0.12, 0.25), "condensed": (0.2, 0.4), "quick": (0.35, 0.5), "deep": (1.4, 0.72)}


@dataclass
class Detector:
    """`caught` has one entry for each error. `loss` is the net count of errors lost in arm AB."""

    caught: np.ndarray
    cost: float
    kind: str = "model"
    auroc: float = 0.75
    extras: float = 2.0  # the mean number of other findings in a run
    loss: int | None = None
    flips: int | None = None
    untouched: bool = False
    about: dict = field(default_factory=dict)


@dataclass
class Panel:
    study: Study
    detectors: dict[str, Detector]


def errors_of(hosts):
    rows = []
    for index in range(2 * hosts):
        host, arm, chapter = f"host{index // 2:03}", "AB"[index % 2], CHAPTERS[index % 10]
        severity = ["minor", "moderate", "severe"][index % 3]
        edited = "manuscript" if chapter == "PTI" or index % 10 == 1 else "code"
        rows.append((f"{host}/{arm}", host, arm, chapter, f"{chapter}-SIM", severity, edited))
    return pd.DataFrame(rows, columns=["error", "host", "arm", "chapter", "code", "severity", "edited"])


def _top(scores, share):
    return scores.argsort().argsort() >= len(scores) - round(share * len(scores))


def _baselines(errors):
    caught = {"quote-everything": errors.chapter != "EXE", "quote-numbers": errors.chapter == "PTI"}
    caught["copy-log"] = errors.chapter == "EXE"
    return {name: Detector(each.to_numpy(), 0, "baseline") for name, each in caught.items()}


def large_panel(folder, seed=0):
    """64 configurations and 200 errors. 18 lose 4 points to a second error, and 10 are rerun."""
    rng, errors = np.random.default_rng(seed), errors_of(100)
    ease = errors.chapter.map({"PTI": 0, "PCI": -0.5, "DAT": 0.6, "EXE": 3}).to_numpy() + rng.normal(0, 0.7, 200)
    exe = (errors.chapter == "EXE").to_numpy()

    def model(name, cost, recall, date, effort=None, lab="lab-0"):
        about = {"model": name, "effort": effort, "lab": lab, "release_date": date, "open_weights": cost < 0.1}
        return Detector(_top(ease + rng.normal(size=200), recall), cost, auroc=rng.uniform(0.55, 0.88), about=about)

    found = {"execution": Detector(exe, 0, "rules", extras=0)}
    easiest = np.flatnonzero(~exe)[np.argsort(-ease[~exe])][:162]
    for third, (name, cost) in enumerate(TRIO.items()):
        found[name] = model(name, cost, 0, "2025-10-01", lab=f"lab-{third + 1}")
        found[name].caught = np.isin(np.arange(200), easiest[third::3])
    found |= {name: model(name, *facts) for name, facts in {**LEADERS, "pioneer": PIONEER}.items()}
    found["unpriced"] = model("unpriced", np.nan, 0.8, None, lab=None)
    for family in range(18):
        cost, recall, date = LEADERS[f"leader-{family % 4 + 1}"]
        cost, recall = cost * rng.uniform(1.2, 3), recall - rng.uniform(0.12, 0.3)
        months = int(rng.integers(1, 20)) if recall < 0.4 else -int(rng.integers(0, 3))
        date = f"{pd.Timestamp(date) - pd.DateOffset(months=months):%Y-%m-%d}"
        for rung, effort in enumerate(["low", "medium", "high"]):
            facts = round(cost * 1.5**rung, 4), recall + 0.04 * rung, date, effort, f"lab-{family % 7}"
            found[f"family-{family:02}-{effort}"] = model(f"family-{family:02}", *facts)
    families = [name for name in found if name.startswith("family")]
    for name in families[::3]:
        found[name].loss = 8
    for step, name in enumerate(families[::3][:10]):
        found[name].flips = 2 + 3 * step
    return write_panel(folder, errors, found | _baselines(errors), rng)


def noise_panel(folder, seed=0):
    """64 configurations of one price that each catch any error with probability 0.3."""
    rng = np.random.default_rng(seed)
    found = {f"noise-{index:02}": Detector(rng.random(200) < 0.3, 0.05, auroc=0.5, extras=0) for index in range(64)}
    return write_panel(folder, errors_of(100), found, rng)


def small_panel(folder, *, model=True, hosts=20, seed=0):
    """The shape of the bundled study: free rules, baselines, and one model with no price or date."""
    rng, errors = np.random.default_rng(seed), errors_of(hosts)
    shares = {"prose-table": ("PTI", 0.7), "paper-code": ("PCI", 0.4), "data-integrity": ("DAT", 0.6)}
    caught = {
        name: (errors.chapter == chapter).to_numpy() & (rng.random(len(errors)) < share)
        for name, (chapter, share) in (shares | {"execution": ("EXE", 1)}).items()
    }
    caught["rules"] = np.any(list(caught.values()), axis=0)
    found = {name: Detector(each, 0, "rules", extras=0, loss=0, untouched=True) for name, each in caught.items()}
    if model:
        caught, about = _top(rng.random(len(errors)), 0.9), {"model": "a-model"}
        found["a-model"] = Detector(caught, np.nan, extras=0.5, loss=2, flips=2, untouched=True, about=about)
    return write_panel(folder, errors, found | _baselines(errors), rng)


def real_panel(folder, *, hosts=24, seed=0):
    """An ungated study with many real defects, all model-labelled, and one model at estimated costs."""
    rng, errors = np.random.default_rng(seed), errors_of(hosts)
    errors["chapter"] = errors.chapter.replace("EXE", "DAT")
    caught = (errors.chapter == "PTI").to_numpy() & (rng.random(len(errors)) < 0.4)
    found = {"checks": Detector(caught, 0, "rules", extras=0, loss=0, about={"detector": "rules"})}
    for name, (cost, share) in REVIEWS.items():
        caught = _top(rng.random(len(errors)), 0.3 + 0.8 * share)
        found[name] = Detector(caught, cost, extras=18 * share, about={"model": "one-model"})
    found["quick"].loss, found["quick"].flips = 2, 3
    study = write_panel(folder, errors, found, rng, gated=False).study

    defects, reported = [], {}
    for host in errors.host.unique():
        for number in range(rng.poisson(22)):
            name, chapter, valid = f"d{host}-{number}", rng.choice(["PTI", "PCI", "DAT"]), rng.random() < 0.75
            ease = rng.normal(0.2 if valid else -0.5, 0.7)
            finders = [each for each, (_, share) in REVIEWS.items() if norm.cdf(ease + rng.normal(0, 0.7)) > 1 - share]
            if chapter == "PTI" and rng.random() < 0.1:
                finders.append("checks")
            label = "valid" if valid else rng.choice(["false alarm", "outside scope", "unclear"])
            if finders:
                defects.append((name, host, chapter, label, label if rng.random() < 0.9 else "unclear"))
            for finder in finders:
                confidence = int(np.clip(rng.normal(78 if valid else 62, 14), 5, 99))
                reported.setdefault((finder, host), []).append((name, name, chapter, confidence))
    write_defects(study, defects, {key: sorted(own, key=lambda row: -row[3]) for key, own in reported.items()})
    configurations = study.read_table("configurations")
    study.write_table("configurations", configurations.assign(cost_estimated=configurations.kind == "model"))
    for name in ("defects", "defect_findings"):
        study.write_table(name, study.read_table(name, even_if_stale=True))
    return Panel(study, found)


def write_defects(study, defects, reported):
    """Give every configuration untouched runs, and the study a catalogue.

    A defect is its id, host, chapter, final label and second label. `reported` has the findings of each configuration
    and host, each as the defect that the matcher gives, the one of the grouping, its chapter and its confidence.
    """
    runs, findings = study.read_table("runs"), study.read_table("findings")
    untouched = runs.query("arm == 'A' and replicate == 1").assign(arm="untouched")
    untouched["n_findings"] = [
        len(reported.get(key, [])) for key in zip(untouched.configuration, untouched.host, strict=True)
    ]
    ties = pd.DataFrame(
        [(*key, f"{key}:{rank}", rank, *row) for key, own in reported.items() for rank, row in enumerate(own, 1)],
        columns=["configuration", "host", "finding", "rank", "defect", "grouped", "chapter", "confidence"],
    )
    added = ties.drop(columns=["defect", "grouped"]).assign(
        arm="untouched", replicate=1, located=True, place=ties.finding
    )
    study.write_table("runs", pd.concat([runs, untouched]))
    study.write_table("findings", pd.concat([findings, added]))
    catalogue = pd.DataFrame(defects, columns=["defect", "host", "chapter", "label", "second"])
    catalogue["severity"] = np.resize(["minor", "moderate", "minor", "severe"], len(catalogue))
    catalogue["edited"] = np.where(catalogue.chapter == "DAT", "code", "manuscript")
    study.defects.mkdir(exist_ok=True)
    (study.defects / "host000.json").write_text('{"format": 1, "defects": []}')
    study.write_table("defects", catalogue.assign(code=None, first=catalogue.label, model_labelled=True))
    study.write_table("defect_findings", ties)


def _changed(caught, allowed, lose, gain, rng):
    caught = caught.copy()
    down, up = (rng.permutation(np.flatnonzero(allowed & state)) for state in (caught, ~caught))
    caught[down[:lose]], caught[up[:gain]] = False, True
    return caught


def _runs(detector, errors, rng):
    """Each run as host, arm, replicate and the (error, caught) pairs in it."""
    rows = list(errors.itertuples())
    yield from ((row.host, row.arm, 1, [(row, detector.caught[row.Index])]) for row in rows)
    if (loss := detector.loss) is not None:
        both = _changed(detector.caught, errors.chapter.isin(["PTI", "PCI"]), loss + loss // 4, loss // 4, rng)
        yield from ((a.host, "AB", 1, [(a, both[a.Index]), (rows[a.Index + 1], both[a.Index + 1])]) for a in rows[::2])
    if (flips := detector.flips) is not None:
        again = _changed(detector.caught, errors.arm == "A", flips // 2, flips - flips // 2, rng)
        yield from ((row.host, "A", 2, [(row, again[row.Index])]) for row in rows[::2])
    if detector.untouched:
        yield from ((row.host, "untouched", 1, []) for row in rows[::2])


def write_panel(folder, errors, detectors, rng, *, gated=True):
    runs, credits, findings = [], [], []
    for name, detector in detectors.items():
        lift = 2**0.5 * norm.ppf(detector.auroc)
        for host, arm, replicate, held in _runs(detector, errors, rng):
            run, found = (name, host, arm, replicate), []
            for row, caught in held:
                chapter = "PTI" if row.chapter == "PCI" and detector.kind == "model" and rng.random() < 0.2 else None
                chapter, finding = chapter or row.chapter, f"{name}:{row.error}:{arm}:{replicate}"
                if caught:
                    found.append((rng.normal(lift), finding, chapter, row.error))
                for protocol in ("v0.92", "strict"):
                    hit = caught and (protocol == "v0.92" or detector.kind != "baseline" or name == "copy-log")
                    credit = (chapter == row.chapter, "window", chapter, finding) if hit else (False, None, None, None)
                    credits.append((*run, row.error, protocol, bool(hit), *credit, False))
            for index in range(rng.poisson(detector.extras)):
                finding = f"{name}:{host}:{arm}:{replicate}:{index}"
                found.append((rng.normal(), finding, CHAPTERS[rng.integers(3)], f"spot{rng.integers(12)}"))
            runs.append((*run, "ok", len(found), None, None, None, detector.cost))
            for rank, (score, finding, chapter, place) in enumerate(sorted(found, reverse=True), 1):
                confidence = round(100 / (1 + np.exp(-0.8 - 0.9 * score)))
                if detector.kind != "baseline":
                    findings.append((*run, finding, rank, chapter, None, "moderate", confidence, True, place))

    entries = [
        {"name": name, "detector": name, **each.about}
        if each.kind != "model"
        else {"name": name, "model": name, **each.about}
        for name, each in detectors.items()
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "study.yml").write_text(yaml.safe_dump({"name": "Simulated", "gated": gated, "configurations": entries}))
    study = load_study(folder / "study.yml")
    about = "model effort harness harness_version prompt_version lab open_weights release_date"
    described = [
        (name, each.kind, name == "rules", "simulated", *map(each.about.get, about.split()))
        for name, each in detectors.items()
    ]
    key = "configuration host arm replicate"
    hosts = [(host, ["DiD", "DiD", "IV", "RD"][i % 4], "reproduces", 2, 2) for i, host in enumerate(errors.host[::2])]
    tables = {
        "benchmark": (
            [("Simulated", 1, "b-0", "0.92-r1", gated, False)],
            "study format version codebook_version gated public",
        ),
        "hosts": (hosts, "host method verdict tables tables_matched"),
        "configurations": (described, f"configuration kind union source {about}"),
        "runs": (runs, f"{key} status n_findings input_tokens cached_tokens output_tokens cost_usd"),
        "credits": (credits, f"{key} error protocol detected attributed rule found_chapter finding other_side_only"),
        "findings": (findings, f"{key} finding rank chapter code severity confidence located place"),
    }
    study.write_table("errors", errors)
    for name, (rows, columns) in tables.items():
        study.write_table(name, pd.DataFrame(rows, columns=columns.split()))
    return Panel(study, detectors)
