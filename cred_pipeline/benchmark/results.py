"""Reads a study's tidy tables for the analysis."""

import pandas as pd

from cred_pipeline.study import Study
from cred_utils.analysis.results import Results
from cred_utils.errors import CredError, NotReady
from cred_utils.matcher import PROTOCOLS


def load_results(study: Study, protocol: str = PROTOCOLS[0]) -> Results:
    """Stops with `NotReady` unless some detector has finished arms A and B."""
    if len(study.read_table("benchmark")) != 1:
        raise CredError(f"{study.derived} holds more than one version of the benchmark. Run 04_score again.")
    keys = {"arm": "str", "replicate": int}
    texts = dict.fromkeys(["effort", "harness", "harness_version", "prompt_version", "lab"], "str")
    flags = dict.fromkeys(["detected", "attributed", "other_side_only"], bool)
    configurations = study.read_table("configurations").astype({**texts, "union": bool})
    configurations["release_date"] = pd.to_datetime(configurations.release_date)
    results = Results(
        protocol=protocol,
        errors=study.read_table("errors").set_index("error").sort_index(),
        configurations=configurations.set_index("configuration").sort_index(),
        runs=study.read_table("runs").astype({**keys, "n_findings": float, "cost_usd": float}),
        credits=study.read_table("credits").astype({**keys, **flags}),
        findings=study.read_table("findings").astype({**keys, "rank": int, "confidence": float}),
    ).under(protocol)
    if not results.capability:
        raise NotReady(
            "No detector has run on every instance of arms A and B. Add `- {name: rules, detector: rules}` under "
            "`configurations:` in the study file, or finish the runs, with notebooks 03 and 04."
        )
    return results
