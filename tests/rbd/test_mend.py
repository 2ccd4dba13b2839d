import pytest

from cred_pipeline.rbd.mend import mended
from tests.packages import needs_r
from tests.rbd.runs import package, run, written

DATA = {"data/d.csv": "x\n1\n", "tables/old.txt": ""}


@pytest.mark.parametrize(
    ("path", "code", "after"),
    [
        ("a.R", 'setwd("/Users/ann/project/")', 'setwd("/package/")'),
        ("a.R", 'setwd("~/Dropbox/my project/data")', 'setwd("/package/data")'),
        ("code/a.R", 'setwd("C:\\\\work\\\\x")\nread.csv("data/d.csv")', 'setwd("/package")'),
        ("a.R", 'root <- ""\nread.csv(file.path(root, "data", "d.csv"))', 'root <- "/package/"'),
        ("a.R", 'wd = "[your folder]"\nsetwd(wd)', 'wd = "/package/"'),
        ("a.R", 'raw <- ""\nread.csv(paste0(raw, "/d.csv"))', 'raw <- "/package/data/"'),
        ("a.R", 'read.csv("D:/p/data/d.csv")', 'read.csv("/package/data/d.csv")'),
        ("a.py", 'ROOT = Path(r"C:\\p")\nopen(ROOT / "tables/t.tex", "w")', 'ROOT = Path(r"/package")'),
        ("a.py", "os.chdir('/home/bo/p')", "os.chdir('/package')"),
        ("a.R", 'setwd(paste0(dropbox, "study/data"))', 'setwd("/package/data")'),
        ("a.R", "here <- getwd()\nsetwd(here)", None),
        ("a.do", "cd /home/bo/p", "cd /package"),
        ("a.R", 'read.csv("/secure/census/c.csv")', None),
        ("a.R", 'read.csv(paste0(getwd(), "/data/d.csv"))', None),
        ("a.R", '# setwd("/Users/ann")\nnote <- ""\ncat(note, file = "tables/t.tex")', None),
    ],
)
def test_only_a_root_is_mended(tmp_path, path, code, after):
    _, edits = mended(package(tmp_path, DATA | {path: code}))
    expected = [(path, 1, code.split("\n")[0], after)] if after else []
    assert [(edit.file, edit.line, edit.before, edit.after) for edit in edits] == expected


def test_a_root_from_the_authors_profile_and_the_folder_below_it(tmp_path):
    code, _ = mended(package(tmp_path, DATA | {"a.R": 'setwd(github)\nsetwd("study/")\nread.csv("data/d.csv")'}))
    assert code[0].text.split("\n")[:2] == ['setwd("/package")'] * 2


def test_the_copy_is_mended_and_the_package_is_not(tmp_path):
    code = "import os\r\nos.chdir('/home/bo/p')\r\nopen('/home/bo/p/new/t.tex', 'w').write(open('data/d.csv').read())"
    done = run(tmp_path, DATA | {"code/a.py": code})
    assert (written(done), [edit.line for edit in done.run.edits]) == ({"new/t.tex": "x\n1\n"}, [2, 3])
    assert (tmp_path / "package/code/a.py").read_bytes() == code.encode()


@needs_r
def test_r_gets_its_settings_and_needs_no_rstudio(tmp_path):
    files = {
        ".Rprofile": 'source("renv/activate.R")\nA <- "a"',
        ".Renviron": "B=b\n",
        "code/.here": "",
        "code/a.R": "setwd(dirname(rstudioapi::getSourceEditorContext()$path))\nView(cars)\n"
        "cat(A, Sys.getenv('B'), file.exists('.here'), file = 't.tex')",
    }
    assert written(run(tmp_path, files)) == {"code/t.tex": "a b TRUE"}
