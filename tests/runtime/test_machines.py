import os
import signal
import subprocess
import sys
import time

import pytest

from cred_pipeline.runtime import sandbox
from tests.packages import small_package

MAIN = "from cred_pipeline.cli import main; sys.exit(main())"

# The standard library picks its own parts by platform as it loads, so only CRED's imports are refused.
AS_ON_WINDOWS = """
import builtins, os, signal, sys
real = builtins.__import__
def guarded(name, scope=None, *rest, **options):
    if name in "fcntl grp posix pty pwd resource termios tty".split() and scope["__name__"].startswith("cred_"):
        raise ModuleNotFoundError(name)
    return real(name, scope, *rest, **options)
builtins.__import__ = guarded
import joblib, psutil
for name in "fork killpg pread setsid getuid sched_getaffinity".split():
    vars(os).pop(name, None)
del signal.SIGKILL, signal.SIGHUP
"""


def test_checking_without_a_run_needs_nothing_from_unix(tmp_path):
    arguments = ["verify", small_package(tmp_path / "package"), "--no-run", "--json", "--out", tmp_path / "out"]
    done = subprocess.run([sys.executable, "-c", AS_ON_WINDOWS + MAIN, *arguments], capture_output=True, text=True)
    assert '"findings": []' in done.stdout and '"error"' not in done.stdout and "Traceback" not in done.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_prints_no_traceback_and_leaves_no_copy(tmp_path, stop):
    root = small_package(tmp_path / "package", **{"code/01_run.py": "import time; open('begun', 'w'); time.sleep(60)"})
    (scratch := tmp_path / "scratch").mkdir()
    heed = "import signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler); "
    command = [sys.executable, "-c", heed + MAIN, "rbd", root, "--trust"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not list(scratch.glob("*/begun")):
            time.sleep(0.05)
        process.send_signal(stop)
        errors = process.communicate(timeout=30)[1]
    assert process.returncode == 130 and b"Traceback" not in errors
    assert list(scratch.iterdir()) == []


def test_a_sandbox_that_cannot_start_gives_the_reason_and_remedies(tmp_path, monkeypatch):
    (program := tmp_path / "bwrap").write_text("#!/bin/sh\necho bwrap: setting up uid map: Permission denied; exit 1")
    program.chmod(0o755)
    monkeypatch.setattr(sandbox, "_bwrap", lambda: str(program))
    reason = sandbox.unavailable.__wrapped__()
    assert all(words in reason for words in ("uid map", "Ubuntu 24.04", "GitHub", "seccomp=unconfined"))
