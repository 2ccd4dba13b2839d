"""Compares the deep review with the quick one on real papers, through the offline route.

    python benchmarks/review.py ask CORPUS WORK    # repeat, answering the requests that it lists, until none is left
    python benchmarks/review.py pool CORPUS WORK   # writes WORK/judge/, for a judge who sees nothing else
    python benchmarks/review.py score CORPUS WORK

CORPUS is a checkout of github.com/SocialCatalystLab/ape-papers at commit a30e2b3. Nothing in it is run. The errors in
benchmarks/ape/ are offsets, hashes and replacement text, so that the papers' own text stays out of this project.
"""

import argparse
import json
import random
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from statsmodels.stats.proportion import proportion_confint

from cred_pipeline.package.files import read_package
from cred_pipeline.runtime.files import write_file
from cred_pipeline.runtime.store import digest
from cred_utils import codebook
from cred_utils.matcher import Edit, tie

APE = Path(__file__).with_name("ape")
OPEN_TO_THE_PROMPTS = ("0038", "0042", "0074", "0076", "0084", "0110", "0236", "0358")
PAPERS, ERRORS_A_PAPER, APART = 8, 4, 400  # errors lie this many characters apart, so that none hides another
RUNS = {"quick": ("quick", "untouched"), "deep": ("deep", "untouched"), "injected": ("deep", "injected")}

Row = dict[str, Any]

JUDGE = """\
# Judge the reports on one paper

`workspace/` holds a paper's manuscript, tables and code. `reports.json` holds reports of supposed defects, by several
reviewers and in random order. Some are wrong. Read the package, then check each report against the files yourself, and
redo its arithmetic. Look for the innocent explanation. Run none of the package's code.

Give each report one label:

- "valid": the package supports it, and the codebook below covers it.
- "outside scope": it names a real problem that the codebook does not cover.
- "false alarm": the package does not support it.
- "unclear": the package does not settle it.

Give reports of one and the same defect the same "defect" number. Two are the same if one correction answers both.

Write `labels.json` beside this file: a list of {"id", "label", "defect", "reason"}, with one entry for every report.

# Codebook

"""


def chosen_errors() -> dict[str, list[Row]]:
    """A seeded draw of tuning papers that the prompts' author never opened, and of errors for each."""
    rng = random.Random(1)
    lines = (line for path in sorted(APE.glob("tuning-*.jsonl")) for line in path.read_text("utf-8").splitlines())
    errors = [error for error in map(json.loads, lines) if error["paper"][5:9] not in OPEN_TO_THE_PROMPTS]
    rng.shuffle(errors)
    chosen: dict[str, list[Row]] = {}
    for paper in rng.sample(sorted({error["paper"] for error in errors}), PAPERS):
        own = chosen[paper] = []
        for error in (error for error in errors if error["paper"] == paper):
            near = [each for each in own if each["file"] == error["file"]]
            if len(own) < ERRORS_A_PAPER and all(abs(each["span"][0] - error["span"][0]) > APART for each in near):
                own.append(error)
    return chosen


def inject(folder: Path, errors: list[Row]) -> tuple[dict[str, str], list[Edit]]:
    """The changed files, and each error as an edit of the file that holds all the others."""
    texts = {path: source.text for path, source in read_package(folder).sources.items()}

    def with_errors(file: str, some: list[Row]) -> str:
        text = texts[file]
        changes = [change for error in some if error["file"] == file for change in error["changes"]]
        for start, end, replacement in sorted(changes, reverse=True):
            text = text[:start] + replacement + text[end:]
        return text

    edits = []
    for error in errors:
        file, (start, end) = error["file"], error["span"]
        if digest(texts[file]) != error["hash"]:
            raise SystemExit(f"{folder / file} is not the version of commit a30e2b3.")
        alone = with_errors(file, [error])
        after = alone[start : len(alone) - len(texts[file]) + end]
        shift = len(with_errors(file, [each for each in errors if each["span"][0] < start])) - len(texts[file])
        others = with_errors(file, [each for each in errors if each is not error])
        edits.append(Edit.at(file=file, text=others, start=start + shift, end=end + shift, after=after))
    return {edit.file: edit.text for edit in edits}, edits


def name_of(paper: str) -> str:
    return paper.replace("/", "-")


