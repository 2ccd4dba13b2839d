"""Finds R, Python and Stata, and the folders that each needs to be able to read."""

import os
import re
import shutil
import site
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from cred_pipeline.runtime.files import read_text
from cred_utils.errors import CredError

# An installation prefix may also hold a user's projects, so only these parts of it are ever shown.
_PREFIX_PARTS = ("bin", "sbin", "lib", "lib64", "libexec", "share", "etc", "fonts", "pyvenv.cfg")
_STATA_PROGRAMS = ("stata-mp", "stata-se", "stata", "StataMP", "StataSE", "StataBE")
_STATA_FOLDERS = ("usr/local/stata*", "Applications/Stata*/Stata*.app/Contents/MacOS")
_ADO_FOLDERS = ("ado", "Library/Application Support/Stata/ado", "Documents/Stata/ado")


@dataclass(frozen=True)
class Interpreter:
    """`libraries` are the installed ones, where the language can list them.

    `home` names the folders of the user's home that it expects to find in its own. `modules` is Python's search path.
    """

    language: str
    program: Path
    version: str
    readable: tuple[Path, ...]
    env: tuple[tuple[str, str], ...] = ()
    libraries: tuple[tuple[str, str], ...] = ()
    home: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()

    def command(self, script: str) -> list[str]:
        """The command that runs `script`. Stata exits 0 on error, so read its log with `runtime.stata`."""
        options = {"R": ["--vanilla"], "Python": [], "Stata": ["-b", "do"]}[self.language]
        return [str(self.program), *options, f"./{script}" if script.startswith("-") else script]


def prefix_parts(prefix: Path) -> tuple[Path, ...]:
    return tuple(prefix / part for part in _PREFIX_PARTS if (prefix / part).exists())


@cache
def find_python(python: str | None = None) -> Interpreter:
    """The Python that `python` names, else the one that runs CRED."""
    if python:
        return _other_python(python)
    readable = (*prefix_parts(Path(sys.base_prefix)), *prefix_parts(Path(sys.prefix)))
    user = Path(site.getusersitepackages())
    if site.ENABLE_USER_SITE and user.is_dir():
        return Interpreter("Python", Path(sys.executable), sys.version, (*readable, user), (("PYTHONPATH", str(user)),))
    return Interpreter("Python", Path(sys.executable), sys.version, readable)


def _other_python(python: str) -> Interpreter:
    found = shutil.which(python)
    if found is None:
        raise CredError(f"{python} is not a program. Give the path of a Python, such as ENV/bin/python.")
    program = Path(found).absolute()  # a virtual environment's program is a link that must not be followed
    # Without -I and -S, Python would run start-up code from its libraries, outside the sandbox.
    describe = "import sys; print('Python', sys.version.split()[0]); print(sys.base_prefix)"
    asked = subprocess.run([program, "-I", "-S", "-c", describe], capture_output=True, text=True)
    if asked.returncode or not asked.stdout.startswith("Python 3"):
        raise CredError(f"{found} does not run as Python 3. {asked.stderr.strip()[-300:]}")
    version, base = asked.stdout.splitlines()
    prefix = program.parent.parent
    modules = [str(folder) for folder in sorted(prefix.glob("lib/python3*/*-packages"))]
    libraries = sorted({(each.name, each.version) for each in distributions(path=modules) if each.name})
    readable = (*prefix_parts(Path(base)), *prefix_parts(prefix))
    env = (("PYTHONPATH", ""),)
    return Interpreter("Python", program, version, readable, env, tuple(libraries), modules=tuple(modules))


_DESCRIBE_R = """
cat(R.version.string, R.home(), paste(.libPaths(), collapse = ":"), sep = "\\n")
found <- installed.packages()
cat(paste(found[, "Package"], found[, "Version"]), sep = "\\n")
"""


