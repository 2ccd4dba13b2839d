"""Each way to include a table, print a value or switch text off gives what TeX would print, or is named as unread."""

import pytest

from cred_pipeline.package.coverage import Value, printed_values, source_values, unread
from cred_pipeline.package.files import read_package
from cred_pipeline.package.prose import sentences
from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import paper_tables
from tests.packages import write_package

ROWS = "Ban & 0.31 \\\\\n"
OPEN, CLOSE = r"\begin{tabular}{lc}", r"\end{tabular}"
TABLE = OPEN + ROWS + CLOSE


def read(root, preamble, body, files=None):
    paper = f"\\documentclass{{house}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
    usual = {"paper.tex": paper, "out/my_rows.tex": ROWS, "out/whole.tex": TABLE}
    return read_package(write_package(root, usual | (files or {})))


def prose(package):
    return " ".join(sentence.plain for sentence in sentences(package))


@pytest.mark.parametrize("home", ["preamble", "mine.sty", "house.cls", "defs.tex"])
@pytest.mark.parametrize(
    ("definition", "use"),
    [
        (r"\newcommand{\est}[3]{\begin{tabular}{l*{#1}{#2}}\input{#3}\end{tabular}}", r"\est{1}{c}{out/my_rows}"),
        (r"\newcommand\est[2][out]{\input{#1/#2.tex}}", r"\est{whole}"),
        (r"\def\dir{out/}\def\est#1{\input{\dir #1}}", r"\est{whole}"),
        (r"\def\est[#1]#2{\input{#1/#2}}", r"\est[out]{whole}"),
        (r"\let\estinput=\input", r"\estinput{out/whole}"),
        (r"\let\estinput\@@input\def\est#1{\estinput #1 }", OPEN + r"\est{out/my_rows.tex}" + CLOSE),
        (r"\def\est#1{\csname @@input\endcsname out/#1\relax}", OPEN + r"\est{my_rows}" + CLOSE),
        (r"\def\est{\input}", r"\est{out/whole}"),
        (r"\NewDocumentCommand{\est}{s O{out} m}{\IfBooleanTF{#1}{}{\input{#2/#3}}}", r"\est{whole}\est*{absent}"),
        (r"\NewDocumentCommand\est{o m}{\IfNoValueTF{#1}{\input{#2}}{\input{#1/#2}}}", r"\est[out]{whole}"),
        (
            r"\newenvironment{est}[1]{\begin{tabular}{lc}\input{#1}}{\end{tabular}}",
            r"\begin{est}{out/my_rows}\end{est}",
        ),
        (r"\newenvironment{est}{\tabular{lc}}{\endtabular}", r"\begin{est}\input{out/my_rows}\end{est}"),
        (rf"\NewEnviron{{est}}{{{OPEN}\BODY{CLOSE}}}", r"\begin{est}\input{out/my_rows}\end{est}"),
        (rf"\NewDocumentEnvironment{{est}}{{+b}}{{{OPEN}#1{CLOSE}}}{{}}", r"\begin{est}\input{out/my_rows}\end{est}"),
        (r"\def\make#1{\def#1##1{\input{out/##1}}}\make\est", r"\est{whole}"),
        (r"\def\est#1{\IfFileExists{#1.tex}{\input{#1}}{Missing}}", r"\est{out/whole}"),
        (r"\def\input@path{{out/}}", r"\input{whole}"),
        ("", r"\subimport*{out/}{whole}"),
        ("", OPEN + r"\@@input out/my_rows.tex \bottomrule" + CLOSE),
    ],
)
def test_a_wrapped_table_is_read(tmp_path, home, definition, use):
    loads = {"mine.sty": r"\usepackage{booktabs, mine}", "house.cls": "", "defs.tex": r"\input{defs}"}
    package = read(tmp_path, loads.get(home, definition), use, {home: definition})
    (table,) = paper_tables(package)
    assert [cell.text for cell in table.cells] == ["Ban", "0.31"]
    assert table.source.path.startswith("out/") and table.source in package.manuscript
    assert unread(package) == ()
    assert not {"mine.sty", "house.cls"} & set(package.sources)


def test_a_redefined_input_reaches_the_original(tmp_path):
    package = read(tmp_path, r"\let\old\input\renewcommand{\input}[1]{\old{out/#1}}", r"\input{whole}")
    assert len(paper_tables(package)) == 1


def test_a_journal_s_class_prints_no_noise(tmp_path):
    house = r"""\DeclareOption{draft}{\input{absent}}\renewcommand\small{\@setfontsize\small\@ixpt{11}}
    \def\loop{\loop\loop}\loop\newenvironment{table}{\@float{table}}{\end@float}\def\keywords#1{\vskip 2\p@#1}
    \def\endtabular{\crcr\egroup}\ifodd"""
    package = read(tmp_path, r"\def\b{0.31}", rf"{OPEN}Ban & \small\b{CLOSE}", {"house.cls": house})
    assert ([cell.text for cell in paper_tables(package)[0].cells], unread(package)) == (["Ban", "0.31"], ())


