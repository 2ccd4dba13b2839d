import pytest

from cred_pipeline.package.files import read_package
from cred_pipeline.package.prose import sentences
from tests.packages import document, write_package


@pytest.fixture
def paper(tmp_path):
    return lambda body, **files: read_package(write_package(tmp_path, {"paper.tex": document(body), **files}))


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        ("It is 0.5 vs. 0.7 in the U.S. Census. See Fig. 2.", ["It is 0.5 vs. 0.7 in the U.S. Census.", "See Fig. 2."]),
        (r"It fell by $-3.1$\% (\textit{p}~$<$ 0.01). % Not 4.", ["It fell by −3.1% (p < 0.01)."]),
        (r"As \citet{a} say of Z\"urich in Table~\ref{b}.", ["As [cite] say of Zürich in Table [ref]."]),
        (r"One\footnote{A note.} two. Three.", ["One two.", "Three.", "A note."]),
        (r"\newcommand{\pp}[1]{#1 points}It rose \pp{4.7}.", ["It rose 4.7 points."]),
        (r"\newcommand{\loops}{\loops}Still \loops read.", ["Still read."]),
        ("A stray { brace.\n\nNext.", ["A stray brace.", "Next."]),
    ],
)
def test_sentences_as_printed(paper, latex, expected):
    assert [sentence.plain for sentence in sentences(paper(latex))] == expected


def test_sections_and_references(paper):
    body = r"""\begin{abstract}Short.\end{abstract}
\section{Results}\subsection{Wages} See \cref{tab:a,tab:b}.
\begin{equation}y = x\label{eq:one}\end{equation}
\begin{table}\caption{Title.}\label{tab:a}\begin{tabular}{l}1\end{tabular}A note.\end{table}
\appendix\section{More} Last."""
    package = paper(body)
    assert [(each.section, each.kind, each.refs) for each in sentences(package)] == [
        ((), "text", ()),
        (("Results", "Wages"), "text", ("tab:a", "tab:b")),
        (("Results", "Wages"), "caption", ()),
        (("Results", "Wages"), "table note", ()),
        (("More",), "text", ()),
    ]


def test_a_sentence_is_quoted_verbatim_from_its_own_file(paper):
    files = {"part.tex": "First.\nIt is \\textbf{large}\nat $0.5$ today.\n"}
    place = sentences(paper(r"\input{part}", **files))[1].place
    assert (place.file, place.line, place.quote) == ("part.tex", 2, "It is \\textbf{large}\nat $0.5$ today.")
