"""The page, the letter and the index."""

import json
import re
from pathlib import Path

import mistune
import pytest

from cred_pipeline.cli import main
from tests.documents import pdf
from tests.mocks import Service
from tests.packages import document, effect_table, small_package, table, write_package

WRONG = "Table~\\ref{tab:main} shows that treated wages rose by 0.25 (SE 0.03)."
MARKUP = "<img src=x> [a](http://b) ![c](d) *e* _f_ `g` ``` &lt; | ~~h~~"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "dummy")


def written(pattern):
    return "".join(path.read_text() for path in Path("cred-report").glob(pattern))


def review(root, *findings, options=()):
    usual = {"file": "paper.tex", "line": None, "chapter": "PCI", "code": "PCI-EST", "rationale": "They differ."}
    usual |= {"severity": "minor", "confidence": 60}
    with Service(json.dumps({"findings": [usual | each for each in findings]})) as service:
        model = ["--depth", "quick", "--model", "local", "--base-url", f"{service.url}/v1"]
        return main(["verify", str(root), "--no-run", *model, *options])


def test_the_index_and_the_terminal_rank_a_batch_alike(capsys):
    small_package(Path("clean"))
    small_package(Path("wrong"), WRONG)
    small_package(Path("broken"), **{"code/01_run.py": "def (\n"})
    assert main(["verify", "clean", "absent", "wrong", "broken", "--trust"]) == 2
    closing = capsys.readouterr().out.partition("4 packages: ")[2]
    assert closing.startswith("2 with findings, 0 unfinished, 1 with no findings, 1 could not be read.")
    for text in (closing, written("index.html")):
        assert list(dict.fromkeys(re.findall("broken|wrong|clean|absent", text))) == [
            *("broken", "wrong", "clean", "absent")
        ]
    assert all(Path("cred-report", link).is_file() for link in re.findall('href="([^#"]+)"', written("*.html")))


def test_findings_come_by_severity_under_the_papers_title():
    paper = "\\title[Short]{Wages \\& \\emph{Work}\\thanks{To all.}}\n" + document("One claim. Another claim.")
    root = write_package(Path("p"), {"paper.tex": paper})
    review(root, {"quote": "One claim.", "confidence": 99}, {"quote": "Another claim.", "severity": "severe"})
    assert "<h1>Wages &amp; Work</h1>" in written("p-*.html")
    assert re.findall(r"\w+ claim", written("*.md")) == ["Another claim", "One claim"]
    assert written("*.md").count("**Request:** Please describe what the code does") == 2


def test_a_table_is_shown_with_its_heads_and_the_differing_cell():
    main(["verify", "--trust", str(small_package(Path("p"), "Up.", **{"tables/main.tex": effect_table("0.52")}))])
    assert re.findall(r'class="differs">([^<]*)', written("p-*.html")) == ["0.52"]
    assert ">Wage</th>" in written("p-*.html")
    assert "| 0.52 | 0.25 |" in written("*.md") and "REPRODUCTION" not in written("*.md")


def test_a_packages_text_stays_text():
    files = {"paper.tex": "\\title{<img src=x>}" + document("A claim."), "<img>_a_.R": f"x <- '{MARKUP}'\n```\n# y\n"}
    root = write_package(Path("p<img>"), files)
    finding = {"file": "<img>_a_.R", "quote": files["<img>_a_.R"], "rationale": f"# {MARKUP}\n\n- i"}
    assert review(root, finding) == review(root, finding, options=["--since", "cred-report"]) == 1
    assert "<img" not in written("*.html")
    letter = mistune.html(written("*.md"))
    assert set(re.findall(r"<(\w+)", letter)) <= {"h1", "h2", "p", "ol", "ul", "li", "strong", "pre", "code"}
    assert letter.count("<h1>") == letter.count("<pre>") == 1 and "[a](http://b) ![c](d) *e* _f_ `g`" in letter


def test_a_secret_is_in_no_output_even_when_half_quoted_or_printed_by_the_run(capsys):
    script = 'password = "tr0ub4dor"\nraise ValueError("cannot log in with " + password)\n'
    root = small_package(Path("p"), **{"code/01_run.py": script})
    assert review(root, {"file": "code/01_run.py", "quote": 'password = "******'}, options=["--json"]) == 1
    assert "tr0ub" not in written("*.*") + str(capsys.readouterr())
    main(["verify", "p", "--trust"])
    assert "cannot log in with *********" in written("p-*.html")
    assert "tr0ub" not in written("*.*") + str(capsys.readouterr())


def test_a_quote_from_a_pdf_carries_its_page(capsys):
    filler = ["This paper studies what a training programme did to the wages of its members."] * 10
    root = write_package(Path("p"), {"paper.pdf": pdf(["Wages and Work", *filler], [*filler, "We cluster by state."])})
    review(root, {"file": "paper.pdf", "quote": "We cluster by state."})
    assert all("paper.pdf, page 2" in text for text in (written("p-*.html"), written("*.md"), capsys.readouterr().out))
    saved = json.loads(written("*.json"))
    assert (saved["findings"][0]["page"], saved["coverage"]["manuscript"]) == (2, ["paper.pdf"])


def test_of_two_equal_cells_only_the_one_that_differs_is_marked():
    ours, theirs = (table(" & A & B", "Treated & 0.254 & 0.317", f"N & 480 & {n}") for n in (480, 470))
    files = {"paper.tex": document("\\input{t}"), "t.tex": ours, "run.py": f"open('t.tex', 'w').write({theirs!r})\n"}
    main(["verify", "--trust", str(write_package(Path("p"), files))])
    assert re.findall(r'class="(\w+)">480', written("p-*.html")) == ["quoted", "differs"]


def test_an_edited_letter_outlives_the_next_run():
    command = ["verify", "--no-run", str(small_package(Path("p"), WRONG))]
    assert main(command) == main(command) == 1
    (letter,) = Path("cred-report").glob("*.md")
    letter.write_text("My own words.")
    main(command)
    assert written("*.kept-*") == "My own words." and "Dear authors" in letter.read_text()
