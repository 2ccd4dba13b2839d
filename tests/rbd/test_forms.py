"""The ways in which a manuscript can print a result. None may hide a wrong one."""

import random
import shutil

import docx
import pytest

from cred_pipeline.package.files import read_package
from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import source_tables
from cred_pipeline.rbd import gate
from cred_pipeline.rbd.execute import Execution
from cred_pipeline.rbd.run import PackageRun, Ran
from cred_pipeline.runtime.bundled import bundled_folder
from tests.packages import document, effect_table, table, write_package

HOSTS = bundled_folder() / "data/hosts"
TABLES = sorted(
    path for path in HOSTS.rglob("*.tex") if "tabular" in (text := path.read_text()) and "documentclass" not in text
)


@pytest.fixture
def check(tmp_path, monkeypatch):
    """The gate's record for a package of `files`, whose run is taken to have written `written`."""

    def record(files, written, blocked=(), doubts=()):
        shutil.rmtree(tmp_path / "package", ignore_errors=True)
        latex = tuple((name, text) for name, text in written.items() if name.endswith(".tex"))
        others = tuple((name, text.encode()) for name, text in written.items() if not name.endswith(".tex"))
        scripts = (Ran("run.R", ".", 0, None, ""), *(Ran(script, ".", 1, None, "") for script, _ in blocked))
        done = Execution(
            planned=tuple(ran.script for ran in scripts),
            run=PackageRun(scripts, latex, others, doubts=doubts),
            verdict="not_checked" if blocked else None,
            cause="A script was blocked." if blocked else "",
            blocked=blocked,
        )
        monkeypatch.setattr(gate, "execute", lambda *args, **options: done)
        return gate.Gate().check(read_package(write_package(tmp_path / "package", files | {"run.R": "1"})))

    return record


def paper(body, preamble=""):
    return document(body).replace("\\begin{document}", f"{preamble}\n\\begin{{document}}")


def including(body, preamble="", **others):
    return lambda before, number, after: {"paper.tex": paper(body, preamble), "t.tex": before + number + after} | others


def with_commas(*parts):
    return "".join(parts).replace("{,}", "").replace(",", "").replace(".", ",")


WRAPPER = "\\newcommand{\\results}[2]{\\begin{table}\\caption{#1}\\input{#2}\\end{table}}"
# Each form takes a table's text, cut around one number, and gives the files of a package.
FORMS = {
    "input": including("\\input{t}"),
    "wrapper": including("\\results{Effects}{t}", WRAPPER),
    "nested wrapper": including("\\outer{t}", WRAPPER + "\\newcommand{\\outer}[1]{\\results{Effects}{#1}}"),
    "wrapper in a style file": including("\\results{Effects}{t}", "\\usepackage{mine}", **{"mine.sty": WRAPPER}),
    "document command": including("\\results{t}", "\\NewDocumentCommand{\\results}{O{x} m}{\\input{#2}}"),
    "primitive input": including("\\makeatletter\\@@input t \\makeatother"),
    "alias": including("\\load{t}", "\\let\\load\\input"),
    "switch": including("\\ifdraft\\input{none}\\else\\input{t}\\fi", "\\newif\\ifdraft"),
    "separate appendix": including("See the appendix.", **{"appendix.tex": document("\\input{t}")}),
    "beside a README": including("\\input{t}", **{"README.tex": document("Run the code. " * 50)}),
    "typed": lambda *parts: {"paper.tex": paper("".join(parts))},
    "starred caption": lambda *parts: {
        "paper.tex": paper("".join(parts).replace("\\end{table}", "\\caption*{A note.}\\end{table}"))
    },
    "decorated": lambda a, number, b: {
        "paper.tex": paper(f"{a}\\hi{{{number}}}{b}", "\\newcommand{\\hi}[1]{{\\bf #1}}")
    },
    "macro": lambda a, number, b: {"paper.tex": paper(f"{a}\\value{{}}{b}", f"\\def\\value{{{number}}}")},
    "scalar file": lambda a, number, b: {"paper.tex": paper(f"{a}\\input{{value}}{b}"), "value.tex": number},
    "decimal commas": lambda *parts: {"paper.tex": paper("\\input{t}"), "t.tex": with_commas(*parts)},
}


