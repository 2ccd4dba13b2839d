"""PDF, Word, Quarto, R Markdown, Sweave and notebooks."""

import json
import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from cred_pipeline.package import extract
from cred_pipeline.package.coverage import unread
from cred_pipeline.package.files import read_package
from cred_pipeline.package.literate import code_of
from cred_pipeline.package.prose import sentences
from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import paper_tables
from cred_utils.errors import CredError
from tests.documents import pdf
from tests.packages import document, effect_table, write_package

TEXT = ["Wages rose by 0.25 in the treated", "firms. Hours did not."]
LOCK = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O (%s) /U (%s) >> /Root" % (b"o" * 32, b"u" * 32)
QUARTO = r"""---
title: Wages
abstract: |
  Wages rose.
---

# Results {#sec-results}

<!-- It was 9.9. -->
**Wages** rose by 25% (@tbl-main) [@card], in `r n` firms.

```{r}
#| include: false
n <- 480
```

|         | Wage      |
|---------|----------:|
| Treated | 0.25\*\*  |
|         | (0.08)    |
| *N*     | **480**   |

: Effects {#tbl-main}

*Notes:* * p<0.1, ** p<0.05

{{< include _more.qmd >}}
"""


def read(root, files):
    return read_package(write_package(root, files))


def grid(table):
    return [[cell.text for cell in row.cells] for row in table.rows]


