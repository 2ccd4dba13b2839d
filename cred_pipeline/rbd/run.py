"""Runs a package's scripts on a copy that holds neither its manuscript nor its tables."""

import hashlib
import posixpath
import re
import shutil
import tempfile
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from cred_pipeline.package.files import MAX_TEXT_BYTES, OVERRIDES, Package, list_files
from cred_pipeline.rbd.plan import Step, named_folders
from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.files import read_text
from cred_pipeline.runtime.interpreters import Interpreter
from cred_pipeline.runtime.scripts import run_script
from cred_pipeline.runtime.store import Store, digest, source_digest
from cred_pipeline.runtime.versions import python_libraries

_HERE = Path(__file__).parent
_PROFILE = ".cred-profile.R"
_CLOCK = re.compile(
    r"(?:\d{4}-\d\d-\d\d[ T])?\b\d\d?:\d\d:\d\d\b(?:\.\d+)?|\b\d+(?:\.\d+)? ?(?:ms|milliseconds|secs?|seconds)\b"
)


@dataclass(frozen=True)
class Ran:
    """One script that was started. `output` is the end of what it printed, with no machine path or clock time."""

    script: str
    workdir: str
    exit_code: int
    limit: str | None
    output: str

    @property
    def ok(self) -> bool:
        return self.exit_code == 0 and self.limit is None


@dataclass(frozen=True)
class Edit:
    """A line that was changed in the copy, so that it can run on this machine."""

    file: str
    line: int
    before: str
    after: str


@dataclass(frozen=True)
class PackageRun:
    """The scripts that were started, and what they wrote.

    `generated` holds the LaTeX files as text. `outputs` holds the other files that may have tables: CSV, Excel, text,
    HTML, and rendered notebooks and documents. `stored` names the shipped results that were read and not regenerated.
    `doubts` pairs a written file with the reason why it proves nothing, whether it agrees with the paper or not.
    """

    scripts: tuple[Ran, ...] = ()
    generated: tuple[tuple[str, str], ...] = ()
    outputs: tuple[tuple[str, bytes], ...] = ()
    edits: tuple[Edit, ...] = ()
    stored: tuple[str, ...] = ()
    doubts: tuple[tuple[str, str], ...] = ()


def inputs_digest(package: Package) -> str:
    """A hash of all that the scripts can read. An edit to the prose leaves it as it was."""
    hashes = {}
    for name in _inputs(package):
        with (package.root / name).open("rb") as stream:
            hashes[name] = hashlib.file_digest(stream, "sha256").hexdigest()
    return digest(hashes)


def is_bundled(package: Package) -> bool:
    """Whether the code and inputs are exactly those of a bundled host, with or without its bundled errors."""
    return inputs_digest(package) in (_HERE / "bundled.txt").read_text().split()


def run_package(
    package: Package,
    steps: tuple[Step, ...],
    interpreters: dict[str, Interpreter],
    *,
    timeout: float,
    trusted: bool,
    store: Store | None,
) -> PackageRun:
    """`timeout` applies to each script. A run that met a limit is not stored, since a busy machine may cause that."""
    if store is None:
        return _run(package, steps, interpreters, timeout, trusted)
    versions = [(each.version, each.libraries) for each in interpreters.values()]
    key = digest(inputs_digest(package), [asdict(step) for step in steps], versions, _environment())
    with store.lock(key):
        if stored := store.get(key):
            return PackageRun(tuple(Ran(**each) for each in stored["scripts"]), tuple(map(tuple, stored["generated"])))
        run = _run(package, steps, interpreters, timeout, trusted)
        if not any(each.limit for each in run.scripts):
            store.put(key, asdict(run))
        return run


@cache
def _environment() -> str:
    return digest(python_libraries(), source_digest(Path(__file__), _HERE / "plan.py", _HERE / "profile.R"))


def _inputs(package: Package) -> list[str]:
    outputs = {source.path for source in (*package.manuscript, *package.loose_tables)}
    return [name for name in package.files if name not in outputs and name != OVERRIDES]


def _run(
    package: Package, steps: tuple[Step, ...], interpreters: dict[str, Interpreter], timeout: float, trusted: bool
) -> PackageRun:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        copy, inputs = Path(scratch), _inputs(package)
        for folder in named_folders(package, steps):
            (copy / folder).mkdir(parents=True, exist_ok=True)
        for name in inputs:
            if name in package.sources:  # as UTF-8 with Unix line ends, whatever its author saved
                (copy / name).write_text(package.sources[name].text, encoding="utf-8")
            else:
                shutil.copyfile(package.root / name, copy / name)
        (copy / ".here").touch()
        shutil.copyfile(_HERE / "profile.R", copy / _PROFILE)
        limits, scripts = sandbox.Limits(seconds=timeout, kept_characters=20_000), []
        for step in steps:
            scripts.append(_run_step(step, interpreters[step.language], copy, limits, trusted))
            if not scripts[-1].ok:
                break
        return PackageRun(tuple(scripts), _written(copy, set(inputs)))


def _run_step(step: Step, interpreter: Interpreter, copy: Path, limits: sandbox.Limits, trusted: bool) -> Ran:
    script = posixpath.relpath(step.script, step.workdir)
    if not (copy / step.workdir).is_dir():
        return Ran(step.script, step.workdir, 1, None, "An earlier script removed the working folder.")
    if step.language == "Stata":
        outcome = run_script(interpreter, script, copy, cwd=step.workdir, limits=limits, trusted=trusted)
    else:
        command = [part for part in interpreter.command(script) if part != "--vanilla"]
        if step.language == "R":
            command[1:1] = ["--no-environ", "--no-site-file"]
        env = {"R_PROFILE_USER": posixpath.relpath(_PROFILE, step.workdir), "PIP_NO_INDEX": "1"}
        outcome = sandbox.run(
            command, copy, cwd=step.workdir, limits=limits, interpreter=interpreter, env=env, trusted=trusted
        )
    output = outcome.output
    for folder in sorted(map(str, interpreter.readable), key=len, reverse=True):
        output = output.replace(folder, "<library>")
    output = re.sub(r"(?:/[\w.-]+)*/Rtmp\w+(?:/file\w+)?", "<temporary>", output)
    return Ran(step.script, step.workdir, outcome.exit_code, outcome.limit, _CLOCK.sub("<time>", output))


def _written(copy: Path, inputs: set[str]) -> tuple[tuple[str, str], ...]:
    names = [name for name in list_files(copy) if name.lower().endswith(".tex") and name not in inputs]
    written, room = [], MAX_TEXT_BYTES
    for name in sorted(names, key=lambda name: (copy / name).stat().st_size):
        if (room := room - (copy / name).stat().st_size) >= 0:
            written.append((name, read_text(copy / name)))
    return tuple(sorted(written))
