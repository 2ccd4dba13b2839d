"""Reads a study's tidy tables for the analysis, after making stale ones again if that is free."""

import sys

import pandas as pd

from cred_pipeline.benchmark.instances import load_instances
from cred_pipeline.benchmark.runs import load_runs
from cred_pipeline.benchmark.tables import score_runs
from cred_pipeline.study import Study
from cred_pipeline.study.provenance import SCORES
from cred_utils.analysis import recall
from cred_utils.analysis.results import EVERY_CHAPTER, Results
from cred_utils.codebook import CHAPTERS
from cred_utils.errors import CredError, NotReady
from cred_utils.matcher import PROTOCOLS

_CHECKED = {
    "rules": ("PTI", "EXE"),
    "prose-table": ("PTI",),
    "execution": ("EXE",),
    "paper-code": ("PCI",),
    "data-integrity": ("DAT",),
}


def refresh_scores(study: Study) -> None:
    """Make the tables of notebooks 01 to 04 again if they are stale. This never calls a model or runs a command."""
    changed = next(filter(None, map(study.why_stale, SCORES)), None)
    if not changed:
        return
    cause = f"The scores were made before a change to {' and '.join(changed)}."
    try:
        instances = load_instances(study)
        tables = score_runs(study, instances, load_runs(study, instances))
    except CredError as fault:
        kind = NotReady if isinstance(fault, NotReady) else CredError
        raise kind(f"{cause} {fault}") from fault
    for name, table in tables.items():
        study.write_table(name, table)
    print(f"{cause} They have been made again, at no cost.", file=sys.stderr)


def refresh_leaderboard(study: Study) -> None:
    """As `refresh_scores`, and then the leaderboard and the paired tests."""
    refresh_scores(study)
    if study.why_stale("leaderboard"):
        study.write_table("leaderboard", recall.leaderboard(load_results(study))[recall.LEADERBOARD])
    if study.why_stale("comparisons"):
        results, earlier = load_results(study), study.read_table("comparisons", even_if_stale=True)
        names = list(dict.fromkeys([*earlier.configuration, *earlier.against]))
        if set(names) <= {*results.capability, *results.baselines}:
            study.write_table("comparisons", recall.compare(results, names))
        else:
            (study.derived / "comparisons.csv").unlink()


def load_results(study: Study, protocol: str = PROTOCOLS[0]) -> Results:
    """The injected errors. Stops with `NotReady` unless some detector has finished arms A and B."""
    results = read_results(study, protocol)
    if not results.capability:
        raise NotReady(
            "No detector has run on every instance of arms A and B. Add `- {name: rules, detector: rules}` under "
            "`configurations:` in the study file, or finish the runs, with notebooks 03 and 04."
        )
    return results


def read_results(study: Study, protocol: str = PROTOCOLS[0]) -> Results:
    """As `load_results`, even if no detector has finished."""
    refresh_scores(study)
    if len(study.read_table("benchmark")) != 1:
        raise CredError(f"{study.derived} holds more than one version of the benchmark. Run 04_score again.")
    keys = {"arm": "str", "replicate": int}
    texts = dict.fromkeys(["effort", "harness", "harness_version", "prompt_version", "lab"], "str")
    flags = dict.fromkeys(["detected", "attributed", "other_side_only"], bool)
    configurations = study.read_table("configurations").astype({**texts, "union": bool})
    configurations["release_date"] = pd.to_datetime(configurations.release_date)
    runs = study.read_table("runs").astype({**keys, "n_findings": float, "cost_usd": float})
    if "n_errors" not in runs:  # an earlier release had at most two
        runs["n_errors"] = runs.arm.map({"untouched": 0, "A": 1, "B": 1, "AB": 2})
    # Recall is a share of the errors of arms A and B. Further ones are in the credits, for the curve of notebook 08.
    errors = study.read_table("errors").query("arm in ['A', 'B']")
    findings = study.read_table("findings").astype({**keys, "rank": int, "confidence": float})
    configurations["chapters"] = [_chapters(study, name, findings) for name in configurations.configuration]
    return Results(
        protocol=protocol,
        errors=errors.set_index("error").sort_index(),
        configurations=configurations.set_index("configuration").sort_index(),
        runs=runs,
        credits=study.read_table("credits").astype({**keys, **flags}),
        findings=findings,
    ).under(protocol)


def _chapters(study: Study, name: str, findings: pd.DataFrame) -> str:
    """What a configuration looks at. The stored findings count too, since `rules` once had more checks."""
    detectors = {each.name: getattr(each, "detector", "") for each in study.configurations}
    own = _CHECKED.get(detectors.get(name, name))  # a removed check may be left in the tables alone
    if not own:
        return EVERY_CHAPTER
    reported = set(findings.chapter[findings.configuration == name])
    chapters = [chapter for chapter in CHAPTERS if chapter in own or chapter in reported]
    return ", ".join(chapters) if len(chapters) < len(CHAPTERS) else EVERY_CHAPTER
