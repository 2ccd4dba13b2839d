import shutil
import zipfile

import pytest

from cred_pipeline.package import extract, folder
from cred_pipeline.package.files import open_package, read_package
from cred_utils.errors import CredError
from tests.packages import document, write_package

TABLE = "\\begin{tabular}{lc}\nBan & 0.31 \\\\\n\\end{tabular}\n"


def paths(sources):
    return [source.path for source in sources]


def test_includes_are_followed_in_reading_order(tmp_path):
    body = "\\include{one}\n% \\input{old}\n\\subfile{parts/two.tex}\n\\input{\\tables/a}\\showtable{b}\\input{absent}"
    preamble = "\\newcommand{\\tables}{out}\n\\newcommand{\\showtable}[1]{\\input{out/#1}}\n"
    parts = {"one.tex": "\\input three", "three.tex": "\\input{one}", "parts/two.tex": "", "old.tex": ""}
    tables = {"out/a.tex": TABLE, "out/b.tex": TABLE, "out/c.tex": TABLE}
    package = read_package(write_package(tmp_path, {"paper.tex": preamble + document(body), **parts, **tables}))
    assert paths(package.manuscript) == ["paper.tex", "one.tex", "three.tex", "parts/two.tex", "out/a.tex", "out/b.tex"]
    assert paths(package.loose_tables) == ["out/c.tex"]
    assert [include.path for include in package.includes if not include.found] == ["absent.tex"]


def test_the_manuscript_is_the_shallowest_and_nested_packages_are_left_out(tmp_path):
    old = {"v1/paper.tex": document("\\section{A}"), "v1/code/01.R": "1"}
    slides = {"a_talk.tex": "\\documentclass{beamer}" + "x" * 999}
    package = read_package(write_package(tmp_path, {"draft2.tex": document(""), "code/01.R": "1", **old, **slides}))
    assert list(package.sources) == ["draft2.tex", "code/01.R"]


def test_nothing_outside_the_package_is_read(tmp_path):
    (tmp_path / "private.tex").write_text("a private line")
    body = f"\\input{{../private}}\\input{{{tmp_path}/private}}\\input{{link}}\\input{{up/private}}\\input{{.env}}"
    root = write_package(tmp_path / "p", {"paper.tex": document(body), ".env": "a private line"})
    (root / "link.tex").symlink_to(tmp_path / "private.tex")
    (root / "keys.R").symlink_to(root / ".env")
    (root / "up").symlink_to(tmp_path)
    assert list(read_package(root).sources) == ["paper.tex"]


def test_a_zip_of_windows_files_reads_like_the_clean_folder(tmp_path):
    texts = {"paper.tex": document("Café –\n\\input{résultats finaux/t}"), "résultats finaux/t.tex": TABLE}
    saved = {name: text.replace("\n", "\r\n").encode("cp1252") for name, text in texts.items()}
    write_package(tmp_path / "windows" / "my paper", saved)
    archive = shutil.make_archive(tmp_path / "upload", "zip", tmp_path / "windows")
    with open_package(tmp_path / archive) as package:
        assert {path: source.text for path, source in package.sources.items()} == texts


def test_an_archive_that_expands_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(extract, "MAX_ARCHIVE_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big", "0" * 2000)
    with pytest.raises(CredError, match="past the limit"), open_package(tmp_path / "a.zip"):
        pass


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"paper.pdf": "%PDF"}, "paper.pdf is damaged"),
        (
            {"paper.tex": document(""), "cred.yml": "\nscript: a.R"},
            "line 2: unknown key 'script'. Did you mean 'scripts'",
        ),
        ({"paper.tex": document(""), "cred.yml": "scripts: a.R"}, "names a.R, which is not in the package"),
        ({"paper.tex": document("\\input{0}"), **{f"{n}.tex": f"\\input{{{n + 1}}}" for n in range(40)}}, "32 levels"),
    ],
)
def test_refusals_name_their_cause(tmp_path, content, message):
    with pytest.raises(CredError, match=message):
        read_package(write_package(tmp_path, content))


def test_too_much_text_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "MAX_TEXT_BYTES", 10**6)
    with pytest.raises(CredError, match="more than 1 MB"):
        read_package(write_package(tmp_path, {"paper.tex": document("x" * 10**6)}))


def test_installed_libraries_are_shipped_but_not_read(tmp_path):
    files = {
        "code/fit.py": "import six",
        "code/six.py": "",
        "code/tool/core.py": "",
        "code/tool-1.0.dist-info/RECORD": "six.py,,\ntool/core.py,sha256=x,0\n../../bin/tool,,\n",
        "library/zoo/Meta/package.rds": "",
        "library/zoo/demo/plot.R": "",
    }
    package = read_package(write_package(tmp_path, files))
    assert [source.path for source in package.scripts] == ["code/fit.py"]
    assert set(package.files) == set(files)
