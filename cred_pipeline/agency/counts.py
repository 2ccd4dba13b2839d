"""Reads a table of agency runs, or of counts, into one row for each model, task and cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cred_pipeline.agency.scoring import CHECKS
from cred_pipeline.runtime.sheets import Sheet, read_sheet
from cred_utils.analysis.agency_cells import ALL, KEY, LEVELS, POOLED, TOTALS, bare_label
from cred_utils.errors import CredError, suggest

_MOST_RUNS = 10**6
_TRUTH = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "yes"), 1),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "no"), 0),
}
_MISSING = ("", "na", "n/a", "nan")
_SHARED = {*KEY, "software", "dataset", "status", "source", "shared_first_attempt", "cost_usd"}
_OF_RUNS = {"success", "success_authors", "repetition", "failure", *CHECKS}
_HARNESS = {"cause", "executions", "input_tokens", "output_tokens"}  # notebook 11's, and not needed here


@dataclass(frozen=True)
class Counts:
    """`table` has KEY, `dataset`, `shared_first_attempt` and TOTALS. A total is NaN if one run in it is unknown."""

    table: pd.DataFrame
    not_run: int
    sources: tuple[str, ...]
    unused_columns: tuple[str, ...]


def read_counts(path: Path, *, prompts: Sequence[str] = ()) -> Counts:
    """Read a CSV or Excel table with a row for each run (`success`) or for each count (`runs` and `successes`).

    Rows whose `status` is `not_run` are left out, since work that never ran did not fail.
    `prompts` names a study's own prompts, which the table may hold beside the bundled two.
    """
    sheet = read_sheet(path, required=("prompt", "agency"))
    columns, planned = set(sheet.cells), len(sheet.cells)
    if (by_run := "success" in columns) == ({"runs", "successes"} <= columns):
        raise CredError(f"{path} needs either the column success, or the columns runs and successes, and not both.")
    if {"language", "software"} <= columns:
        raise CredError(f"{path} has both the columns language and software. Keep one.")
    cells = sheet.cells.rename(columns={"software": "language"})
    if "status" in cells:
        cells = cells[_labels(sheet, "status", {"run": True, "not_run": False}).astype(bool)]
    sheet = Sheet(path, cells, sheet.separator)

    rows = _keys(sheet, prompts).join(_runs(sheet) if by_run else _totals(sheet))
    rows["cost_usd"] = sheet.numbers("cost_usd")
    rows["shared_first_attempt"] = _truth(sheet, "shared_first_attempt").eq(1)
    _refuse(sheet, rows.cost_usd < 0, "cost_usd is negative.")
    if not by_run or "repetition" in cells:
        repeated = rows[KEY].assign(repetition=cells["repetition"] if by_run else "").duplicated()
        same = "model, task, cell and repetition" if by_run else "model, task and cell"
        _refuse(sheet, repeated, f"an earlier row has the same {same}. Keep one, or add the column that parts them.")
    if rows.runs.sum() > _MOST_RUNS:
        raise CredError(f"{path} counts {rows.runs.sum():,.0f} runs, and at most {_MOST_RUNS:,} can be analysed.")

    groups = rows[rows.runs > 0].groupby([*KEY, "dataset"])
    table = groups[TOTALS].sum(skipna=False).join(groups.shared_first_attempt.any()).reset_index()
    used = _OF_RUNS if by_run else {"runs", "successes"}
    implied = {"strict"} if by_run and set(CHECKS) <= columns else set()
    return Counts(
        table=table.astype({"runs": int, "successes": int}),
        not_run=planned - len(cells),
        sources=tuple(sorted({source.lower() for source in cells.get("source", ()) if source})),
        unused_columns=tuple(sorted(columns - _SHARED - _HARNESS - used - implied)),
    )


def _keys(sheet: Sheet, prompts: Sequence[str]) -> pd.DataFrame:
    keys = pd.DataFrame({"model": "model", "task": ALL, "language": ALL}, index=sheet.cells.index)
    for column in {"model", "task"} & set(sheet.cells):
        keys[column] = _names(sheet, column)
        _refuse(sheet, keys[column] == "", f"{column} is empty.")
    _refuse(sheet, keys.model.str.lower() == POOLED, f"'{POOLED}' is kept for all models together. Rename the model.")
    for column, levels in (LEVELS | {"prompt": (*LEVELS["prompt"], *prompts)}).items():
        if column in sheet.cells:
            papers = {"constrained agent": "agent"} if column == "agency" else {}
            keys[column] = _labels(sheet, column, {level: level for level in levels} | papers)
    named = _names(sheet, "dataset") if "dataset" in sheet.cells else pd.Series("", index=keys.index, dtype="str")
    named = named.where(named != "")
    first = named.groupby(keys.task).transform("first")
    _refuse(sheet, named.notna() & (named != first), "an earlier row gives this task another dataset.")
    return keys.assign(dataset=first.fillna("task " + keys.task))


def _runs(sheet: Sheet) -> pd.DataFrame:
    success = _truth(sheet, "success")
    _refuse(sheet, success.isna(), "success is empty. If the run never took place, drop it or set status to not_run.")
    checks = pd.DataFrame({check: _truth(sheet, check) for check in CHECKS})
    strict = _all_pass(checks).mask(success == 0, 0)
    loud = _all_pass(checks[["executed", "well_formed"]]).map({0: 1, 1: 0})
    if "failure" in sheet.cells:
        named = _labels(sheet, "failure", {"loud": 1, "silent": 0, "none": np.nan}, blank=True).astype(float)
        _refuse(sheet, named.notna() & (success == 1), "the run succeeded, yet failure is filled in.")
        loud = named.fillna(loud)
    kinds = {"loud": loud.mask(success == 1, 0), "silent": loud.map({0: 1, 1: 0}).mask(success == 1, 0)}
    successes = {"successes": success, "successes_authors": _truth(sheet, "success_authors")}
    return pd.DataFrame({"runs": 1, **successes, "strict": strict, **kinds})


def _all_pass(checks: pd.DataFrame) -> pd.Series:
    """0 if any check failed, even where another is blank. Otherwise 1, or NaN if one is blank."""
    return checks.prod(axis=1, skipna=False).mask(checks.eq(0).any(axis=1), 0)


def _totals(sheet: Sheet) -> pd.DataFrame:
    runs, successes = sheet.numbers("runs", whole=True), sheet.numbers("successes", whole=True)
    _refuse(sheet, ~successes.between(0, runs), "runs and successes must be filled in, with successes from 0 to runs.")
    return pd.DataFrame({"runs": runs, "successes": successes}).reindex(columns=TOTALS)


def _truth(sheet: Sheet, column: str) -> pd.Series:
    """1, 0, or NaN where the cell is empty or the column absent."""
    texts = sheet.cells.get(column, pd.Series("", index=sheet.cells.index, dtype="str")).str.lower()
    if (unknown := ~texts.isin([*_TRUTH, *_MISSING])).any():
        row = unknown.idxmax()
        raise sheet.fault(row, f"{column} is '{sheet.cells[column][row]}'. Write 1 or 0, true or false, or yes or no.")
    return texts.map(_TRUTH).astype(float)


def _labels(sheet: Sheet, column: str, known: dict[str, Any], *, blank: bool = False) -> pd.Series:
    """Each cell's value in `known`, whatever its letter case, spaces, hyphens and underscores."""
    values = {bare_label(name): value for name, value in known.items()} | dict.fromkeys(
        _MISSING if blank else (), np.nan
    )
    spellings = sheet.cells[column].drop_duplicates()
    for row, text in spellings.items():
        if bare_label(text) not in values:
            raise sheet.fault(row, f"unknown {column} '{text}'. {suggest(text, known)}")
    return sheet.cells[column].map({text: values[bare_label(text)] for text in spellings})


def _names(sheet: Sheet, column: str) -> pd.Series:
    """A column of names. Two that differ only in their typing are refused, since they would split a cluster."""
    names = sheet.cells[column].str.normalize("NFKC")
    seen: dict[str, str] = {}
    for row, name in names.drop_duplicates().items():
        if (first := seen.setdefault(" ".join(name.casefold().rstrip(".").split()), name)) != name:
            raise sheet.fault(
                row, f"{column} '{name}' is '{first}' but for letter case, spaces or a full stop. Use one."
            )
    return names


def _refuse(sheet: Sheet, wrong: pd.Series, cause: str) -> None:
    if wrong.any():
        raise sheet.fault(wrong.idxmax(), cause)
