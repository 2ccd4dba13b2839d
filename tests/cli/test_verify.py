import json
import shutil

import pytest

from cred_pipeline.cli import main
from tests.mocks import Service, error
from tests.packages import document, effect_table, small_package

WRONG = "Table~\\ref{tab:main} shows that treated wages rose by 0.25 (SE 0.03)."


def cred(capsys, *arguments):
    status = main([*map(str, arguments), "--json", "--trust"])
    return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")


def reply(*quotes):
    usual = {"file": "paper.tex", "line": 3, "chapter": "PTI", "code": "PTI-NUM", "rationale": "They differ."}
    return json.dumps({"findings": [usual | {"quote": each, "severity": "minor", "confidence": 60} for each in quotes]})


def test_packages_of_one_name_come_in_order_with_reports_of_their_own(tmp_path, capsys):
    wrong, clean = small_package(tmp_path / "a/v1", WRONG), small_package(tmp_path / "b/v1")
    status, (first, second) = cred(capsys, "verify", wrong, clean)
    (finding,) = first["findings"]
    assert (status, first["package"], second["findings"]) == (1, str(wrong), [])
    assert (finding["file"], finding["line"], finding["chapter"]) == ("paper.tex", 3, "PTI")
    assert finding["counterpart"]["quote"] in effect_table()
    assert len(list((tmp_path / "cred-report").glob("*-v1-*.html"))) == 2


def test_no_findings_is_never_called_verified(tmp_path, capsys):
    assert main(["verify", "--no-run", str(small_package(tmp_path / "p"))]) == 0
    shown = capsys.readouterr().out
    assert "does not verify" in shown
    assert "Reproduction was not checked" in shown


def test_a_bad_package_exits_2_and_the_others_are_still_checked(tmp_path, capsys):
    (tmp_path / "paper.pdf").write_bytes(b"%PDF-1.7")
    status, (bad, good) = cred(capsys, "verify", "paper.pdf", small_package(tmp_path / "p", WRONG))
    assert (status, len(good["findings"])) == (2, 1)
    assert "damaged" in bad["error"]


def test_nothing_is_written_into_the_package(tmp_path, capsys, monkeypatch):
    root = small_package(tmp_path / "p")
    before = set(root.rglob("*"))
    monkeypatch.chdir(root / "code")
    assert cred(capsys, "verify", "..")[0] == 0
    assert cred(capsys, "verify", "..", "--out", "report")[0] == cred(capsys, "rbd", "..", "--out", ".")[0] == 2
    assert set(root.rglob("*")) == before


def test_the_papers_text_stays_text_in_the_report(tmp_path, capsys):
    _, (result,) = cred(capsys, "verify", small_package(tmp_path / "p", f"<script>alert(1)</script> Now. {WRONG}"))
    page = (tmp_path / result["report"]).read_text()
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert page.count("<mark>") == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_a_zip_from_windows_gives_the_same_result(tmp_path, capsys, encoding):
    clean, saved = small_package(tmp_path / "p", f"Café. {WRONG}"), tmp_path / "mon étude"
    shutil.copytree(clean, saved)
    for path in (path for path in saved.rglob("*") if path.is_file()):
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    _, (first, second) = cred(capsys, "verify", clean, shutil.make_archive(saved, "zip", tmp_path, saved.name))
    assert first["findings"] == second["findings"] != []
    assert second["coverage"]["gate"]["verdict"] == "reproduces"


def test_a_models_findings_are_merged_or_set_apart_and_stored(tmp_path, capsys):
    root = small_package(tmp_path / "p", WRONG)
    with Service(reply("rose by 0.25 (SE 0.03)", "Words that the paper lacks.")) as service:
        options = ["--depth", "quick", "--model", "local", "--base-url", service.spec().base_url]
        first, again = (cred(capsys, "verify", root, *options) for _ in range(2))
    status, (result,) = first
    assert (status, service.calls, again) == (1, 1, first)
    assert [sorted(each["detectors"]) for each in result["findings"]] == [["local", "the prose-table check"]]
    assert [each["quote"] for each in result["unlocated"]] == ["Words that the paper lacks."]


def test_a_model_that_cannot_be_reached_exits_2_with_the_checks_findings(tmp_path, capsys):
    with Service(error(401, "Bad key.")) as service:
        options = ["--depth", "quick", "--model", "local", "--base-url", service.spec().base_url]
        status, (result,) = cred(capsys, "verify", small_package(tmp_path / "p", WRONG), *options)
    assert (status, len(result["findings"]), result["coverage"]["models"]["local"]["status"]) == (2, 1, "failed")


def test_a_priced_model_is_not_called_without_a_budget(tmp_path, capsys):
    with Service(reply()) as service:
        command = ["verify", small_package(tmp_path / "p"), "--model", "gpt-4o", "--base-url", service.spec().base_url]
        assert (cred(capsys, *command)[0], service.calls) == (2, 0)
        assert (cred(capsys, *command, "--budget", "1")[0], service.calls) == (0, 1)


def test_rbd_exits_0_only_if_every_package_reproduces(tmp_path, capsys):
    good = small_package(tmp_path / "good")
    stale = small_package(tmp_path / "stale", **{"paper.tex": document(effect_table("0.52"))})
    assert cred(capsys, "rbd", good)[0] == 0
    status, results = cred(capsys, "rbd", stale, good, "--out", "kept")
    assert (status, [each["verdict"] for each in results]) == (1, ["differs", "reproduces"])
    assert next((tmp_path / "kept").glob("stale-*/generated/tables/main.tex")).read_text() == effect_table()
    assert cred(capsys, "rbd", good, "absent")[0] == cred(capsys, "rbd", good, "--rscript", "absent")[0] == 2


def test_a_fault_of_our_own_exits_2_and_accuses_no_paper(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("cred_pipeline.checks.execution.check", lambda *given: 1 / 0)
    assert main(["verify", str(small_package(tmp_path / "a")), "--no-run", "--out", str(tmp_path / "out")]) == 2
    assert "through a fault in CRED: ZeroDivisionError" in capsys.readouterr().err


def test_code_that_was_not_read_is_named(tmp_path, capsys):
    _, (result,) = cred(capsys, "verify", "--no-run", small_package(tmp_path / "p", **{"code/plots.ipynb": "{}"}))
    assert result["coverage"]["gaps"] == ["Code of another kind was not read: code/plots.ipynb."]
