"""Measures the rule-based checks on real papers: recall of injected errors, findings on untouched papers, speed.

    python benchmarks/ape.py CORPUS recall test       # or tuning-1 to tuning-4
    python benchmarks/ape.py CORPUS untouched test    # or tuning
    python benchmarks/ape.py CORPUS speed

CORPUS is a checkout of github.com/SocialCatalystLab/ape-papers at commit a30e2b3. Nothing in it is run. The errors in
benchmarks/ape/ are offsets, hashes and replacement text, so that the papers' own text stays out of this project.
"""

import argparse
import csv
import json
import resource
import time
from collections import Counter
from pathlib import Path

from statsmodels.stats.proportion import proportion_confint

from cred_pipeline.benchmark.mutation import Mutation, copy_of
from cred_pipeline.benchmark.scoring import STRICT_FINDINGS
from cred_pipeline.package.files import Package, read_package
from cred_pipeline.rbd.gate import not_run
from cred_pipeline.review.verification import verify
from cred_pipeline.runtime.store import digest
from cred_utils.codebook import Finding
from cred_utils.errors import CredError
from cred_utils.matcher import Edit, tie

HERE = Path(__file__).with_suffix("")


def reports(package: Package) -> dict[str, tuple[Finding, ...]]:
    result = verify(package, not_run(package, "Not run."), {})
    tiers = {"finding": result.findings, "lead": result.leads}
    return {tier: tuple(each.finding for each in found) for tier, found in tiers.items()}


def share(hits: int, total: int) -> str:
    low, high = proportion_confint(hits, total, method="wilson")
    return f"{hits}/{total} = {hits / total:.0%} ({low:.0%} to {high:.0%})"


def is_caught(found: tuple[Finding, ...], edit: Edit) -> bool:
    sides = (side for each in found[:STRICT_FINDINGS] for side in (each.place, each.counterpart) if side)
    return any(side.file == edit.file and tie(side.quote, edit, "strict", line=side.line) for side in sides)


def recall(corpus: Path, name: str) -> None:
    caught, noticed, total = Counter(), Counter(), Counter()
    for error in map(json.loads, (HERE / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()):
        host = read_package(corpus / error["paper"])
        texts = {path: source.text for path, source in host.sources.items()}
        text = mutated = texts[error["file"]]
        if digest(text) != error["hash"]:
            raise SystemExit(f"{error['paper']}/{error['file']} is not the version of commit a30e2b3.")
        for start, end, replacement in reversed(error["changes"]):
            mutated = mutated[:start] + replacement + mutated[end:]
        start, end = error["span"]
        after = mutated[start : len(mutated) - len(text) + end]
        edit = Edit.at(file=error["file"], text=text, start=start, end=end, after=after)
        with copy_of(host, Mutation(texts | {edit.file: edit.text})) as package:
            hits = {tier: is_caught(found, edit) for tier, found in reports(package).items()}
        for group in (error["code"][:3], error["code"]):
            caught[group] += hits["finding"]
            noticed[group] += any(hits.values())
            total[group] += 1
    for group in sorted(total):
        print(f"{group:12} {share(caught[group], total[group]):36} with leads {share(noticed[group], total[group])}")


def untouched(corpus: Path, half: str) -> None:
    papers = json.loads((HERE / "split.json").read_text())[half]
    by_paper = {paper: reports(read_package(corpus / paper)) for paper in papers}
    with (HERE / "test-labels.csv").open() as stream:
        rows = csv.DictReader(stream)
        labels = {
            (row["paper"], row["file"], int(row["line"]), row["code"], row["rationale_hash"]): row["label"]
            for row in rows
        }
    for tier in ("finding", "lead"):
        found = [(paper, each) for paper in papers for each in by_paper[paper][tier]]
        print(f"{len(found)} {tier}s on {len(papers)} papers:", dict(Counter(each.chapter for _, each in found)))
        keys = [(paper, each.file, each.line, each.code, digest(each.rationale)[:8]) for paper, each in found]
        judged = [(key[3], labels[key]) for key in keys if key in labels]
        for group in ("", *sorted({code[:3] for code, _ in judged})) if judged else ():
            own = [label for code, label in judged if code.startswith(group)]
            print(f"  Valid by model labels, {group or 'all'}: {share(own.count('valid'), len(own))}")


def speed(corpus: Path) -> None:
    seconds, refused = [], 0
    for folder in sorted(corpus.glob("apep_???[02468]/v*")):
        began = time.process_time()
        try:
            reports(read_package(folder))
            seconds.append(time.process_time() - began)
        except CredError as reason:
            print(reason)
            refused += 1
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts in kB
    print(f"{len(seconds)} packages read and {refused} refused. Peak memory {peak:.0f} MB.")
    print(f"CPU time: {sum(seconds) / len(seconds):.2f} s a package, and {max(seconds):.1f} s at most.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("measure", choices=["recall", "untouched", "speed"])
    parser.add_argument("sample", nargs="?", default="test")
    args = parser.parse_args()
    if args.measure == "speed":
        speed(args.corpus)
    else:
        {"recall": recall, "untouched": untouched}[args.measure](args.corpus, args.sample)