@pytest.mark.parametrize("form", FORMS)
def test_one_changed_number_of_a_bundled_table_never_reproduces(check, form):
    draw = random.Random(form)
    for path in draw.sample(TABLES, 6):
        text = path.read_text()
        cells = [cell for each in source_tables(Source("t.tex", text)) for cell in each.cells if cell.is_numeric]
        number = draw.choice([number for cell in cells for number in cell.numbers])
        start = next(at for at in range(number.start, number.end) if text[at].isdigit() or text[at] == ".")
        before, right, after = text[:start], text[start : number.end], text[number.end :]
        at = draw.choice([at for at, letter in enumerate(right) if letter.isdigit()])
        wrong = f"{right[:at]}{(int(right[at]) + draw.randint(1, 9)) % 10}{right[at + 1 :]}"
        written = {"t.tex": with_commas(text) if form == "decimal commas" else text}
        assert check(FORMS[form](before, right, after), written).verdict == "reproduces", path
        assert check(FORMS[form](before, wrong, after), written).verdict != "reproduces", (path, right, wrong)


@pytest.mark.parametrize("cell", ["0.25 $\\pm$ 0.08", "0.25\\sym{***} (0.08)", "$0.25^{\\ast\\ast}$ [0.08]"])
def test_both_numbers_of_one_cell_are_compared(check, cell):
    written = {"t.tex": table(" & Wage", f"Treated & {cell}")}
    for number in ("0.25", "0.08"):
        wrong = written["t.tex"].replace(number, "0.31")
        assert check({"paper.tex": paper(wrong)}, written).verdict == "differs"
    assert check({"paper.tex": paper(written["t.tex"])}, written).verdict == "reproduces"


@pytest.mark.parametrize(
    ("preamble", "use", "file"),
    [
        ("\\input{n}", "It is \\mean{}.", "\\newcommand{\\mean}{VALUE}\\newcommand{\\unused}{VALUE}"),
        ("", "It is \\input{n}.", "VALUE%\n"),
        ("\\input{n}", "\\finding", "\\newcommand{\\finding}{The mean of output is VALUE units a day.}"),
        ("\\input{n}", table(" & Mean", "Output & \\mean", label="tab:mean"), "\\def\\mean{VALUE}"),
    ],
    ids=["macro", "file", "sentence", "cell"],
)
def test_values_that_the_run_rewrites_are_compared(check, preamble, use, file):
    files = {
        "paper.tex": paper(use + "\\input{t}", preamble),
        "t.tex": effect_table(),
        "n.tex": file.replace("VALUE", "7.91"),
    }
    verdicts = [
        check(files, {"t.tex": effect_table(), "n.tex": file.replace("VALUE", value)}).verdict
        for value in ("7.91", "7.908", "2.41")
    ]
    assert verdicts == ["reproduces", "reproduces", "differs"]


def test_a_file_of_values_that_nothing_rewrites_is_named(check):
    files = {"paper.tex": paper("It is \\input{mean}. \\input{t}"), "t.tex": effect_table(), "mean.tex": "7.91"}
    record = check(files, {"t.tex": effect_table()})
    assert record.verdict == "not_checked"
    assert "mean.tex: not_checked, since the paper prints 7.91 from it" in record.text


def test_a_rewritten_table_does_not_vouch_for_the_macros_that_it_prints(check):
    files = {"paper.tex": paper("\\input{t}", "\\def\\effect{0.99}"), "t.tex": effect_table("\\effect")}
    assert check(files, {"t.tex": effect_table("\\effect")}).verdict == "not_checked"


@pytest.mark.parametrize(
    "body",
    [
        "\\input{absent}",
        "\\begin{table}\\caption{Hours}\\includegraphics{hours.png}\\end{table}",
        table(" & Deaths & N", "Treated & 12 & 800", "Control & 95 & 800", label="tab:deaths").replace(
            "Effects", "Deaths"
        ),
    ],
    ids=["a missing file", "a picture", "whole numbers"],
)
def test_what_is_not_accounted_for_withholds_the_verdict(check, body):
    record = check({"paper.tex": paper("\\input{t}" + body), "t.tex": effect_table()}, {"t.tex": effect_table()})
    assert (record.verdict, record.tables_matched) == ("not_checked", 1)


