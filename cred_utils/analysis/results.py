"""A study's tidy tables, and the samples that its finished runs support."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import pandas as pd

from cred_utils.errors import CredError, suggest
from cred_utils.matcher import PROTOCOLS

SINGLE = ("A", "B")
RUN = ["configuration", "host", "arm", "replicate"]
EVERY_CHAPTER = "all"
STRICT_FINDINGS = 10  # the strict protocol reads no more of a list
_UNANSWERED = ("failed", "too_long")


@dataclass(frozen=True, kw_only=True)
class Results:
    """`errors` and `configurations` are indexed by name. A sample is a sorted list of configurations.

    These are the injected errors. `defects.DefectResults` puts real defects in their place, and a method that is
    given no arms uses those of its kind.
    """

    real: ClassVar[bool] = False
    noun: ClassVar[str] = "injected error"
    needs: ClassVar[str] = "arms A and B"
    arms: ClassVar[tuple[str, ...]] = SINGLE
    protocols: ClassVar[tuple[str, ...]] = PROTOCOLS

    protocol: str
    errors: pd.DataFrame
    configurations: pd.DataFrame
    runs: pd.DataFrame
    credits: pd.DataFrame
    findings: pd.DataFrame

    def __post_init__(self) -> None:
        if "cost_estimated" not in self.configurations:  # the column is optional in format 1
            self.configurations["cost_estimated"] = False
        if "chapters" not in self.configurations:
            self.configurations["chapters"] = EVERY_CHAPTER

    def under(self, protocol: str) -> "Results":
        if protocol.lower() not in PROTOCOLS:
            raise CredError(f"There is no protocol '{protocol}'. {suggest(protocol, PROTOCOLS)}")
        return replace(self, protocol=protocol.lower())

    def errors_in(self, arms: Sequence[str] = ()) -> pd.DataFrame:
        """The errors of these arms. Arm AB holds errors A and B of the hosts that have both."""
        if "AB" not in arms:
            return self.errors[self.errors.arm.isin(arms or self.arms)]
        single = self.errors_in(SINGLE)
        return single[single.duplicated("host", keep=False)]

    def instances(self, arms: Sequence[str] = ()) -> set[tuple[str, str]]:
        """The host and arm of each paper that a configuration must have checked."""
        errors = self.errors_in(arms)
        return {(host, "AB" if "AB" in arms else arm) for host, arm in zip(errors.host, errors.arm, strict=True)}

    def runs_of(self, names: Sequence[str], arms: Sequence[str] = (), replicate: int = 1) -> pd.DataFrame:
        runs = self.runs[self.runs.host.isin({host for host, _ in self.instances(arms)})]
        return runs[runs.configuration.isin(names) & runs.arm.isin(arms or self.arms) & (runs.replicate == replicate)]

    def _completed(self, arms: Sequence[str], replicate: int = 1, *, baselines: bool = False) -> list[str]:
        needed = self.instances(arms)
        names = list(self.configurations.index[(self.configurations.kind == "baseline") == baselines])
        return [
            str(name)
            for name, runs in self.runs_of(names, arms, replicate).groupby("configuration")
            if needed <= set(zip(runs.host, runs.arm, strict=True))
        ]

    @cached_property
    def capability(self) -> list[str]:
        """Detectors that have run on every instance. A failed run has run, and is a miss."""
        return self._completed(self.arms)

    @cached_property
    def baselines(self) -> list[str]:
        return self._completed(self.arms, baselines=True)

    @cached_property
    def interference(self) -> list[str]:
        return sorted(set(self.capability) & set(self._completed(["AB"])))

    @cached_property
    def repeatability(self) -> list[str]:
        return sorted(set(self._completed(["A"])) & set(self._completed(["A"], 2)))

    @cached_property
    def incomplete(self) -> list[str]:
        return sorted(set(self.configurations.index) - {*self.capability, *self.baselines})

    def wholes(self, names: Sequence[str]) -> list[str]:
        """The `names` to average over. The single checks are left out if their union is among the names."""
        known = self.configurations.loc[list(names)]
        if not known.union.any():
            return list(names)
        is_single_check = (known.kind == "rules") & ~known.union
        return list(known.index[~is_single_check])

    def parts(self, names: Sequence[str]) -> list[str]:
        """The `names` to build an ensemble from. The checks' union is left out if a single check is among them."""
        known = self.configurations.loc[list(names)]
        is_single_check = (known.kind == "rules") & ~known.union
        if not is_single_check.any():
            return list(names)
        return list(known.index[~known.union])

    def cost_note(self, names: Sequence[str]) -> str:
        """A sentence that names those whose cost is an estimate from counted tokens, or "" if there are none."""
        estimated = [name for name in names if self.configurations.cost_estimated[name]]
        if not estimated:
            return ""
        return f"Costs that are estimates, and leave out reasoning: {', '.join(estimated)}."

    def costs(self, names: Sequence[str]) -> pd.Series:
        """Mean dollars a paper. NaN if any answer has no price, or no run has one."""
        runs = self.runs_of(names)
        runs = runs[runs.cost_usd.notna() | ~runs.status.isin(_UNANSWERED)]
        return runs.groupby("configuration").cost_usd.mean(skipna=False).reindex(names).round(10)

    def outcomes(self, names: Sequence[str], arms: Sequence[str] = (), replicate: int = 1) -> pd.DataFrame:
        """One row for each configuration and error, with the error's chapter, severity and edited file."""
        runs = self.runs_of(names, arms, replicate)[[*RUN, "status", "n_findings"]]
        credits = self.credits[self.credits.protocol == self.protocol].merge(runs, on=RUN)
        credits = credits.join(self.errors_in(arms).drop(columns=["host", "arm"]), on="error", how="inner")
        if len(credits) != len(names) * len(self.errors_in(arms)):
            raise CredError("The tables of errors, runs and credits do not belong together. Run 04_score again.")
        credits["detected"] &= credits.status == "ok"
        credits["attributed"] &= credits.detected
        return credits.reset_index(drop=True)

    def detections(self, names: Sequence[str], arms: Sequence[str] = (), replicate: int = 1) -> pd.DataFrame:
        """True where the configuration (column) detected the error (row)."""
        wide = self.outcomes(names, arms, replicate).pivot(index="error", columns="configuration", values="detected")
        return wide.reindex(index=self.errors_in(arms).index, columns=list(names)).astype(bool)

    def outcomes_in_every_arm(self) -> pd.DataFrame:
        """A row for each error of each first run of the capability sample. `n_errors` counts those of its instance."""
        runs = self.runs[self.runs.configuration.isin(self.capability) & (self.runs.replicate == 1)]
        credits = self.credits[self.credits.protocol == self.protocol].merge(runs[[*RUN, "status"]], on=RUN)
        credits["detected"] &= credits.status == "ok"
        return credits.assign(n_errors=credits.groupby(RUN).error.transform("size"))

    def scored_findings(self, names: Sequence[str]) -> pd.DataFrame:
        """The findings on the instances. `hit` marks one that was credited with an error, and not a repeat of it."""
        runs = self.runs_of(names)
        found = self.findings.merge(runs.loc[runs.status == "ok", RUN], on=RUN).sort_values([*RUN, "rank"])
        credited = self.outcomes(names).query("detected").finding
        return found.assign(hit=found.finding.isin(set(credited)) & ~found.finding.duplicated()).reset_index(drop=True)

    def judged_findings(self, names: Sequence[str]) -> pd.DataFrame:
        """The findings that count as right or wrong. With injected errors all do, as in the paper."""
        return self.scored_findings(names)

    def caption(self, sample: str, names: Sequence[str], arms: Sequence[str] = (), *, both: bool = False) -> str:
        """A figure's subtitle: its sample, protocol, failed runs and source. `both` names the two protocols."""
        errors, runs = self.errors_in(arms), self._runs_behind(sample, names, arms)
        detectors = sum(self.configurations.kind[list(names)] != "baseline")
        protocol = f"protocols {' and '.join(PROTOCOLS)}" if both else f"protocol {self.protocol}"
        return (
            f"{sample} sample: {count(detectors, 'configuration')}, {count(len(errors), self.noun)} in "
            f"{count(errors.host.nunique(), 'host')}, {protocol}. {self.provenance(runs)}"
            f"{self.under('strict').cap_note(runs) if both else self.cap_note(runs)}"
        )

    def cost_caption(self, names: Sequence[str]) -> str:
        """The subtitle of a figure of the capability sample that shows costs."""
        return f"{self.caption('Capability', names)} {self.cost_note(names)}".strip()

    def cap_note(self, runs: pd.DataFrame) -> str:
        """A sentence, after a space, on the runs that list more findings than `strict` reads. Otherwise ""."""
        runs = runs[runs.configuration.map(self.configurations.kind) != "baseline"]
        longer = (runs.n_findings > STRICT_FINDINGS).sum()
        if self.protocol != "strict" or not longer:
            return ""
        return (
            f" Strict counts only the first {STRICT_FINDINGS} findings, and there are more in {count(longer, 'run')}."
        )

    def provenance(self, runs: pd.DataFrame) -> str:
        """Two sentences for a subtitle: how many of these runs failed, and whether they were measured or recorded."""
        sources = " and ".join(sorted(set(self.configurations.source[runs.configuration])))
        return f"Failed runs, counted as misses: {(runs.status != 'ok').sum():,} of {len(runs):,}. Source: {sources}."

    def _runs_behind(self, sample: str, names: Sequence[str], arms: Sequence[str]) -> pd.DataFrame:
        """The runs that a sample's figures rest on. Two of the samples compare `arms` with other runs."""
        runs = self.runs_of(names, arms)
        if sample == "Repeatability":
            return pd.concat([runs, self.runs_of(names, arms, replicate=2)])
        if sample == "Interference":
            alone = self.runs_of(names)
            return pd.concat([runs, alone[alone.host.isin(runs.host)]])
        return runs


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
