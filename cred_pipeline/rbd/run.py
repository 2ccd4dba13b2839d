"""Runs a package's scripts on a copy, and observes which files each one reads and writes."""

import hashlib
import os
import posixpath
import re
import tempfile
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path

from cred_pipeline.package.files import MAX_TEXT_BYTES, Package, list_files
from cred_pipeline.rbd import workspace
from cred_pipeline.rbd.commands import command
from cred_pipeline.rbd.mend import Edit
from cred_pipeline.rbd.plan import Step, runnable
from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.files import decode, is_inside, read_text
from cred_pipeline.runtime.interpreters import Interpreter
from cred_pipeline.runtime.stata import last_error, run_do_file
from cred_pipeline.runtime.store import Store, digest, source_digest
from cred_pipeline.runtime.versions import python_libraries

TEXT_OUTPUTS = (".tex", ".csv", ".tsv", ".txt", ".log", ".html", ".htm", ".md", ".rtf", ".ipynb")
OUTPUTS = (*TEXT_OUTPUTS, ".xlsx", ".xls", ".docx", ".pdf")

_HERE = Path(__file__).parent
_NEVER = 10**18  # a time in 2001, in nanoseconds, that marks a file as not yet read
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_HALTED = re.compile(r"^(?:Execution halted|Traceback \(most recent call last\):)$|: command not found$", re.MULTILINE)
_CLOCK = re.compile(
    r"(?:\d{4}-\d\d-\d\d[ T])?\b\d\d?:\d\d:\d\d\b(?:\.\d+)?|\b\d+(?:\.\d+)? ?(?:ms|milliseconds|secs?|seconds)\b"
)


@dataclass(frozen=True)
class Ran:
    """One script of a run. `output` is the end of what it printed, with no machine path or clock time.

    `read` and `wrote` name the files of the copy that it was seen to read and to write.
    """

    script: str
    workdir: str
    exit_code: int
    limit: str | None
    output: str
    read: tuple[str, ...] = ()
    wrote: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return self.exit_code == 0 and self.limit is None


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
    for name in workspace.inputs(package):
        with (package.root / name).open("rb") as stream:
            hashes[name] = hashlib.file_digest(stream, "sha256").hexdigest()
    return digest(hashes)


def is_bundled(package: Package) -> bool:
    """Whether the code and inputs are exactly those of a bundled host, with or without its bundled errors."""
    return inputs_digest(package) in (_HERE / "bundled.txt").read_text().split()


def run_package(
    package: Package,
    steps: tuple[Step, ...],
    interpreters: Mapping[str, Interpreter],
    without: Collection[str] = (),
    *,
    timeout: float,
    trusted: bool,
    store: Store | None,
) -> PackageRun:
    """Run every step, even after one fails, on a copy that lacks the files `without`.

    `timeout` applies to each script. A run that met a limit is not stored, since a busy machine may cause that.
    """
    if store is None:
        return _run(package, steps, interpreters, without, timeout, trusted)
    versions = [(each.version, each.libraries) for each in interpreters.values()]
    key = digest(inputs_digest(package), [asdict(step) for step in steps], sorted(without), versions, _environment())
    with store.lock(key):
        if stored := store.get(key):
            scripts = [Ran(**each) for each in stored["scripts"]]
            return PackageRun(
                tuple(replace(each, read=tuple(each.read), wrote=tuple(each.wrote)) for each in scripts),
                tuple(map(tuple, stored["generated"])),
                tuple((name, bytes.fromhex(content)) for name, content in stored.get("outputs", ())),
            )
        run = _run(package, steps, interpreters, without, timeout, trusted)
        if not any(each.limit for each in run.scripts):
            store.put(key, asdict(run) | {"outputs": [(name, content.hex()) for name, content in run.outputs]})
        return run


@cache
def _environment() -> str:
    modules = ("run.py", "plan.py", "mend.py", "workspace.py", "commands.py", "profile.R")
    return digest(python_libraries(), source_digest(*(_HERE / name for name in modules)))


