import pandas as pd
import pytest

from cred_pipeline.agency.counts import read_counts
from cred_pipeline.agency.scoring import CHECKS
from cred_utils.analysis.agency_cells import KEY
from cred_utils.errors import CredError
from tests.agency_runs import counts_of, simulated_runs

RUN = {"model": "a", "task": "ols", "language": "R", "prompt": "few-shot", "agency": "agent", "success": 1}
COUNT = {name: value for name, value in RUN.items() if name != "success"} | {"runs": 3, "successes": 2}


def read(folder, *rows):
    pd.DataFrame(rows, dtype=object).to_csv(folder / "runs.csv", index=False)
    return read_counts(folder / "runs.csv")


def test_an_accent_names_one_task_however_it_is_encoded(tmp_path):
    assert read(tmp_path, RUN | {"task": "caf\u00e9"}, RUN | {"task": "cafe\u0301"}).table.runs.tolist() == [2]


def test_runs_and_counts_agree_however_they_are_saved(tmp_path):
    runs = simulated_runs(tasks=2)
    expected = counts_of(runs, tmp_path)[[*KEY, "runs", "successes"]]
    assert set(expected.task) == {"000", "001"} and expected.successes.sum() == runs.success.sum()
    typed = expected.rename(columns={"language": "Software"}).assign(
        prompt=expected.prompt.str.replace("-", "_").str.upper(),
        agency=expected.agency.replace({"agent": "Constrained agent", "self-repair": "self repair"}),
    )
    typed[::-1].to_csv(tmp_path / "counts.csv", sep=";", index=False, encoding="utf-8-sig", lineterminator="\r\n\r\n")
    runs.to_excel(tmp_path / "runs.xlsx", index=False)
    for name in ("counts.csv", "runs.xlsx"):
        pd.testing.assert_frame_equal(read_counts(tmp_path / name).table[list(expected)], expected)


def test_work_that_never_ran_is_not_a_failure(tmp_path):
    skipped = RUN | {"status": "not_run", "success": None, "source": "measured"}
    found = read(tmp_path, RUN | {"status": "run", "source": "recorded", "cost": 2}, skipped)
    assert (found.table.runs.sum(), found.not_run, found.sources, found.unused_columns) == (
        1,
        1,
        ("recorded",),
        ("cost",),
    )
    assert read(tmp_path, skipped).table.empty


def test_a_strict_column_is_named_as_unused_unless_the_checks_give_it(tmp_path):
    assert read(tmp_path, RUN | {"strict": 1}).unused_columns == ("strict",)
    assert read(tmp_path, COUNT | {"strict": 1}).unused_columns == ("strict",)
    assert read(tmp_path, RUN | dict.fromkeys(["strict", *CHECKS], 1)).unused_columns == ()


def test_a_header_alone_has_no_runs(tmp_path):
    assert counts_of(simulated_runs()[:0].assign(status="run", failure=""), tmp_path).empty


def test_a_task_without_a_dataset_is_a_cluster_of_its_own(tmp_path):
    tasks = {"ols": "A", "logit": "A", "A": None, "cox": None}
    assert (
        read(tmp_path, *(RUN | {"task": task, "dataset": name} for task, name in tasks.items())).table.dataset.nunique()
        == 3
    )


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([RUN | {"language": "Julia"}], "row 2: unknown language 'Julia'"),
        ([RUN, RUN | {"agency": "agnet"}], "row 3.*Did you mean 'agent'"),
        ([RUN | {"status": "failed"}], "unknown status"),
        ([RUN | {"success": 0.5}], "success is '0.5'"),
        ([RUN | {"success": None}], "success is empty"),
        ([RUN | {"task": None}], "task is empty"),
        ([RUN | {"model": "Pooled"}], "Rename the model"),
        ([RUN | {"failure": "loud"}], "succeeded"),
        ([RUN | {"cost_usd": -1}], "negative"),
        ([RUN, RUN | {"task": "OLS"}], "letter case"),
        ([RUN, RUN | {"task": "ols."}], "full stop"),
        ([RUN | {"dataset": "A"}, RUN | {"dataset": "B"}], "another dataset"),
        ([RUN | {"repetition": 1}] * 2, "row 3: an earlier row"),
        ([COUNT] * 2, "row 3: an earlier row"),
        ([COUNT | {"successes": 4}], "from 0 to runs"),
        ([COUNT | {"runs": None}], "filled in"),
        ([COUNT | {"runs": 10**9}], "at most"),
        ([COUNT | RUN], "not both"),
        ([RUN | {"software": "R"}], "Keep one"),
    ],
)
def test_faults_are_named(tmp_path, rows, cause):
    with pytest.raises(CredError, match=cause):
        read(tmp_path, *rows)
