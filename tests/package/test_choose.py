import shutil

import pytest

from cred_pipeline.package.earlier import earlier_sources
from cred_pipeline.package.files import open_package, read_package
from cred_pipeline.package.prose import sentences
from cred_pipeline.package.tables import paper_tables
from cred_utils.errors import CredError
from tests.documents import pdf
from tests.packages import document, effect_table, write_package

PAPER = document("\\section{Results}\nWages rose by a lot.")
FULL = document("\\begin{abstract}We study wages.\\end{abstract}\\section{Results}")
TABLE = document(effect_table())
COMPILED = pdf(["Wages and the minimum wage", "Abstract", "We study wages. Wages rose by a lot."])
QUARTO = "---\ntitle: Wages\nabstract: We study wages.\n---\n# Results\n"


def taken(package):
    return [source.path for source in package.documents]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.R": ""}, []),
        ({"README.tex": FULL, "doc/wages.tex": PAPER}, ["doc/wages.tex"]),
        ({"CoverLetter.tex": PAPER, "response_to_editor.tex": PAPER + " ", "a/w.tex": PAPER}, ["a/w.tex"]),
        ({"a.tex": PAPER.replace("article", "scrlttr2"), "b.tex": PAPER.replace("article", "beamer")}, []),
        ({"labor_supply_response.tex": FULL, "derivations.tex": PAPER}, ["labor_supply_response.tex"]),
        ({"w.tex": "\\title{W\\thanks{See the appendix.}}" + FULL, "v1/paper.tex": FULL}, ["w.tex"]),
        ({"w.tex": "% a long stretch of comments\n" * 5000 + PAPER}, ["w.tex"]),
        ({"paper.tex": FULL, "other/w.tex": FULL, "other/tex/appendix.tex": PAPER}, ["paper.tex"]),
        ({"wage_supplement.tex": FULL}, ["wage_supplement.tex"]),
        ({"paper_with_appendix.tex": PAPER}, ["paper_with_appendix.tex"]),
        ({"tables/main.tex": TABLE, "t2.tex": TABLE}, []),
        (
            {"w.tex": PAPER, "OnlineAppendix.tex": FULL * 9, "out/appendix_t1.tex": TABLE},
            ["w.tex", "OnlineAppendix.tex"],
        ),
        ({"w.tex": PAPER, "more.tex": "\\title{Online Appendix}" + PAPER}, ["w.tex", "more.tex"]),
        ({"w.tex": PAPER, "appendix/a.tex": PAPER + " ", "appendix/a.R": "", "b.R": ""}, ["w.tex", "appendix/a.tex"]),
        ({"w.tex": PAPER, "tables.tex": TABLE, "old/appendix.tex": PAPER}, ["w.tex", "tables.tex"]),
        ({"w.tex": document("\\input{appendix}"), "appendix.tex": PAPER}, ["w.tex"]),
        ({"paper.tex": FULL, "paper_blind.tex": FULL + " ", "paper.pdf": "broken"}, ["paper.tex"]),
        ({"w.tex": PAPER, "w.pdf": COMPILED, "si.tex": PAPER, "si.pdf": COMPILED}, ["w.tex", "si.tex"]),
        ({"w.tex": PAPER, "compiled.pdf": COMPILED}, ["w.tex"]),
        ({"proof.tex": PAPER, "paper.pdf": pdf(["Another text, of another kind."])}, ["paper.pdf"]),
        ({"Smith 2020.pdf": COMPILED, "Supp. material.pdf": COMPILED}, ["Smith 2020.pdf", "Supp. material.pdf"]),
        ({"figure1.pdf": pdf(["Wages by year, 1990 to 2020"]), "lit/a.pdf": COMPILED, "README.pdf": COMPILED}, []),
        ({"lit/a.pdf": COMPILED}, []),
        ({"w.qmd": QUARTO, "w.pdf": COMPILED, "main.Rmd": "# Clean the data"}, ["w.qmd"]),
        ({"analysis.Rmd": "# Clean the data"}, []),
        ({"a.tex": PAPER, "b.tex": PAPER + " ", "cred.yml": "manuscript: b.tex"}, ["b.tex"]),
        ({"a.tex": PAPER, "b.tex": PAPER + " ", "cred.yml": "manuscript: [b.tex, a.tex]"}, ["b.tex", "a.tex"]),
    ],
)
def test_the_paper_and_its_appendices_are_taken(tmp_path, files, expected):
    package = read_package(write_package(tmp_path, files))
    assert taken(package) == expected
    assert len(package.scripts) == sum(file.endswith(".R") for file in files)


