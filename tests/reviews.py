"""A study with a scanned corpus, for tests of adjudication."""

import json

import pandas as pd
import yaml

from cred_pipeline.adjudication.findings import load_review
from cred_pipeline.adjudication.labels import Entry, save_labels
from cred_pipeline.study import load_study
from cred_utils.codebook import Finding, Place
from tests.packages import document, write_package

QUOTES = ["-0.12 points", "= 0.05", "NA", "<b>$5 & more</b>"]
IDS = ["3-1-12", "f1", "f2", "f3"]


def paper(root, text, script="code/run.R", **files):
    return write_package(root, {"paper.tex": document(text), script: "x <- 1\n"} | files)


def study_in(folder, **settings):
    (folder / "study.yml").write_text(yaml.safe_dump({"corpus": "papers/*", **settings}))
    return load_study(folder / "study.yml")


def scanned_review(folder):
    """Three papers at $0.50 a scan. The first two have two findings each."""
    rows = []
    for number, (name, quote) in enumerate(zip(IDS, QUOTES, strict=True)):
        other = Place("code/run.R", 1, "x <- 1")
        place, code = Place("paper.tex", 3 + number % 2, quote), ["PTI-NUM", "PCI-EST"][number % 2]
        finding = Finding.at(place, code, "It <i>differs</i>.", confidence=[95, 60][number // 2], counterpart=other)
        rows.append(
            {"package": f"papers/p{number // 2}", "configuration": "rules", "finding": name} | finding.to_dict()
        )
    for number in range(3):
        paper(folder / "papers" / f"p{number}", "\n".join(f"Before {q} after." for q in QUOTES[2 * number :][:2]))
    study = study_in(folder)
    (study.build / "corpus_findings.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    scans = {"package": [f"papers/p{number}" for number in range(3)], "findings": [2, 2, 0]}
    study.write_table("corpus", pd.DataFrame(scans).assign(configuration="rules", status="ok", cost_usd=0.5))
    return load_review(study)


def label(review, reviewer, *labels, seconds=None, model=False):
    """Labels in the order of `IDS`. None skips a finding."""
    entries = {name: Entry(label=each, seconds=seconds) for name, each in zip(IDS, labels, strict=False) if each}
    save_labels(review.study.labels, reviewer, entries, model=model, findings=IDS)
