"""The papers' own defects in the place of injected errors, and what must be known of a pool that detectors made."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from scipy.special import comb

from cred_utils.analysis.intervals import over_hosts
from cred_utils.analysis.recall import recall_table
from cred_utils.analysis.results import RUN, Results, count

UNTOUCHED = "untouched"
MATCHER = "defect matcher"
LEADERBOARD = [
    *["configuration", "kind", "source", "chapters", "defects", "detected", "recall", "low", "high", "without_own"],
    *["precision", "precision_low", "precision_high", "unjudged", "findings", "failures"],
    *["cost_usd", "cost_estimated", "model_labelled"],
]


@dataclass(frozen=True, kw_only=True)
class DefectResults(Results):
    """The errors are the valid defects, and the instances are all untouched hosts, even those with no defect.

    `defects` is the whole catalogue. Each of `findings` has the `defect` that the matcher ties it to, that defect's
    `final` label, and the defect that it was `grouped` under. A finding with no final label is unjudged.
    """

    real = True
    noun = "real defect"
    needs = "the untouched papers"
    arms = (UNTOUCHED,)
    protocols = (MATCHER,)

    defects: pd.DataFrame

    @classmethod
    def of(cls, injected: Results, defects: pd.DataFrame, ties: pd.DataFrame) -> "DefectResults":
        """From the study's other tables, and its tables `defects` and `defect_findings`."""
        configurations = injected.configurations[injected.configurations.kind != "baseline"]
        defects = defects.astype({"label": "str"}).set_index("defect").sort_index()
        valid = defects.loc[defects.label == "valid", ["host", "chapter", "code", "severity", "edited"]]
        errors = valid.assign(arm=UNTOUCHED).rename_axis("error")
        runs, findings = (
            table[(table.arm == UNTOUCHED) & (table.replicate == 1) & table.configuration.isin(configurations.index)]
            for table in (injected.runs, injected.findings)
        )
        keys = ["configuration", "host", "rank"]
        findings = findings.merge(ties[[*keys, "defect", "grouped"]].astype({"rank": int}), on=keys, how="left")
        findings = findings.join(defects.label.rename("final"), on="defect")
        findings["finding"] = findings.index.astype("str")  # two identical findings may tie to two defects
        findings["place"] = findings.defect.fillna(findings.place)
        return cls(
            protocol=MATCHER,
            errors=errors,
            configurations=configurations,
            runs=runs,
            credits=_credits(runs, errors, findings),
            findings=findings,
            defects=defects,
        )

    @property
    def labelling(self) -> str:
        by_model = self.defects.model_labelled[self.defects.label.notna()].eq(True)
        if by_model.all():
            return "model-labelled"
        return "partly model-labelled" if by_model.any() else "labelled by two people"

    def under(self, protocol: str) -> "DefectResults":
        """The protocols concern injected errors, so this changes nothing."""
        return self

    def instances(self, arms: Sequence[str] = ()) -> set[tuple[str, str]]:
        return {(host, UNTOUCHED) for host in {*self.runs.host.unique(), *self.errors.host.unique()}}

    def judged_findings(self, names: Sequence[str]) -> pd.DataFrame:
        """One finding for each judged defect that a run reports, so that repeating a true finding earns nothing."""
        findings = _one_a_defect(self.scored_findings(names).dropna(subset="final"))
        return findings.sort_index().assign(hit=findings.final == "valid")

    def caption(self, sample: str, names: Sequence[str], arms: Sequence[str] = (), *, both: bool = False) -> str:
        return (
            f"{count(len(names), 'configuration')} on {count(len(self.instances()), 'untouched paper')}, with "
            f"{count(len(self.errors), self.noun)} pooled from all findings and {self.labelling}. "
            f"{self.provenance(self.runs_of(names))}"
        )


def _one_a_defect(findings: pd.DataFrame) -> pd.DataFrame:
    """Of a run's findings on one defect, the most confident, and among equals the first."""
    return findings.sort_values(["confidence", "rank"], ascending=[False, True]).drop_duplicates([*RUN, "defect"])


def _credits(runs: pd.DataFrame, errors: pd.DataFrame, findings: pd.DataFrame) -> pd.DataFrame:
    found = _one_a_defect(findings).rename(columns={"defect": "error", "chapter": "found_chapter"})
    credits = runs[RUN].merge(errors.reset_index()[["error", "host", "chapter"]], on="host")
    credits = credits.merge(found[[*RUN, "error", "finding", "found_chapter"]], on=[*RUN, "error"], how="left")
    credits["attributed"] = credits.found_chapter == credits.pop("chapter")
    return credits.assign(protocol=MATCHER, detected=credits.finding.notna(), other_side_only=False)


def recall_without_own(results: DefectResults) -> pd.Series:
    """Each configuration's recall of the valid defects that would be in the pool had it never run.

    The rule-based checks count as one contributor, since their union repeats them. It is NaN if nothing is left.
    """
    caught, findings, kinds = results.detections(results.capability), results.findings, results.configurations.kind
    recalls = {}
    for name in results.capability:
        family = kinds.index[kinds == "rules"] if kinds[name] == "rules" else [name]
        is_own = findings.configuration.isin(family)
        only_own = set(findings.grouped[is_own]) - {*findings.grouped[~is_own], *findings.defect[~is_own]}
        recalls[name] = caught.loc[~caught.index.isin(only_own), name].mean()
    return pd.Series(recalls, dtype=float)


def unjudged(results: DefectResults) -> pd.Series:
    """Each configuration's findings that tie to no defect with a final label. They are neither true nor false."""
    findings = results.scored_findings(results.capability)
    return findings.final.isna().groupby(findings.configuration).sum().reindex(results.capability, fill_value=0)


def leaderboard(results: DefectResults) -> pd.DataFrame:
    """`recall_table`, with precision and recall without own finds. Both intervals are over hosts."""
    table = recall_table(results).rename(columns={"errors": "defects"})
    judged = results.judged_findings(results.capability)
    valid = judged.pivot(columns="configuration", values="hit")
    table[["precision", "precision_low", "precision_high"]] = over_hosts(valid, judged.host).reindex(table.index)
    return table.assign(
        without_own=recall_without_own(results),
        unjudged=unjudged(results),
        model_labelled=results.labelling.endswith("model-labelled"),
    )


def pool_growth(results: DefectResults) -> pd.DataFrame:
    """The valid defects `found` as each configuration joins the pool, the cheapest first.

    `any_order` is the mean over all orders for that many reviews, and `alone` counts what no other found.
    """
    names = list(results.costs(results.wholes(results.capability)).sort_values(kind="stable").index)
    caught = results.detections(names)
    finders = caught.sum(axis=1).to_numpy()
    reviews = range(1, len(names) + 1)
    return pd.DataFrame(
        {
            "reviews": reviews,
            "found": caught.cummax(axis=1).sum(),
            "any_order": [(1 - comb(len(names) - finders, size) / comb(len(names), size)).sum() for size in reviews],
            "alone": caught[finders == 1].sum(),
        }
    ).rename_axis("configuration")


def matcher_agreement(results: DefectResults) -> pd.DataFrame:
    """Of each configuration's `grouped` findings, those matched to the `same` defect, `another` or none."""
    grouped = results.findings.dropna(subset="grouped")
    same, untied = grouped.defect == grouped.grouped, grouped.defect.isna()
    outcomes = pd.DataFrame({"grouped": True, "same": same, "another": ~same & ~untied, "none": untied})
    return outcomes.groupby(grouped.configuration).sum()
