"""`cred verify --since`, with a model that reports a defect once and then falls silent."""

import json
from pathlib import Path

import pytest

from cred_pipeline.cli import main
from tests.mocks import Service
from tests.packages import document, effect_table, small_package, write_package

CLAIM, CALL = "Errors are clustered by state.", "fit <- feols(y ~ x, d, cluster = ~county)"
PAPER = f"We study wages. {CLAIM} The sample is large."
CODE = f"d <- read.csv('d.csv')\n{CALL}\nprint(fit)\n\nd <- d[-1, ]\n{CALL}\nsummary(fit)\n"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")


@pytest.fixture
def verify(capsys):
    def run(*arguments):
        status = main(["verify", "--json", "--trust", *map(str, arguments)])
        return status, *map(json.loads, capsys.readouterr().out.splitlines())

    return run


@pytest.fixture
def submit(verify):
    def run(name, *options, paper=PAPER, code=CODE, script="a.R", quote=None):
        write_package(Path(name), {"paper.tex": document(paper), script: code})
        finding = {"quote": quote, "file": "paper.tex", "line": None, "chapter": "PCI", "code": "PCI-EST"}
        finding |= {"rationale": "They differ.", "severity": "minor", "confidence": 60}
        finding |= {"counterpart": {"quote": "cluster = ~county", "file": script, "line": 2}}
        with Service(json.dumps({"findings": [finding] if quote else []})) as service:
            model = ["--depth", "quick", "--model", "local", "--base-url", f"{service.url}/v1"]
            return verify(name, "--no-run", "--out", f"on-{name}", *model, *options)

    return run


def counts(result):
    return tuple(result["since"][key] for key in ("fixed", "still_there", "new"))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, (0, 1, 0)),
        ({"quote": "clustered by state"}, (0, 1, 0)),
        ({"paper": PAPER.replace("large", "small").replace(" by ", "\n  by ")}, (0, 1, 0)),
        ({"script": "code/main.R", "code": f"# New\n\n{CODE}"}, (0, 1, 0)),
        ({"code": CODE.replace(CALL, f"{CALL}  # checked")}, (0, 1, 0)),
        ({"code": CODE.replace(f"{CALL}\nsummary", "summary")}, (0, 1, 0)),
        ({"code": CODE.replace("print", "str")}, (0, 1, 0)),
        ({"paper": PAPER.replace("state", "region"), "quote": "Errors are clustered by region."}, (0, 1, 0)),
        ({"quote": "We study wages."}, (0, 1, 1)),
        ({"paper": PAPER.replace("state", "county")}, (1, 0, 0)),
        ({"paper": PAPER.replace(CLAIM, f"\n% {CLAIM}\n")}, (1, 0, 0)),
        ({"code": CODE.replace("county", "state", 1)}, (1, 0, 0)),
        ({"code": CODE.replace(CALL, f"# {CALL}")}, (1, 0, 0)),
    ],
)
def test_a_defect_is_fixed_only_if_its_text_or_code_changed(submit, changes, expected):
    submit("first", quote=CLAIM)
    status, result = submit("second", "--since", "on-first", **changes)
    assert (counts(result), status) == (expected, 0 if expected[0] else 1)
    assert ("have addressed" if expected[0] else "(raised before)") in Path(result["letter"]).read_text()


def test_a_defect_is_carried_through_each_round_at_its_new_line(submit):
    submit("first", quote=CLAIM)
    submit("second", "--since", "on-first", paper=f"\n\n{PAPER}")
    status, result = submit("third", "--since", "on-second", paper=f"\n\n\n\n{PAPER}")
    assert (status, [(each["line"], each["repeated"]) for each in result["findings"]]) == (1, [(7, False)])
    assert counts(submit("fourth", "--since", "on-third", paper="We study wages.")[1]) == (1, 0, 0)


def test_a_waiting_review_does_not_replace_the_report_that_it_is_compared_with(submit, verify):
    submit("p", quote=CLAIM)
    write_package(Path("p"), {"paper.tex": document("We study wages.")})
    for _ in range(2):
        status, result = verify("p", "--no-run", "--route", "offline", "--out", "on-p", "--since", "on-p")
        assert (status, counts(result)) == (2, (1, 0, 0))


def test_a_table_that_differed_stands_until_a_run_gives_it(verify):
    root = small_package(Path("p"), "Wages rose.", **{"tables/main.tex": effect_table("0.35")})
    assert verify(root, "--out", "first")[0] == 1
    script = root / "code/01_run.py"
    script.write_text(script.read_text().replace("0.20, 0.30", "0.30, 0.40"))
    assert counts(verify(root, "--since", "first", "--no-run")[1]) == (0, 1, 0)
    status, result = verify(root, "--since", "first")
    assert (status, counts(result)) == (0, (1, 0, 0))


def test_renamed_packages_are_paired_by_their_text_and_a_stranger_is_not_cleared(verify):
    wrong = "Table~\\ref{tab:main} shows that treated wages rose by 0.25 (SE 0.03)."
    verify(small_package(Path("a"), wrong), small_package(Path("b")), "--no-run", "--out", "first")
    stranger = write_package(Path("z"), {"paper.tex": document("Other."), "a.R": CODE})
    later = small_package(Path("x")), small_package(Path("y"), f"\n{wrong}"), stranger
    status, x, y, z = verify(*later, "--no-run", "--since", "first")
    assert (x["since"]["package"], y["since"]["package"], counts(y)) == ("b", "a", (0, 1, 0))
    assert (status, z["since"], "No earlier report" in z["warning"]) == (2, None, True)


def test_a_folder_without_reports_is_refused(capsys):
    assert main(["verify", str(small_package(Path("p"))), "--since", "absent"]) == 2
    assert "no saved report in absent" in capsys.readouterr().err