def ask(corpus: Path, work: Path) -> None:
    for paper, errors in chosen_errors().items():
        for version in ("untouched", "injected"):
            shutil.copytree(corpus / paper, work / version / name_of(paper), dirs_exist_ok=True)
        for file, text in inject(corpus / paper, errors)[0].items():
            write_file(work / "injected" / name_of(paper) / file, text)
    for run, (depth, version) in RUNS.items():
        out = work / "out" / digest(run)[:6]  # a reviewer must not learn from its path that errors were injected
        options = ["--no-run", "--route", "offline", "--depth", depth, "--json", "--out", out]
        done = subprocess.run(["cred", "verify", *sorted((work / version).iterdir()), *options], capture_output=True)
        write_file(work / f"{run}.jsonl", done.stdout)
        for prompt in sorted(out.glob("requests/*/PROMPT.md")):
            if not prompt.with_name("reply.txt").exists():
                print(run, prompt.parent)


def results(work: Path, run: str) -> dict[str, Row]:
    rows = map(json.loads, (work / f"{run}.jsonl").read_text("utf-8").splitlines())
    return {Path(row["package"]).name: row for row in rows}


def reports(work: Path, run: str) -> list[Row]:
    """The model's findings, leads and refuted candidates, each with its paper and an id that hides its origin."""
    return [
        report | {"paper": paper, "tier": tier, "id": digest(run, paper, tier, index)[:8]}
        for paper, row in results(work, run).items()
        for tier in ("findings", "leads", "refuted")
        for index, report in enumerate(row[tier])
        if "offline" in report["detectors"]
    ]


def pool(corpus: Path, work: Path) -> None:
    shown = ("id", "file", "line", "quote", "counterpart", "rationale")
    pooled = sorted(reports(work, "quick") + reports(work, "deep"), key=lambda report: report["id"])
    for paper in chosen_errors():
        folder = work / "judge" / name_of(paper)
        for path, source in read_package(corpus / paper).sources.items():
            write_file(folder / "workspace" / path, source.text)
        own = [{key: report[key] for key in shown} for report in pooled if report["paper"] == folder.name]
        write_file(folder / "reports.json", json.dumps(own, indent=1, ensure_ascii=False))
        write_file(folder / "TASK.md", JUDGE + codebook.as_markdown())


def share(hits: int, total: int) -> str:
    low, high = proportion_confint(hits, total, method="wilson")
    return f"{hits} of {total}, {hits / total:.0%} ({low:.0%} to {high:.0%})"


def is_caught(report: Row, edit: Edit) -> bool:
    places = [report, report["counterpart"], *report["also"]]
    return any(tie(at["quote"], edit, line=at["line"]) for at in places if at and at["file"] == edit.file)


def score(corpus: Path, work: Path) -> None:
    labels = {row["id"]: row for path in work.glob("judge/*/labels.json") for row in json.loads(path.read_bytes())}
    for run in ("quick", "deep"):
        judged = [report | labels[report["id"]] for report in reports(work, run)]
        findings = [report for report in judged if report["tier"] == "findings"]
        valid = [report for report in findings if report["label"] == "valid"]
        defects = Counter(paper for paper, _ in {(report["paper"], report["defect"]) for report in valid})
        models = [row["coverage"]["models"]["offline"] for row in results(work, run).values()]
        print(f"{run}: valid findings {share(len(valid), len(findings))}; valid defects {defects.total()}")
        print("  by paper:", dict(sorted(defects.items())))
        print("  labels:", dict(sorted(Counter((report["tier"], report["label"]) for report in judged).items())))
        for way in ("characters_sent", "characters_received"):
            print(f"  {way}: {sum(model[way] for model in models):,}")

    found, outcomes = reports(work, "injected"), Counter()
    for paper, errors in chosen_errors().items():
        for error, edit in zip(errors, inject(corpus / paper, errors)[1], strict=True):
            tiers = [each["tier"] for each in found if each["paper"] == name_of(paper) and is_caught(each, edit)]
            outcomes[next(iter(tiers), "missed")] += 1
            if "findings" not in tiers:
                print("  not a finding:", paper, error["code"], error["file"], error["span"], tiers)
    print(f"injected errors caught by deep: {share(outcomes['findings'], outcomes.total())}; {dict(outcomes)}")


if __name__ == "__main__":
    steps = {"ask": ask, "pool": pool, "score": score}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=steps)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    steps[args.step](args.corpus, args.work)