@cache
def find_r(rscript: str | None = None) -> Interpreter | None:
    """The R that `rscript` names, else the one beside this Python or on PATH. None if there is none."""
    search = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    found = shutil.which(rscript or "Rscript", path=search)
    if found is None:
        if rscript:
            raise CredError(f"{rscript} is not a program. Give the path of an Rscript.")
        return None
    program = Path(found).resolve()
    # R reads .Rprofile and .Renviron from its working folder, which may be someone else's package.
    asked = subprocess.run(
        [program, "--no-init-file", "-e", _DESCRIBE_R], capture_output=True, text=True, cwd=program.parent
    )
    if asked.returncode or not asked.stdout.startswith("R "):
        raise CredError(f"{found} does not run as Rscript. {asked.stderr.strip()[-300:]}")
    version, home, paths, *rows = asked.stdout.splitlines()
    prefix = program.parent.parent
    readable = prefix_parts(prefix) if (prefix / "conda-meta").is_dir() else (program,)
    libraries = dict(row.split() for row in reversed(rows))
    return Interpreter(
        "R",
        program,
        version,
        (*readable, Path(home), *map(Path, paths.split(":"))),
        (("R_LIBS", paths),),
        tuple(sorted(libraries.items())),
    )


def providers(function: str, r: Interpreter) -> set[str]:
    """The installed R libraries that export `function`, and those that may attach one of these."""
    listed = re.compile(rf"""export\((?:[^)]*[\s,])?["'`]?{re.escape(function)}["'`]?[\s,)]""")
    spaces = [file for folder in dict(r.env)["R_LIBS"].split(":") for file in Path(folder).glob("*/NAMESPACE")]
    homes = {file.parent.name for file in spaces if listed.search(file.read_text(errors="replace"))}
    for file in spaces if homes else ():
        needs = re.findall(r"(?m)^(?:Depends|Imports):.*(?:\n\s.*)*", read_text(file.with_name("DESCRIPTION")))
        if homes.intersection(re.findall(r"[\w.]+", " ".join(needs))):
            homes.add(file.parent.name)
    return homes


def find_stata(stata: str | None = None) -> Interpreter | None:
    """The Stata that `stata` names, else the licensed edition on PATH or in its usual folders, else None."""
    usual = [str(folder) for pattern in _STATA_FOLDERS for folder in sorted(Path("/").glob(pattern), reverse=True)]
    search = os.pathsep.join([os.environ.get("PATH", ""), *usual])
    found = [shutil.which(name, path=search) for name in ([stata] if stata else _STATA_PROGRAMS)]
    programs = [Path(each).resolve() for each in found if each]
    if not programs:
        if stata:
            raise CredError(f"{stata} is not a program. Give the path of a Stata, such as /usr/local/stata/stata-se.")
        return None
    program = programs[0] if len(programs) == 1 else next(filter(_is_licensed, programs), programs[0])
    installed = program.parent if (program.parent / "ado").is_dir() else program
    return Interpreter("Stata", program, f"{program.name} of {program.stat().st_size} bytes", (installed,))


@cache
def _is_licensed(program: Path) -> bool:
    """An installation holds every edition, and only the licensed one runs a do-file."""
    with tempfile.TemporaryDirectory() as folder, suppress(OSError, subprocess.TimeoutExpired):
        Path(folder, "probe.do").write_text("display 1\n")
        command = [str(program), "-b", "do", "probe.do"]
        subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
        return b"end of do-file" in Path(folder, "probe.log").read_bytes()
    return False


def with_user_commands(stata: Interpreter) -> Interpreter:
    """The same Stata, with the user's ado folders, where commands such as esttab and reghdfe are installed."""
    folders = tuple(name for name in _ADO_FOLDERS if (Path.home() / name).is_dir())
    shown = tuple(Path.home() / name for name in folders)
    commands = sorted((file.stem, str(file.stat().st_size)) for folder in shown for file in folder.rglob("*.ado"))
    return replace(stata, readable=stata.readable + shown, libraries=tuple(commands), home=folders)


def find(
    language: str, rscript: str | None = None, python: str | None = None, stata: str | None = None
) -> Interpreter | None:
    if language == "R":
        return find_r(rscript)
    return find_python(python) if language == "Python" else find_stata(stata)
