"""Hands the instances to a tool that runs elsewhere, and takes its findings back from a table."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from cred_pipeline.benchmark.instances import Instance
from cred_pipeline.benchmark.outside import read_findings
from cred_pipeline.models.workspace import write_workspace
from cred_pipeline.review.result import Review
from cred_pipeline.runtime.sheets import Sheet, read_sheet
from cred_pipeline.runtime.store import digest
from cred_pipeline.study import Study
from cred_pipeline.study.configurations import ImportedConfiguration

_TEXTS = ("quote", "file", "chapter", "code", "severity", "rationale")


def imported_reviews(study: Study, tool: ImportedConfiguration, instances: list[Instance]) -> list[Review | None]:
    """A review for each instance, or None where the table has no row for it. Those instances are exported.

    A row names its instance by a hash of the files, so a finding about an earlier version is never scored.
    """
    path = study.folder / tool.findings.expanduser()
    reviews: list[Review | None] = [None] * len(instances)
    if path.exists():
        sheet = read_sheet(path, required=["instance", "quote"])
        names = sheet.cells.instance.str.lower()
        if (names == "").any():
            raise sheet.fault(names.index[names == ""][0], "the column `instance` is empty.")
        numbers = pd.DataFrame({name: sheet.numbers(name) for name in ("line", "confidence", "cost_usd")})
        for index, instance in enumerate(instances):
            if (own := names == instance.workspace).any():
                reviews[index] = _review(study, sheet, numbers[own], instance)
        if unknown := list(names.index[~names.isin([each.workspace for each in instances])]):
            print(
                f"{tool.name}: rows of {path} that name no present instance of its arms, and were passed over: "
                f"{len(unknown)}. The first is row {unknown[0]}.",
                file=sys.stderr,
            )
    _export(study, tool, path, [each for each, review in zip(instances, reviews, strict=True) if review is None])
    return reviews


def _review(study: Study, sheet: Sheet, numbers: pd.DataFrame, instance: Instance) -> Review:
    """`numbers` has the instance's rows. One with no quote says that the tool ran and found nothing."""
    files = instance.texts(study)
    items: list[dict[str, Any]] = []
    for row in numbers.index:
        cells = sheet.cells.loc[row]
        if cells.quote:
            item = {name: cells.get(name) for name in _TEXTS} | numbers.loc[row].dropna().to_dict()
            item["counterpart"] = {"quote": cells.get("counterpart_quote"), "file": cells.get("counterpart_file")}
            if (alone := read_findings([item], files, study.codebook)).status != "ok":
                raise sheet.fault(row, alone.detail.partition(": ")[2] or alone.detail)
            items.append(item)
        elif any(cells.get(name) for name in ("chapter", "code", "severity")):
            raise sheet.fault(row, "this finding has no quote. If the tool found nothing, give only the instance.")
    costs = numbers.cost_usd.dropna()
    if costs.nunique() > 1 or (costs < 0).any():
        raise sheet.fault(costs.index[-1], "cost_usd is for the whole instance, so give one amount of zero or more.")
    return replace(read_findings(items, files, study.codebook), cost_usd=float(costs.iloc[0]) if len(costs) else None)


def _export(study: Study, tool: ImportedConfiguration, table: Path, waiting: list[Instance]) -> None:
    folder = study.build / "to_check" / digest(tool.name)[:8]
    shutil.rmtree(folder, ignore_errors=True)
    if not waiting:
        return
    for instance in sorted(waiting, key=lambda each: each.workspace):
        write_workspace(folder / instance.workspace, instance.texts(study))
    print(
        f"{tool.name}: instances with no row in {table}: {len(waiting)}. Run the tool on each folder in {folder}. "
        "Where it finds nothing, add a row with the folder's name under `instance` and no quote.",
        file=sys.stderr,
    )