@pytest.mark.parametrize("name", ["t.tex", "results/t.csv"])
def test_without_a_manuscript_the_shipped_outputs_are_compared(check, name):
    text = effect_table() if name == "t.tex" else "term,b,se\ntreated,0.25,0.08123456789012\n"
    same = check({name: text}, {name: text.replace("789012", "789999")})
    assert (same.verdict, same.manuscript) == ("reproduces", ())
    assert check({name: text}, {name: text.replace("0.25", "0.52")}).verdict == "differs"
    assert check({name: text, name.replace("t.", "u."): text}, {name: text}).verdict == "not_checked"


@pytest.mark.parametrize(("first", "verdict"), [("0.25", "not_checked"), ("0.52", "differs")])
def test_after_a_blocked_script_each_table_has_its_own_verdict(check, first, verdict):
    files = {"paper.tex": paper("\\input{a}\\input{b}"), "a.tex": effect_table(), "b.tex": effect_table()}
    files["fetch.R"] = "1"
    written = {"a.tex": effect_table(first), "b.tex": effect_table("0.99")}
    record = check(files, written, (("fetch.R", "It needs a network."),), (("b.tex", "fetch.R was blocked"),))
    assert (record.verdict, record.tables[1].verdict) == (verdict, "not_checked")
    assert "fetch.R: blocked\n    It needs a network." in record.text
    assert "b.tex: not_checked, since fetch.R was blocked" in record.text


PIPES = "| | Wage |\n|---|---|\n| Treated | 0.25 |\n| | (0.08) |\n| Observations | 480 |\n\n: Effects\n"
CHUNK = "\n```{r}\nsummary(cars)\n```\n"
LITERATE = {
    "paper.qmd": f"---\ntitle: Wages\n---\n\n# Results\n\n{PIPES}{CHUNK}",
    "paper.Rmd": f"---\ntitle: Wages\n---\n\n# Results\n\n{PIPES}{CHUNK}",
    "paper.Rnw": document(f"\\section{{Results}}\n{effect_table()}\n<<>>=\nsummary(cars)\n@\n"),
}


@pytest.mark.parametrize("name", LITERATE)
def test_a_table_typed_in_a_literate_paper_is_not_confirmed_by_its_own_rendering(check, name):
    files = {name: LITERATE[name]}
    rendering = {"paper.tex": document(effect_table())} if name == "paper.Rnw" else {"paper.md": PIPES}
    assert check(files, rendering).verdict == "not_checked"
    assert check(files, {"t.tex": effect_table()}).verdict == "not_checked"  # its chunk was not run
    assert check(files, rendering | {"t.tex": effect_table()}).verdict == "reproduces"
    assert check(files, rendering | {"t.tex": effect_table("0.52")}).verdict == "differs"


def test_a_word_table_is_compared(check, tmp_path):
    word = docx.Document()
    word.add_paragraph("Table 1: Effects")
    grid = word.add_table(0, 2)
    for row in [("", "Wage"), ("Treated", "0.25"), ("", "(0.08)"), ("Observations", "480")]:
        for cell, text in zip(grid.add_row().cells, row, strict=True):
            cell.text = text
    word.save(tmp_path / "paper.docx")
    files = {"paper.docx": (tmp_path / "paper.docx").read_bytes()}
    assert check(files, {"t.tex": effect_table()}).verdict == "reproduces"
    assert check(files, {"t.tex": effect_table("0.52")}).verdict == "differs"


def test_stars_typed_beside_a_generated_value_are_not_confirmed(check):
    values = {"n.tex": "\\def\\effect{0.412}"}
    files = {"paper.tex": paper(table(" & Wage", "Treated & \\effect***"), "\\input{n}")} | values
    assert check(files, values).verdict == "not_checked"


def test_a_longer_appendix_does_not_hide_the_paper(check):
    files = {"paper.tex": document("\\input{t}"), "appendix.tex": document("More words. " * 99 + "\\input{a}")}
    record = check(
        files | {"t.tex": effect_table("0.52"), "a.tex": effect_table()},
        dict.fromkeys(["t.tex", "a.tex"], effect_table()),
    )
    assert (record.verdict, record.manuscript) == ("differs", ("paper.tex", "appendix.tex"))


def test_a_table_that_compiles_alone_is_not_taken_for_the_paper(check):
    right, wrong = document(effect_table()), document(effect_table("0.52"))
    assert check({"t1.tex": right, "t2.tex": wrong}, {"t1.tex": right, "t2.tex": right}).verdict == "differs"
