import subprocess

import pytest

from cred_pipeline.adjudication.labels import read_labels
from cred_pipeline.cli import main
from cred_pipeline.runtime.sheets import read_sheet, write_sheet
from cred_pipeline.study import load_study
from tests.reviews import IDS, QUOTES, label, paper, scanned_review


@pytest.fixture
def review(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return scanned_review(tmp_path)


def cred(*arguments):
    return main(["review", *map(str, arguments), "--study", "study.yml"])


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_sheet_goes_out_blind_and_comes_back(review, tmp_path, suffix, capsys):
    label(review, "bo", *["false alarm"] * 4)
    path = tmp_path / f"ann.{suffix}"
    assert cred("export", "Ann", path) == 0
    cells = read_sheet(path, required=["finding"]).cells
    assert cells.finding.tolist() == IDS and cells.quote.tolist() == QUOTES
    assert set(cells.label) == {""} and not {"confidence", "configuration", "opinions"} & set(cells)
    write_sheet(
        path, cells.assign(label=["Valid defect", "FALSE_ALARM", "", "unclear"], minutes=["1.5", "", "", "2"])[::-1]
    )
    assert cred("import", path, "--by", "person") == 0
    own = read_labels(review.study.labels).of("ann")
    assert [(each.label, each.seconds) for each in own.values()] == [
        ("valid", 90),
        ("false alarm", None),
        ("unclear", 120),
    ]
    assert "New: 3. Changed: 0. Left: 1." in capsys.readouterr().out
    assert cred("export", "ann", path) == 2


def test_a_sheet_saved_with_semicolons_is_read_and_a_model_has_no_time(review, tmp_path):
    (tmp_path / "s.csv").write_bytes(b"\xef\xbb\xbfFinding;Reviewer;Label;Minutes\r\n;;;\r\nf1;M;valid;0,5\r\n")
    assert cred("import", "s.csv", "--by", "model") == 0
    labels = read_labels(review.study.labels)
    assert labels.by_model and labels.of("m")["f1"].seconds is None


def test_exporting_and_importing_unchanged_keeps_the_times(review):
    label(review, "ann", "valid", seconds=7.3)
    before = (review.study.labels / "ann.json").read_text()
    assert cred("export", "ann", "a.xlsx") == cred("import", "a.xlsx", "--by", "person") == 0
    assert (review.study.labels / "ann.json").read_text() == before


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("f2,ann,vaild,", "row 3: 'vaild' is not a label. Did you mean 'valid'?"),
        ("f9,ann,valid,", "row 3: 'f9' is not a finding"),
        ("f1,ann,unclear,", "labelled twice"),
        ("f2,bo,valid,", "one reviewer"),
        ("f2,ann,valid,-3", "minutes must lie"),
    ],
)
def test_one_bad_row_stores_nothing(review, tmp_path, capsys, row, cause):
    (tmp_path / "s.csv").write_text(f"finding,reviewer,label,minutes\nf1,ann,valid,\n{row}\n")
    assert cred("import", "s.csv", "--by", "person") == 2
    assert cause in capsys.readouterr().err and not review.study.labels.exists()


def test_the_consensus_sheet_holds_the_disagreements(review, tmp_path):
    label(review, "ann", "valid", "valid", "valid", "valid")
    label(review, "bo", "valid", "unclear", "valid", "valid")
    assert cred("export", "consensus", "c.csv") == 0
    cells = read_sheet(tmp_path / "c.csv", required=["finding"]).cells
    assert cells[["finding", "opinions"]].to_numpy().tolist() == [["f1", "ann: valid.\nbo: unclear."]]


def test_the_sample_prints_as_a_corpus(review, capsys):
    assert cred("sample") == 0
    assert capsys.readouterr().out == "corpus:\n- papers/p0\n- papers/p1\n- papers/p2\n"


def test_an_added_column_is_ignored_and_a_blank_cell_erases_nothing(review, tmp_path):
    for rows in ("f1,O'Neil,valid,Why,yes\nf2,O’Neil,unclear,,", "f1,O'Neil,valid,,\nf2,O'Neil,,Later,"):
        (tmp_path / "s.csv").write_text(f"finding,reviewer,label,note,Ask Bo?\n{rows}\n")
        assert cred("import", "s.csv", "--by", "person") == 0
    own = read_labels(review.study.labels).of("o'neil")
    assert [(each.label, each.note) for each in own.values()] == [("valid", "Why"), ("unclear", "Later")]


def test_labels_survive_git_clean(review, tmp_path):
    subprocess.run("git init -q && git add study.yml papers", shell=True, check=True)
    label(review, "ann", "valid")
    subprocess.run(["git", "clean", "-xfdq"], check=True)
    assert read_labels(load_study(review.study.file).labels).of("ann")[IDS[0]].label == "valid"


def test_the_sample_needs_no_current_scan(review, tmp_path, capsys):
    paper(tmp_path / "papers" / "p3", "A new paper.")
    assert cred("sample") == 0 and "papers/p3" in capsys.readouterr().out
