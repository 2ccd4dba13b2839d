"""Finds R, Python and Stata, and the folders that each needs to be able to read."""

import os
import shutil
import site
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cred_utils.errors import CredError

# An installation prefix may also hold a user's projects, so only these parts of it are ever shown.
_PREFIX_PARTS = ("bin", "sbin", "lib", "lib64", "libexec", "share", "etc", "fonts", "pyvenv.cfg")
_STATA_PROGRAMS = ("stata-mp", "stata-se", "stata")
_STATA_FOLDERS = ("usr/local/stata*", "Applications/Stata*/Stata*.app/Contents/MacOS")


@dataclass(frozen=True)
class Interpreter:
    """`libraries` are the installed ones, where the language can list them."""

    language: str
    program: Path
    version: str
    readable: tuple[Path, ...]
    env: tuple[tuple[str, str], ...] = ()
    libraries: tuple[tuple[str, str], ...] = ()

    def command(self, script: str) -> list[str]:
        """The command that runs `script`. Stata exits 0 on error, so read its log with `runtime.stata`."""
        options = {"R": ["--vanilla"], "Python": [], "Stata": ["-b", "do"]}[self.language]
        return [str(self.program), *options, f"./{script}" if script.startswith("-") else script]


def prefix_parts(prefix: Path) -> tuple[Path, ...]:
    return tuple(prefix / part for part in _PREFIX_PARTS if (prefix / part).exists())


@cache
def find_python() -> Interpreter:
    """The Python that runs CRED."""
    readable = (*prefix_parts(Path(sys.base_prefix)), *prefix_parts(Path(sys.prefix)))
    user = Path(site.getusersitepackages())
    if site.ENABLE_USER_SITE and user.is_dir():
        return Interpreter("Python", Path(sys.executable), sys.version, (*readable, user), (("PYTHONPATH", str(user)),))
    return Interpreter("Python", Path(sys.executable), sys.version, readable)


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


def find_stata() -> Interpreter | None:
    """Stata on PATH or in its usual folders. None if there is none."""
    usual = [str(folder) for pattern in _STATA_FOLDERS for folder in sorted(Path("/").glob(pattern), reverse=True)]
    search = os.pathsep.join([os.environ.get("PATH", ""), *usual])
    found = next(filter(None, (shutil.which(name, path=search) for name in _STATA_PROGRAMS)), None)
    if found is None:
        return None
    program = Path(found).resolve()
    installed = program.parent if (program.parent / "ado").is_dir() else program
    return Interpreter("Stata", program, f"{program.name} of {program.stat().st_size} bytes", (installed,))


def find(language: str, rscript: str | None = None) -> Interpreter | None:
    if language == "R":
        return find_r(rscript)
    return find_python() if language == "Python" else find_stata()