def test_a_quote_from_a_pdf_carries_its_page(tmp_path):
    package = read(tmp_path, {"paper.pdf": pdf(["This is the first page of it."], TEXT, [])})
    found = [(each.plain, package.page_of(each.place)) for each in sentences(package)]
    assert found[1:] == [("Wages rose by 0.25 in the treated firms.", 2), ("Hours did not.", 2)]
    assert found[0][1] == 1 and paper_tables(package) == ()
    assert [each.reason for each in unread(package)] == ["page 3 is an image with no text"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("paper.pdf", pdf([], ["2"]), "probably a scan"),
        ("paper.pdf", pdf(TEXT)[:200], "is damaged"),
        ("paper.pdf", b"", "is damaged"),
        ("paper.pdf", pdf(TEXT).replace(b"/Root", LOCK), "is encrypted"),
        ("paper.pdf", pdf(TEXT, TEXT, TEXT), "3 pages, past the limit"),
        ("paper.pdf", bytes(200_000), "too large"),
        ("paper.docx", b"\xd0\xcf\x11\xe0", "damaged or encrypted"),
    ],
    ids=["scan", "cut", "empty", "encrypted", "long", "large", "word"],
)
def test_refusals(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(extract, "MAX_PAGES", 2)
    monkeypatch.setattr(extract, "MAX_DOCUMENT_BYTES", 100_000)
    with pytest.raises(CredError, match=message):
        read(tmp_path, {name: content})


def test_an_appendix_that_cannot_be_read_is_named(tmp_path):
    (found,) = unread(read(tmp_path, {"paper.tex": document(""), "appendix.pdf": b"broken"}))
    assert (found.file, found.reason) == ("appendix.pdf", "appendix.pdf is damaged, or is not a PDF")


def test_a_word_file_that_expands_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(extract, "MAX_DOCUMENT_BYTES", 100_000)
    with zipfile.ZipFile(tmp_path / "paper.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 200_000)
    with pytest.raises(CredError, match="too large"):
        read_package(tmp_path)


def test_a_word_file(tmp_path):
    file = docx.Document()
    file.add_heading("Results", 1)
    changed = file.add_paragraph("Wages rose by ")._p
    changed.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>9.9</w:delText></w:r></w:del>"))
    changed.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>0.25.</w:t></w:r></w:ins>"))
    file.add_paragraph("Table 1. Effects")
    rows = [["", "Wage", ""], ["Treated", "0.25", "–0.10"], ["", "(0.08)", "(0.09)"], ["N", "", "1,480"]]
    cells = file.add_table(4, 3)
    for row, texts in zip(cells.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    cells.cell(0, 1).merge(cells.cell(0, 2))
    cells.cell(1, 1).paragraphs[0].add_run("**").font.superscript = True
    file.add_paragraph("Notes: * p<0.1, ** p<0.05.")
    file.add_paragraph("Table 2 shows hours.")
    file.add_paragraph("Table 2: Hours, as a picture")
    file.save(tmp_path / "paper.docx")
    package = read_package(tmp_path)
    (table,) = paper_tables(package)
    assert (table.caption, table.number, len(table.legend)) == ("Effects", 1, 2)
    assert grid(table) == [["Wage"], ["Treated", "0.25**", "–0.10"], ["(0.08)", "(0.09)"], ["N", "1,480"]]
    cell = table.rows[1].at(2)
    assert (str(cell.numbers[0]), cell.headers, cell.place.quote) == ("-0.10", ("Wage",), "–0.10")
    assert table.rows[3].cells[1].column == 2
    assert (sentences(package)[0].plain, sentences(package)[0].section) == ("Wages rose by 0.25.", ("Results",))
    assert [(each.line, "caption" in each.reason) for each in unread(package)] == [(16, True)]


@pytest.mark.parametrize("name", ["paper.qmd", "paper.Rmd"])
def test_markdown(tmp_path, name):
    package = read(tmp_path, {name: QUARTO, "_more.qmd": "\\input{t}\n", "t.tex": effect_table()})
    typed, included = paper_tables(package)
    assert grid(typed) == [["Wage"], ["Treated", "0.25**"], ["(0.08)"], ["N", "480"]]
    assert (typed.caption, typed.label, len(typed.legend), included.source.path) == ("Effects", "tbl-main", 2, "t.tex")
    abstract, result, *_ = sentences(package)
    assert (abstract.plain, result.plain) == ("Wages rose.", "Wages rose by 25% ([ref]) [cite], in [computed] firms.")
    assert (result.refs, result.place.line) == (("tbl-main",), 10)
    assert [each.line for each in unread(package)] == [10]


def test_sweave(tmp_path):
    body = "It is \\Sexpr{b}.\n<<fit, results='asis'>>=\nb <- 7 %% 2\n@\nIt is 0.5.\n" + effect_table()
    package = read(tmp_path, {"paper.Rnw": document(body)})
    assert [each.plain for each in sentences(package)][:2] == ["It is [computed].", "It is 0.5."]
    assert ([each.line for each in unread(package)], len(paper_tables(package))) == ([3, 4], 1)
    (script,) = code_of(package.main)
    assert (script.language, script.text.strip(), script.text.split("\n")[4]) == ("R", "b <- 7 %% 2", "b <- 7 %% 2")


def test_only_chunks_that_run_are_code():
    text = "Prose\n```{r}\na <- 1\n```\n```{r, eval=FALSE}\nb\n```\n```r\nc\n```\n```{python}\nd = 1\n```\n"
    scripts = code_of(Source("a.Rmd", text))
    assert [(each.language, each.text.strip()) for each in scripts] == [("R", "a <- 1"), ("Python", "d = 1")]
    assert scripts[1].line_of(scripts[1].text.index("d")) == 12


def test_a_notebook_is_read_without_its_outputs(tmp_path):
    cells = [
        {"cell_type": "markdown", "source": ["# Wages\n", "```python\n", "never closed"]},
        {"cell_type": "code", "source": ["%matplotlib inline\n", "b = 1"], "outputs": [{"text": "secret"}]},
        {"cell_type": "code", "source": "%%bash\nls"},
    ]
    (notebook,) = read(tmp_path, {"a.ipynb": json.dumps({"cells": cells})}).extras
    (script,) = code_of(notebook)
    assert "# Wages" in notebook.text and "secret" not in notebook.text
    assert (script.language, script.text.strip()) == ("Python", "b = 1")
    assert script.text.index("b = 1") == notebook.text.index("b = 1")