def test_two_likely_papers_need_a_choice(tmp_path):
    write_package(tmp_path, {"wages_v1.tex": FULL, "wages_v2.tex": FULL + " ", "appendix.tex": TABLE})
    with pytest.raises(CredError, match="wages_v1.tex, wages_v2.tex. Name the right one with --manuscript"):
        read_package(tmp_path)
    assert taken(read_package(tmp_path, [tmp_path / "wages_v2.tex"])) == ["wages_v2.tex", "appendix.tex"]


def test_with_no_manuscript_the_tables_are_loose(tmp_path):
    package = read_package(write_package(tmp_path, {"t1.tex": TABLE, "a.R": ""}))
    assert (package.manuscript, sentences(package), paper_tables(package)) == ((), (), ())
    assert list(package.sources) == ["a.R", "t1.tex"]


@pytest.mark.parametrize("given", ["overleaf", "overleaf/paper.tex", "overleaf.zip"])
def test_a_manuscript_from_elsewhere(tmp_path, given):
    paper = document("\\input{tables/own}\\input{../out/shipped}\\input{../private}")
    write_package(
        tmp_path, {"overleaf/paper.tex": paper, "overleaf/tables/own.tex": effect_table(), "private.tex": "x"}
    )
    shutil.make_archive(tmp_path / "overleaf", "zip", tmp_path / "overleaf")
    root = write_package(tmp_path / "package", {"out/shipped.tex": effect_table(), "old_paper.tex": FULL})
    with open_package(root, [tmp_path / given]) as package:
        assert list(package.sources) == ["manuscript/paper.tex", "manuscript/tables/own.tex", "out/shipped.tex"]


def test_a_lone_manuscript_reads_only_its_parts_from_its_folder(tmp_path):
    files = {"paper.tex": document("\\input{diary.txt}\\input{.hidden/a}"), "diary.txt": "x", ".hidden/a.tex": "x"}
    with open_package(write_package(tmp_path, files) / "paper.tex") as package:
        assert (list(package.sources), package.files) == (["manuscript/paper.tex"], ())


@pytest.mark.parametrize(
    ("given", "message"), [("absent.pdf", "does not exist"), ("a.doc", "Save it as"), ("empty", "No paper was found")]
)
def test_a_bad_manuscript_is_refused(tmp_path, given, message):
    write_package(tmp_path, {"a.doc": "", "empty/a.txt": "", "package/a.R": ""})
    with pytest.raises(CredError, match=message):
        read_package(tmp_path / "package", [tmp_path / given])


def test_extras_leave_the_digest_alone(tmp_path):
    before = read_package(write_package(tmp_path, {"paper.tex": PAPER, "a.R": ""}))
    extras = ["README.md", "Makefile", "a.ado", "a.ipynb", "a.jl", "a.m", "a.qmd", "a.sas", "a.sh", "a.sty"]
    after = read_package(write_package(tmp_path, dict.fromkeys([*extras, "README.pdf", "a.csv"], "x")))
    assert ([each.path for each in after.extras], after.digest) == (extras, before.digest)
    assert after.extras[3].text == "[Not read: a.ipynb is not a valid Jupyter notebook]\n"


def test_the_files_behind_an_earlier_reply_are_known(tmp_path):
    paper = "\\let\\get\\input" + document("\\get{n}\\input{part}\\iffalse\\input{cut}\\fi")
    files = {"paper.tex": paper, "n.tex": "7", "part.tex": "", "cut.tex": "", "a.R": "", "t.tex": effect_table()}
    package = read_package(write_package(tmp_path, files | {"appendix.tex": document("\\input{t}")}))
    assert list(package.sources) == ["paper.tex", "n.tex", "part.tex", "appendix.tex", "t.tex", "a.R"]
    assert list(earlier_sources(package)) == ["paper.tex", "part.tex", "a.R", "t.tex"]
    assert earlier_sources(read_package(tmp_path, [write_package(tmp_path, {"w.pdf": COMPILED}) / "w.pdf"])) == {}
