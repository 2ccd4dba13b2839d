import socket
import uuid

import psutil
import pytest

from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.sandbox import Limits
from cred_utils.errors import CredError

needs_sandbox = pytest.mark.skipif(sandbox.unavailable() is not None, reason="bubblewrap does not work here")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "copy").mkdir()
    return tmp_path / "copy"


def shell(line, folder, **limits):
    return sandbox.run(["sh", "-c", line], folder, limits=Limits(**limits), trusted=True)


@needs_sandbox
def test_only_the_copy_is_writable(folder):
    shell(f"echo 1 > inside; echo 1 > ../beside; echo 1 > {folder.parent}/outside", folder)
    assert sorted(path.name for path in folder.parent.rglob("*")) == ["copy", "inside"]
    assert not shell("touch $(dirname $(command -v python))/added", folder).ok


@needs_sandbox
def test_files_outside_the_copy_cannot_be_read(folder):
    (folder.parent / "private").write_text("a private line")
    (folder / "link").symlink_to(folder.parent / "private")
    output = shell(f"cat link ../private {folder.parent}/private {sandbox.__file__}", folder).output
    assert output.count("No such file") == 4


@needs_sandbox
def test_there_is_no_network(folder):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; socket.create_connection({server.getsockname()})"
        assert "ConnectionRefusedError" in sandbox.run(["python", "-c", code], folder).output


def test_the_environment_is_cleared(folder, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-key")
    outcome = shell("env", folder)
    assert outcome.ok and "dummy-key" not in outcome.output


@pytest.mark.parametrize(
    ("line", "limits", "limit"),
    [
        ("while :; do :; done", {"seconds": 0.3}, "time"),
        ("python -c 'import time; x = b\"1\" * 200_000_000; time.sleep(60)'", {"memory_mb": 100}, "memory"),
        ("yes", {"output_mb": 1}, "output"),
        ("sleep 1; head -c 3000000 /dev/zero > big; sleep 60", {"disk_mb": 1}, "disk"),
    ],
)
def test_limits(folder, line, limits, limit):
    outcome = shell(line, folder, **limits)
    assert (outcome.ok, outcome.limit) == (False, limit)
    assert len(outcome.output) <= Limits().kept_characters


@needs_sandbox
def test_no_child_is_left_behind(folder):
    mark = uuid.uuid4().hex
    assert shell(f"setsid sh -c 'sleep 60; echo {mark}' & sleep 0.1", folder).ok
    left = [each for each in psutil.process_iter(["cmdline"]) if mark in " ".join(each.info["cmdline"] or [])]
    assert psutil.wait_procs(left, timeout=10)[1] == []


def test_without_a_sandbox_only_trusted_code_runs(folder, monkeypatch):
    monkeypatch.setattr(sandbox, "unavailable", lambda interpreter=None: "bubblewrap is not installed")
    with pytest.raises(CredError, match="no sandbox"):
        sandbox.run(["touch", "ran"], folder)
    assert not (folder / "ran").exists()
    assert shell("pwd", folder).output == "/package\n"
