import gzip
import pickle
import random
import struct
import subprocess

import pytest

from cred_pipeline.rbd import run as running
from cred_pipeline.runtime.interpreters import find_r
from tests.packages import needs_r
from tests.rbd.runs import run, written
from tests.rbd.test_causes import POINTER

TABLE = "open('t.tex', 'w').write(f'{b:.3f}')"


@pytest.mark.parametrize(
    "script",
    [
        "import os\nif not os.path.exists('fit.txt'): open('fit.txt', 'w').write('2')\n"
        "b = float(open('fit.txt').read())",
        "import pathlib\nf = pathlib.Path('fit.txt')\nb = float(f.read_text()) if f.exists() else 2\n"
        "f.write_text(str(b))",
        "import os, pickle\nf = 'fit'.upper().lower()\nif not os.path.exists(f): pickle.dump(2, open(f, 'wb'))\n"
        "b = pickle.load(open(f, 'rb'))",
    ],
)
def test_a_cache_is_written_afresh(tmp_path, script):
    done = run(tmp_path, {"a.py": f"{script}\n{TABLE}", "fit.txt": "1", "fit": pickle.dumps(1)})
    assert (written(done)["t.tex"], done.run.stored, done.run.doubts) == ("2.000", (), ())


@pytest.mark.parametrize(
    ("name", "content", "reading"),
    [
        ("fit.pkl", pickle.dumps({"b": 0.0194}), "import pickle; b = 100 * pickle.load(open(F, 'rb'))['b']"),
        ("fit.csv", "term,b\nx,1.94012\n", "b = float(open(F).read().split(',')[-1])"),
        ("fit.gz", gzip.compress(b"1.94012"), "import gzip; b = float(gzip.open(F).read())"),
        ("fit.bin", struct.pack("<id", 0, 1.94), "import struct; _, b = struct.unpack('<id', open(F, 'rb').read())"),
        ("fit.txt", "194", "if False: open(F, 'w')\nb = int(open(F).read()) / 100"),
    ],
)
def test_a_stored_result_that_nothing_regenerates_is_named(tmp_path, name, content, reading):
    files = {name: content, "1.py": f"F = {name!r}\n{reading}\n{TABLE}", "2.py": "open('u.tex', 'w').write('1')"}
    done = run(tmp_path, files)
    assert (done.verdict, done.run.stored, list(dict(done.run.doubts))) == (None, (name,), ["t.tex"])


def test_it_is_named_on_a_disk_without_access_times(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "_records_reading", lambda file: False)
    done = run(tmp_path, {"fit.csv": "1.94", "a.py": f"b = float(open('fit.csv').read())\n{TABLE}"})
    assert done.run.stored == ("fit.csv",)


def test_a_file_that_is_written_only_after_its_use_is_stored(tmp_path):
    done = run(
        tmp_path, {"1.py": f"b = int(open('b.txt').read())\n{TABLE}", "2.py": "open('b.txt', 'w')", "b.txt": "1"}
    )
    assert (done.verdict, done.run.stored) == (None, ("b.txt",))


def test_doubt_follows_what_a_blocked_script_would_have_written(tmp_path):
    files = {
        "1.py": "open('secret.csv'); open('clean.txt', 'w')",
        "2.py": "open('step.txt', 'w').write(open('clean.txt').read())",
        "3.py": f"b = int(open('step.txt').read())\n{TABLE}",
        "clean.txt": "1",
    }
    assert "clean.txt" in dict(run(tmp_path, files).run.doubts)["t.tex"]


def test_a_table_that_a_blocked_script_began_counts_only_if_it_is_as_shipped(tmp_path):
    script = "open('a.csv', 'w').write('1'); open('b.csv', 'w').write('1'); open('secret.csv')"
    assert list(dict(run(tmp_path, {"a.py": script, "a.csv": "1", "b.csv": "1\n2"}).run.doubts)) == ["b.csv"]


def test_a_pointer_that_is_read_without_error_is_a_doubt(tmp_path):
    done = run(tmp_path, {"a.py": f"b = len(open('d.csv').readlines())\n{TABLE}", "d.csv": POINTER})
    assert "Git LFS" in dict(done.run.doubts)["t.tex"]


def test_raw_data_that_hold_every_number_by_chance_are_no_result(tmp_path):
    draws = random.Random(1)
    data = "\n".join(f"{draws.random():.5f}" for _ in range(20_000))
    done = run(tmp_path, {"d.csv": data, "a.py": f"b = sum(map(float, open('d.csv'))) / 20000\n{TABLE}"})
    assert (done.run.stored, done.run.doubts) == ((), ())


def test_a_shipped_download_is_used(tmp_path):
    fetch = (
        "import os\nurl = 'https://example.invalid/d'\nif not os.path.exists('d.txt'): fetch(url); open('d.txt', 'w')"
    )
    done = run(tmp_path, {"a.py": f"{fetch}\nb = int(open('d.txt').read())\n{TABLE}", "d.txt": "1"})
    assert (done.verdict, done.run.doubts) == (None, ())


@needs_r
def test_r_objects_are_data_only_if_they_are_data_frames(tmp_path):
    (tmp_path / "package").mkdir()
    save = "saveRDS(cars, 'raw.rds'); fit <- lm(dist ~ speed, cars); save(fit, file = 'fit.RData')"
    subprocess.run([find_r().program, "-e", save], cwd=tmp_path / "package", check=True)
    files = {
        "1.R": "cat(mean(readRDS('raw.rds')$speed), file = 'a.tex')",
        "2.R": "load('fit.RData'); cat(coef(fit), file = 'b.tex')",
    }
    done = run(tmp_path, files)
    assert (done.run.stored, list(dict(done.run.doubts))) == (("fit.RData",), ["b.tex"])
