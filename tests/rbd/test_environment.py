import json
import shlex
import venv

import pytest

from cred_pipeline.rbd.environment import build_command
from cred_utils.errors import CredError
from tests.rbd.runs import package, run, written


def words(tmp_path, files, needed):
    line = build_command(package(tmp_path, files), needed).split("\n")[1]
    return list(shlex.shlex(line, posix=True, punctuation_chars=True))


def test_missing_libraries_come_with_a_command(tmp_path):
    done = run(tmp_path, {"a.py": "import os, sklearn, no_such_library, helpers", "helpers.py": ""})
    assert "pip install --only-binary :all: no-such-library scikit-learn ||" in done.remedy
    assert "--python" in done.remedy and "install" not in done.cause.replace("installed", "")


def test_declared_versions_are_tried_first(tmp_path):
    lock = {"R": {"Version": "4.3.1"}, "Packages": {"AER": {"Version": "1.2-10"}, "unused": {"Version": "1"}}}
    conda = "dependencies:\n- python=3.11.4=h1_0\n- conda-forge::gdal\n- libgcc-ng\n- pip:\n  - pyfixest==0.2\n"
    files = {
        "renv.lock": json.dumps(lock),
        "environment.yml": conda,
        "requirements.txt": "\ufeffnumpy >=1.2,<2 # x\r\n",
    }
    found = words(tmp_path, files, {"R": {"AER"}, "Python": {"numpy"}})
    assert {"r-base=4.3", "r-aer=1.2_10", "r-aer", "python=3.11.4", "gdal", "pyfixest==0.2", "numpy>=1.2,<2"} <= {
        *found
    }
    assert not {"r-unused", "libgcc-ng"} & {*found}


def test_only_names_of_built_libraries_reach_the_command(tmp_path):
    lines = ["-e .", ".", "./local", "git+https://example.invalid/a", "b @ https://example.invalid/b", "c.tar.gz"]
    lines += ["--index-url https://example.invalid", "-r other.txt", "$(touch d)", "e==1`touch e`", "numpy"]
    found = words(tmp_path, {"requirements.txt": "\n".join(lines), "renv.lock": "{"}, {"Python": set()})
    assert found == words(tmp_path, {"requirements.txt": "numpy"}, {"Python": set()}) and "numpy" in found


def test_another_python_brings_its_libraries_and_starts_only_for_the_run(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    libraries = next(tmp_path.glob("env/lib/python3*/site-packages"))
    (libraries / "special.py").write_text("value = '7'")
    (libraries / "start.pth").write_text(
        f"import os; os.environ.get('CRED_PACKAGE') or os.mkdir({str(tmp_path / 'x')!r})"
    )
    files = {"a.py": "import special; open('t.tex', 'w').write(special.value)"}
    assert written(run(tmp_path, files, python=str(tmp_path / "env/bin/python"))) == {"t.tex": "7"}
    assert not (tmp_path / "x").exists()
    assert "numpy" in run(tmp_path, {"a.py": "import numpy"}, python=str(tmp_path / "env/bin/python")).cause
    with pytest.raises(CredError, match="not a program"):
        run(tmp_path, files, python="no-such-python")