def _run(
    package: Package,
    steps: tuple[Step, ...],
    interpreters: Mapping[str, Interpreter],
    without: Collection[str],
    timeout: float,
    trusted: bool,
) -> PackageRun:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        copy = Path(scratch).resolve()
        seen_as = str(copy) if trusted else sandbox.MOUNT
        workspace.fill(copy, package, steps, without=without, seen_as=seen_as)
        workspace.add_programs(copy, interpreters)
        limits, scripts = sandbox.Limits(seconds=timeout, kept_characters=20_000), []
        sees_reading = _records_reading(copy / workspace.OURS / "profile.R")
        for step in steps:
            if obstacle := _obstacle(step, copy, interpreters):
                scripts.append(Ran(step.script, step.workdir, 1, None, obstacle))
                continue
            line = command(step, package, copy, interpreters)
            before = dict(_mark_unread(copy))
            outcome = _run_step(step, line, interpreters, copy, seen_as, limits, trusted)
            after = {name: (copy / name).stat() for name in list_files(copy)}
            if sees_reading:
                read = [name for name in after if after[name].st_atime_ns != _NEVER and name in before]
            else:
                code = "\n".join(each.text for each in runnable(package).values())
                read = [name for name in before if Path(name).stem in code]
            wrote = [name for name in after if after[name].st_mtime_ns != before.get(name)]
            exit_code, output = _ending(step, outcome, [copy / name for name in wrote if name.endswith(".log")])
            output = _without_machine(output, interpreters)
            scripts.append(Ran(step.script, step.workdir, exit_code, outcome.limit, output, tuple(read), tuple(wrote)))
        return PackageRun(tuple(scripts), *_written(copy, {name for ran in scripts for name in ran.wrote}))


def _obstacle(step: Step, copy: Path, interpreters: Mapping[str, Interpreter]) -> str | None:
    if step.language not in (*interpreters, "Make", "Shell"):
        return f"{step.language} is not installed."
    folder, script = copy / step.workdir, copy / step.script
    if not (folder.is_dir() and script.is_file() and is_inside(folder, copy) and is_inside(script, copy)):
        return "An earlier script removed this script or its working folder."
    return None


def _mark_unread(copy: Path) -> Iterator[tuple[str, int]]:
    """Set back each file's access time, so that reading it shows. Yields each name with its time of change."""
    for name in list_files(copy):
        changed = (copy / name).stat().st_mtime_ns
        os.utime(copy / name, ns=(_NEVER, changed))
        yield name, changed


def _records_reading(file: Path) -> bool:
    """Whether this disk keeps access times. One mounted with `noatime` does not."""
    os.utime(file, ns=(_NEVER, _NEVER))
    file.read_bytes()
    return file.stat().st_atime_ns != _NEVER


def _run_step(
    step: Step,
    line: list[str],
    interpreters: Mapping[str, Interpreter],
    copy: Path,
    seen_as: str,
    limits: sandbox.Limits,
    trusted: bool,
) -> sandbox.Outcome:
    own, others = interpreters.get(step.language), list(interpreters.values())
    settings = step.workdir if (copy / step.workdir / ".Renviron").exists() else "."
    env = {
        "PATH": os.pathsep.join([f"{seen_as}/{workspace.OURS}/bin", sandbox.search_path(others)]),
        "R_PROFILE_USER": f"{seen_as}/{workspace.OURS}/profile.R",
        "R_ENVIRON_USER": posixpath.join(seen_as, settings, ".Renviron"),
        "CRED_PACKAGE": seen_as,
        "PIP_NO_INDEX": "1",
    }
    cwd = step.workdir
    if own and own.language == "Stata":
        return run_do_file(own, line[-1], copy, cwd=cwd, limits=limits, env=env, trusted=trusted, others=others)
    return sandbox.run(line, copy, cwd=cwd, limits=limits, interpreter=own, env=env, trusted=trusted, others=others)


def _ending(step: Step, outcome: sandbox.Outcome, logs: list[Path]) -> tuple[int, str]:
    """The exit code and output. A shell script goes on after an error, and Stata exits 0 whoever starts it."""
    if outcome.ok and step.language != "Stata":
        for log in map(read_text, logs):
            if error := last_error(log):
                return error.code, log[-2000:]
        if step.language in ("Shell", "Make") and _HALTED.search(outcome.output):
            return 1, outcome.output
    return outcome.exit_code, outcome.output


def _without_machine(output: str, interpreters: Mapping[str, Interpreter]) -> str:
    folders = {str(folder) for each in interpreters.values() for folder in each.readable}
    for folder in sorted(folders, key=len, reverse=True):
        output = output.replace(folder, "<library>")
    output = re.sub(r"(?:/[\w.-]+)*/Rtmp\w+(?:/file\w+)?", "<temporary>", _COLOUR.sub("", output))
    return _CLOCK.sub("<time>", output)


def _written(copy: Path, wrote: set[str]) -> tuple[tuple[tuple[str, str], ...], tuple[tuple[str, bytes], ...]]:
    """The LaTeX files and the other outputs. The smallest are taken first, as far as there is room."""
    sizes = {name: (copy / name).stat().st_size for name in list_files(copy) if name in wrote}
    latex, others, room = [], [], MAX_TEXT_BYTES
    for name in sorted(sizes, key=lambda name: (not name.lower().endswith(".tex"), sizes[name])):
        if name.lower().endswith(OUTPUTS) and sizes[name] <= room:
            room -= sizes[name]
            content = (copy / name).read_bytes()
            if name.lower().endswith(".tex"):
                latex.append((name, decode(content)))
            else:
                others.append((name, content))
    return tuple(sorted(latex)), tuple(sorted(others))