@pytest.mark.parametrize(
    ("preamble", "body"),
    [
        (r"\newif\ifold", r"\ifold 9.9 \else 0.5 \fi"),
        (r"\newif\ifnew\newtrue", r"\ifnew 0.5 \else 9.9 \input{absent}\fi"),
        (r"\newif\ifa", r"\iffalse \ifa 9.9 \else 9.9 \fi $a \iff b$ 9.9 \fi 0.5"),
        (r"\let\ifold\iffalse", r"\ifold 9.9 \fi 0.5"),
        (r"\newcommand{\hide}{\iffalse}", r"0.5 \hide 9.9 \fi"),
        (r"\newtoggle{old}\togglefalse{old}", r"\iftoggle{old}{9.9}{0.5}"),
        (r"\newbool{new}\setbool{new}{true}", r"\notbool{new}{9.9}{0.5}"),
        (r"\newboolean{new}\setboolean{new}{true}", r"\ifthenelse{\boolean{new}}{0.5}{9.9}"),
        (r"\def\mode{final}", r"\ifthenelse{\equal{\mode}{draft}}{9.9}{0.5}"),
        (r"\newcommand{\blind}{0}", r"\if1\blind 9.9 \fi \if0\blind 0.5 \fi"),
        (r"\def\version{2}", r"\ifnum\version>1 0.5 \else 9.9 \fi"),
        ("", r"\ifdefined\draft 9.9 \else 0.5 \fi"),
        ("", r"\ifx\draft\undefined 0.5 \else 9.9 \fi"),
        ("", r"\begin{comment} 9.9 \end{comment} 0.5"),
        (r"\excludecomment{old}\includecomment{new}", r"\begin{old} 9.9 \end{old}\begin{new} 0.5 \end{new}"),
        (r"\newenvironment{old}{\comment}{\endcomment}", r"\begin{old} 9.9 \end{old} 0.5"),
        (r"\newcommand{\cut}[1]{}", r"\cut{9.9 \input{out/whole}} 0.5"),
        (r"\csdef{b1}{0.5}\csdef{b2}{9.9}", r"\csuse{b1}"),
        (r"\def\put#1#2{\expandafter\gdef\csname v@#1\endcsname{#2}}\put{a}{0.5}", r"\csname v@a\endcsname"),
        (r"\def\get#1{\ifstrequal{#1}{a}{9.9}{}\ifstrequal{#1}{b}{0.5}{}}", r"\get{b}"),
        (r"\def\b{0.5}\edef\kept{\b}\def\b{9.9}", r"\kept"),
        (r"\newcommand{\b}{0.5}\providecommand{\b}{9.9}", r"\b"),
        (r"\def\b{0.5}", r"{\def\b{9.9}}\begin{center}\renewcommand\b{9.9}\end{center}\b"),
        (r"\def\b{9.9}\newif\ifa", r"{\gdef\b{0.5}\global\atrue}\ifa\b\fi"),
        ("", r"0.5 \end{document} 9.9"),
    ],
)
def test_only_the_printed_branch_is_read(tmp_path, preamble, body):
    package = read(tmp_path, preamble, body)
    assert (prose(package), paper_tables(package), unread(package)) == ("0.5", (), ())


@pytest.mark.parametrize(
    ("preamble", "body", "reason"),
    [
        ("", r"\input{absent}", "absent.tex is included, but is not in the package"),
        ("", r"\IfFileExists{absent.tex}{\input{absent}}{}", "absent.tex is included"),
        ("", r"\foreach \n in {1,2} {\input{out/t\n}}", "is computed"),
        ("", r"\begin{table}\caption{A}\end{table}", "no cells"),
        ("", r"\begin{table}\includegraphics{t.png}\end{table}", "is an image"),
        ("", r"\captionof{table}{A}\includegraphics{t.png}", "no cells"),
        ("", OPEN + ROWS, "never closed"),
        ("", rf"\begin{{mytblr}}{{lc}}{ROWS}\end{{mytblr}}", "a kind of table that is not read"),
        ("", rf"\ifjournal {TABLE} \fi", "switch whose value is not known"),
        ("", r"\iftoggle{unset}{0.5}{9.9}", "switch whose value is not known"),
        (r"\newif\ifa\ifjournal\atrue\fi", r"\ifa 0.5 \fi", "switch whose value is not known"),
        (r"\ifjournal\def\b{0.5}\else\def\b{9.9}\fi", r"\b", "is defined under a switch"),
        ("", rf"{OPEN} Ban & (\seBan) {CLOSE}", r"\seBan in a table cannot be expanded"),
        ("", rf"{OPEN} Ban & \fpeval{{2/3}} {CLOSE}", "cannot be expanded"),
        ("", rf"{OPEN} Ban & 0.3 \\ \morerows {CLOSE}", "cannot be expanded"),
        ("", r"\estwide{out/my_rows}{1}{c}", "its definition is not in the package"),
        (r"\def\est#1;{\input{#1}}", r"\est out/whole;", "in a form that is not read"),
        ("", r"\pgfplotstabletypeset{out/t.csv}", "prints a file"),
        ("", r"\begin{verbatim} ban 0.31 0.08 \end{verbatim}", "verbatim"),
        (r"\def\a{\a}", r"\a", "past the limit"),
        (r"\def\a{\a\a}", r"\a", "past the limit"),
        (r"\def\a{\input{\a}}", r"\a", "is computed"),
    ],
)
def test_what_cannot_be_followed_is_named(tmp_path, preamble, body, reason):
    found = unread(read(tmp_path, preamble, body))
    assert any((each.file, each.line) == ("paper.tex", 4) and reason in each.reason for each in found)


def test_printed_values_name_the_file_that_defines_them(tmp_path):
    files = {"numbers.sty": "\n\\newcommand{\\mean}{$-$7.91\\xspace}\\def\\unused{1}", "out/n.txt": "480\n"}
    package = read(tmp_path, r"\usepackage{numbers}", r"It is \mean{} in \input{out/n.txt} firms.", files)
    assert prose(package) == "It is −7.91 in 480 firms."
    assert printed_values(package) == (
        Value("mean", "−7.91", "numbers.sty", 2, "paper.tex", 4),
        Value("", "480", "out/n.txt", 1, "paper.tex", 4),
    )
    assert source_values(Source("numbers.sty", files["numbers.sty"]))["mean"] == "−7.91"
    assert source_values(Source("n.txt", "481\n")) == {"": "481"}
