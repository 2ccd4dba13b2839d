"""Broken LaTeX is read as far as it goes, and every offset stays inside its file."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cred_pipeline.package.coverage import printed_values, unread
from cred_pipeline.package.files import read_package
from cred_pipeline.package.prose import sentences
from cred_pipeline.package.tables import paper_tables, source_tables
from tests.packages import document, write_package

PIECES = (
    r"\begin{tabular}{lc}|\end{tabular}|\begin{table}|\end{table}|\begin{longtable}|\end{longtable}|\end{tblr}|"
    r"\begin{tblr}[caption={|\endhead|\midrule|\cmidrule(l|\multicolumn{2}|\multirow{9}|\caption|\label|\ref|\cite|"
    r"\footnote|\section|\newcommand{\x}[1]|\def\x|\x|#1|\\|\'|\[|\]|&|&|{|}|[|]|(|)|$|$$|%|^|*|-|--|0.31|(1)|(0.2)|"
    r"\def|\edef\y|\let|\input|\input{paper}|\csname|\endcsname|\expandafter|\newif|\ifx|\ifnum|\iffalse|\ifa|\else|\fi|"
    r"\NewDocumentCommand\y|\newenvironment{e}|\begin{e}|\end{e}|\NewEnviron|\y|\iftoggle|\usepackage|\endinput|#|"
    "1e999|12{,}480|.|Panel A|a| |\n|\n\n|−|²|٣"
)
SOUP = st.lists(st.sampled_from(PIECES.split("|")), max_size=30).map("".join)


@settings(max_examples=200, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(SOUP, SOUP)
def test_any_latex_is_read(tmp_path, text, rows):
    body = f"{text}\\begin{{tabular}}{{lc}}{rows}\\end{{tabular}}"
    package = read_package(write_package(tmp_path, {"paper.tex": document(body)}))
    size = len(package.main.text)
    assert all(each.file == "paper.tex" for each in (*unread(package), *printed_values(package)))
    assert all(0 <= each.start < each.end <= size for each in sentences(package))
    for table in (*paper_tables(package), *source_tables(package.main)):
        for cell in (cell for row in table.rows for cell in row.cells):
            assert 0 <= cell.start < cell.end <= size
            assert all(cell.start <= number.start < number.end <= cell.end for number in cell.numbers)
