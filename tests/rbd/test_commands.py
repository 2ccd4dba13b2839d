import json
import shutil

import pytest

from cred_pipeline.runtime.interpreters import find_r
from tests.packages import needs_r
from tests.rbd.runs import run, written

WRITES = "import sys; open(sys.argv[1], 'w').write('new')"
needs_make = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
needs_knitr = pytest.mark.skipif(not find_r() or "knitr" not in dict(find_r().libraries), reason="knitr is missing")


def notebook(*cells, language="python"):
    old = [{"output_type": "stream", "name": "stdout", "text": "stale"}]
    code = [{"cell_type": "code", "source": cell, "outputs": old, "metadata": {}} for cell in cells]
    return json.dumps({"cells": code, "metadata": {"kernelspec": {"name": "authors-own", "language": language}}})


@needs_make
def test_make_remakes_every_result_but_neither_downloads_nor_typesets(tmp_path):
    rules = "help:\n\techo\nall: paper.pdf\npaper.pdf: paper.tex t.csv\n\tpdflatex paper\n"
    rules += "t.csv: raw.csv\n\tpython3 fit.py $@\nraw.csv:\n\tfalse\n"
    done = run(tmp_path, {"Makefile": rules, "fit.py": WRITES, "raw.csv": "", "t.csv": "old"})
    assert (done.planned, done.verdict, written(done)) == (("Makefile",), None, {"t.csv": "new"})


def test_a_shell_script_gives_the_arguments(tmp_path):
    done = run(
        tmp_path, {"run_all.sh": "set -e\r\nmkdir code\r\ncd code\r\npython fit.py ../t.tex\r\n", "code/fit.py": WRITES}
    )
    assert (done.verdict, written(done)) == (None, {"t.tex": "new"})


def test_an_error_that_a_shell_script_passes_over_is_seen(tmp_path):
    done = run(tmp_path, {"run.sh": "python a.py\necho done", "a.py": "open('secret.csv')"})
    assert done.verdict == "not_checked" and "secret.csv" in done.cause


def test_a_notebook_is_executed_and_its_stored_outputs_are_not_kept(tmp_path):
    done = run(tmp_path, {"code/a.ipynb": notebook("import os\nos.chdir('/home/bo/p')", "print(6 * 7)")})
    outputs = [cell["outputs"] for cell in json.loads(written(done)["code/a.ipynb"])["cells"]]
    assert (outputs[0], outputs[1][0]["text"], len(done.run.edits)) == ([], ["42\n"], 1)


def test_quarto_with_python_stops_at_an_error(tmp_path):
    text = "Text.\n\n```{python}\n#| eval: false\n1 / 0\n```\n\n```{python}\nopen('secret.csv')\n```\n"
    assert "needs secret.csv" in run(tmp_path, {"a.qmd": text}).cause


@needs_r
def test_sweave_and_a_notebook_in_r(tmp_path):
    text = "\\documentclass{standalone}\n\\begin{document}\n<<echo=FALSE>>=\nb <- 6 * 7\n@\n\\Sexpr{b}\n\\end{document}"
    done = run(tmp_path, {"a.Rnw": text, "b.ipynb": notebook("cat(1, file = 't.tex')", language="R")})
    assert "\n42\n" in written(done)["a.tex"] and written(done)["t.tex"] == "1"


@needs_knitr
@pytest.mark.parametrize("suffix", ["Rmd", "qmd"])
def test_r_markdown_is_knitted_and_stops_at_an_error(tmp_path, suffix):
    text = "---\nparams:\n  n: 7\n---\n```{r}\nb <- 6 * params$n\n```\nIt is `r b`.\n"
    done = run(tmp_path, {f"1.{suffix}": text, f"2.{suffix}": "```{r}\nread.csv('secret.csv')\n```\n"})
    assert "It is 42." in written(done)["1.md"] and "secret.csv" in done.cause
