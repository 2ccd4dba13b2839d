"""Runs other people's code under bubblewrap, with no network and only its own folder writable."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

from cred_pipeline.runtime.interpreters import Interpreter, find_python, prefix_parts
from cred_utils.errors import CredError

MOUNT = "/package"  # where the code finds its folder, so that its output names no path of this machine

_SYSTEM = ("/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/fonts", "/etc/R")
_ENV = {
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "MPLBACKEND": "Agg",
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
_OURS = Path(__file__).resolve().parents[1]  # in an installed wheel it holds answer keys and references
_MB = 2**20
_REMEDY = (
    "On Ubuntu 24.04 and GitHub's runners, install the system's bubblewrap and allow it user namespaces, with an "
    "AppArmor profile or `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. Start Docker with "
    "`--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`"
)
_INTERRUPTED = threading.Event()


@dataclass(frozen=True, kw_only=True)
class Limits:
    """`disk_mb` bounds what the code adds to its folder. Of its output, the last `kept_characters` are returned."""

    seconds: float = 600
    memory_mb: int = 8192
    output_mb: int = 64
    disk_mb: int = 16384
    kept_characters: int = 100_000


@dataclass(frozen=True)
class Outcome:
    """`limit` is "time", "memory", "output" or "disk" if that limit stopped the code."""

    exit_code: int
    output: str
    limit: str | None
    seconds: float

    @property
    def ok(self) -> bool:
        return self.exit_code == 0 and self.limit is None


def _bwrap() -> str | None:
    # Some systems let only their own copy create namespaces, so it comes first.
    search = os.pathsep.join(["/usr/bin", str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    return shutil.which("bwrap", path=search)


@cache
def unavailable(interpreter: Interpreter | None = None) -> str | None:
    """Why the sandbox cannot run `interpreter` here, or None if it can."""
    if _bwrap() is None:
        return "bubblewrap is not installed (it exists only for Linux)"
    # A trivial R script succeeds even where R's shared libraries are hidden, so the probe loads one.
    is_r = interpreter is not None and interpreter.language == "R"
    probe = ["Rscript", "--vanilla", "-e", "library(stats); solve(diag(2))"] if is_r else ["true"]
    with tempfile.TemporaryDirectory() as folder:
        used = [interpreter] if interpreter else []
        outcome = _run(probe, Path(folder), ".", Limits(seconds=120), used, {}, confined=True)
    return None if outcome.ok else f"bubblewrap does not work here: {outcome.output.strip()[-200:]}. {_REMEDY}"


@contextlib.contextmanager
def interruptible() -> Iterator[None]:
    """Have SIGTERM and SIGHUP end the program as Ctrl-C does, and have all three stop the code that any thread runs."""

    def interrupt(*_: object) -> None:
        _INTERRUPTED.set()
        raise KeyboardInterrupt

    signals = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    heeded = [each for each in signals if signal.getsignal(each) is not signal.SIG_IGN]  # nohup ignores SIGHUP
    earlier = {each: signal.signal(each, interrupt) for each in heeded}
    try:
        yield
    finally:
        _INTERRUPTED.clear()
        for each, handler in earlier.items():
            signal.signal(each, handler)


def run(
    command: Sequence[str],
    folder: Path,
    *,
    cwd: str = ".",
    limits: Limits | None = None,
    interpreter: Interpreter | None = None,
    env: Mapping[str, str] | None = None,
    trusted: bool = False,
    mounts: Sequence[str] = (),
    others: Sequence[Interpreter] = (),
) -> Outcome:
    """Run `command` in `folder / cwd`, where it sees system programs, this Python, `interpreter` and `others`.

    The sandbox is used whenever it works. Where it does not, only `trusted` code runs, with the same limits.
    `mounts` are further bubblewrap options, applied last.
    """
    reason = unavailable(interpreter)
    if reason and not trusted:
        raise CredError(f"This code was not run, because there is no sandbox: {reason}.")
    if os.name != "posix":
        raise CredError("CRED cannot run code on Windows. Use WSL, or pass --no-run or --outputs.")
    used = [interpreter, *others] if interpreter else list(others)
    limits = limits or Limits()
    return _run(command, folder.resolve(), cwd, limits, used, env or {}, confined=reason is None, mounts=mounts)


def search_path(interpreters: Sequence[Interpreter]) -> str:
    """The PATH of sandboxed code."""
    folders = [str(each.program.parent) for each in (*interpreters, find_python())]
    return os.pathsep.join([*folders, "/usr/local/bin", "/usr/bin", "/bin"])


def confinement(readable: Sequence[Path]) -> list[str]:
    """The start of a bubblewrap command line that shows only system programs and `readable`."""
    shown = [*map(Path, _SYSTEM), *prefix_parts(Path("/usr")), *prefix_parts(Path("/usr/local")), *readable]
    line = [str(_bwrap()), "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    line += ["--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"]
    for path in dict.fromkeys(shown):
        line += ["--ro-bind-try", str(path), str(path)]
    for path in dict.fromkeys(shown):
        if _OURS.is_relative_to(path.resolve()):
            line += ["--tmpfs", str(path / _OURS.relative_to(path.resolve()))]
    return line


def _run(
    command: Sequence[str],
    folder: Path,
    cwd: str,
    limits: Limits,
    interpreters: Sequence[Interpreter],
    extra: Mapping[str, str],
    *,
    confined: bool,
    mounts: Sequence[str] = (),
) -> Outcome:
    used = [find_python(), *interpreters]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, tempfile.TemporaryFile() as log:
        home = "/scratch" if confined else scratch
        env = {**_ENV, "PATH": search_path(interpreters), "HOME": home, "TMPDIR": home}
        env |= {name: value for each in used for name, value in each.env} | dict(extra)
        for name in {name for each in used for name in each.home}:
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).symlink_to(Path.home() / name)
        line = ["/bin/sh", "-c", 'ulimit -c 0; exec "$@"', "sh", *command]
        if confined:
            start, *rest = confinement([part for each in used for part in each.readable])
            # /tmp is mounted first, since an interpreter may be installed under it.
            options = ["--bind", scratch, "/tmp", *rest, "--bind", scratch, home, "--bind", str(folder), MOUNT]
            line = [start, *options, *mounts, "--chdir", f"{MOUNT}/{cwd}", "--remount-ro", "/", *line]
        began = time.monotonic()
        process = subprocess.Popen(
            line, cwd=folder / cwd, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
        limit = _supervise(process, limits, log.fileno(), [folder, Path(scratch)])
        # A child that is being killed may still write, and it shares the log's position.
        offset = max(0, os.fstat(log.fileno()).st_size - limits.kept_characters)
        tail = os.pread(log.fileno(), limits.kept_characters, offset)
        output = tail.decode(errors="replace").replace(str(folder), MOUNT)
        return Outcome(process.returncode, output, limit, time.monotonic() - began)


def _supervise(process: subprocess.Popen[bytes], limits: Limits, log: int, folders: Sequence[Path]) -> str | None:
    """Wait for `process`, stop it at a limit, and leave none of its children behind."""
    deadline = time.monotonic() + limits.seconds
    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    room, ticks = None, 0
    try:
        while True:
            waiter.join(min(0.2, max(0.0, deadline - time.monotonic())))
            if _INTERRUPTED.is_set():
                raise KeyboardInterrupt
            if os.fstat(log).st_size > limits.output_mb * _MB:
                return "output"
            if not waiter.is_alive():
                return None
            if time.monotonic() >= deadline:
                return "time"
            if _memory(process.pid) > limits.memory_mb * _MB:
                return "memory"
            if ticks % 10 == 0:
                size = _disk(folders)
                room = room or size + limits.disk_mb * _MB
                if size > room:
                    return "disk"
            ticks += 1
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        waiter.join()


def _memory(pid: int) -> int:
    total = 0
    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(pid)
        for member in [parent, *parent.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                total += member.memory_info().rss
    return total


def _disk(folders: Sequence[Path]) -> int:
    total = 0
    for parent, _, names in (entry for folder in folders for entry in os.walk(folder)):
        for name in names:
            with contextlib.suppress(OSError):
                total += Path(parent, name).lstat().st_size
    return total
