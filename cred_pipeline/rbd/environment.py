"""The libraries that a package uses and declares, and the command that builds an environment for them."""

import json
import posixpath
import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import PurePosixPath

import yaml

from cred_pipeline.package.code import libraries
from cred_pipeline.package.files import Package
from cred_pipeline.package.source import Source
from cred_pipeline.runtime.files import read_text
from cred_pipeline.runtime.interpreters import Interpreter
from cred_pipeline.runtime.store import digest

_BASE_R = {"base", "compiler", "datasets", "graphics", "grDevices", "grid", "methods", "parallel", "splines"}
_BASE_R |= {"stats", "stats4", "tcltk", "tools", "utils"}
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "yaml": "pyyaml", "PIL": "pillow", "bs4": "beautifulsoup4"}
_DISTRIBUTIONS |= {"dateutil": "python-dateutil", "dotenv": "python-dotenv", "mpl_toolkits": "matplotlib"}
# A name and a version, and nothing that an installer would take for an option, an address or a file.
_REQUIREMENT = re.compile(
    r"(?:[\w-]+::)?(?P<name>[A-Za-z][\w.-]*)(?:\[[\w,-]*\])? *"
    r"(?P<version>[=<>~]=? *\d[\w.*,<>=!-]*?)?(?:=\w+)? *(?:[;#].*)?",
    re.ASCII,
)
_FILE = re.compile(r"\.(?:whl|zip|tar|t?gz|bz2|t?xz|tbz|t?lz|lzma|conda|ya?ml|txt|json|lock)$", re.IGNORECASE)
_FROM_CRAN = (
    "absent <- setdiff(commandArgs(TRUE), rownames(installed.packages())); "
    'if (length(absent)) install.packages(absent, repos = "https://cloud.r-project.org")'
)


@dataclass(frozen=True)
class Declared:
    """A library that `file` lists. `installer` is conda, under whose names R's are given, or pip."""

    file: str
    installer: str
    name: str
    version: str


def used_libraries(package: Package, code: Iterable[Source], language: str) -> set[str]:
    """The libraries that `code` needs, without the language's own and the package's own modules."""
    names = {name for source in code if source.language == language for name in libraries(source)}
    if language == "R":
        return names - _BASE_R
    modules = [file for file in package.files if file.endswith((".py", ".ipynb"))]
    local = {part for file in modules for part in PurePosixPath(file).with_suffix("").parts}
    return names - local - sys.stdlib_module_names


def not_installed(names: set[str], interpreter: Interpreter) -> set[str]:
    if interpreter.language == "R":
        return names - dict(interpreter.libraries).keys()
    return {name for name in names if not PathFinder.find_spec(name, list(interpreter.modules) or None)}


def declared_libraries(package: Package) -> list[Declared]:
    """What renv.lock, requirements.txt and environment.yml list by name. A file that cannot be read lists nothing."""
    declared = []
    for file in package.files:
        with suppress(ValueError, LookupError, TypeError, AttributeError, yaml.YAMLError):
            for installer, line in _listed(package, file):
                if (found := _REQUIREMENT.fullmatch(line.strip())) and not _FILE.search(found["name"]):
                    declared.append(Declared(file, installer, found["name"].lower(), found["version"] or ""))
    return declared


def _listed(package: Package, file: str) -> Iterator[tuple[str, str]]:
    name = posixpath.basename(file).lower()
    if name == "requirements.txt":
        yield from (("pip", line) for line in read_text(package.root / file).splitlines())
    elif name == "renv.lock":
        lock = json.loads(read_text(package.root / file))
        yield "conda", f"r-base={lock['R']['Version'].rpartition('.')[0]}"
        for library, entry in lock["Packages"].items():
            yield "conda", f"r-{library}={entry['Version'].replace('-', '_')}"
    elif name in ("environment.yml", "environment.yaml"):
        for entry in yaml.safe_load(read_text(package.root / file))["dependencies"]:
            yield from [("conda", entry)] if isinstance(entry, str) else (("pip", line) for line in entry["pip"])


def build_command(package: Package, needed: dict[str, set[str]]) -> str:
    """Advice, and on a second line one shell command. It installs by name, and so runs none of the package's code.

    `needed` holds the libraries for R, Python or both. The declared versions are tried first. If they cannot all be
    had, it takes the newest of each library that exists.
    """
    declared = declared_libraries(package)
    base = [{"R": "r-base", "Python": "python"}[language] for language in needed]
    conda = {f"r-{name.lower()}" for name in needed.get("R", ())}
    pip: set[str] = set()
    if "Python" in needed:
        base.append("pip")
        conda |= {each.name for each in declared if _is_direct(each)} - set(base)
        pip |= {_DISTRIBUTIONS.get(name, name).lower().replace("_", "-") for name in needed["Python"]} - conda
        pip |= {each.name.replace("_", "-") for each in declared if each.installer == "pip"}
    folder = f"~/cred-envs/{digest(base, sorted(conda), sorted(pip))[:8]}"
    tool = next(filter(shutil.which, ("micromamba", "mamba")), "conda")
    create, add = (f"{tool} {verb} -y -p {folder} --override-channels -c conda-forge" for verb in ("create", "install"))

    def words(names: Iterable[str], pinned_for: str = "") -> str:
        versions = {each.name.replace("_", "-"): each.version for each in declared if each.installer == pinned_for}
        safe = sorted(name for name in names if _REQUIREMENT.fullmatch(name) and not _FILE.search(name))
        return shlex.join(name + versions.get(name.replace("_", "-"), "") for name in safe)

    def one_by_one(start: str, names: set[str]) -> str:
        return f'for name in {words(names)}; do {start} "$name" || true; done'

    # From a pinned numpy or pandas, conda finds the Python of that time. The newest Python has too few built libraries.
    exact = {each.name for each in declared if each.version.startswith("==")} & {"numpy", "pandas"} & pip
    plain = words(f"python={sys.version_info[0]}.{sys.version_info[1]}" if name == "python" else name for name in base)
    is_dated = exact or any(each.name in base and each.version for each in declared)
    first = " ".join(
        filter(None, [words(base, "conda") if is_dated else plain, words(conda, "conda"), words(exact, "pip")])
    )
    fallback = f"{create} {plain} && {one_by_one(add, conda)}" if conda else f"{create} {plain}"
    parts = ["cd ~", f"({create} {first} || ({fallback}))" if first != plain else fallback]
    if pip:
        wheels = f"{folder}/bin/pip install --only-binary :all:"
        parts.append(f"({wheels} {words(pip, 'pip')} || {one_by_one(wheels, pip)})")
    if needed.get("R"):
        parts.append(f"{folder}/bin/Rscript --vanilla -e {shlex.quote(_FROM_CRAN)} {words(needed['R'])}")
    options = {"R": f"--rscript {folder}/bin/Rscript", "Python": f"--python {folder}/bin/python"}
    chosen = " ".join(options[language] for language in needed)
    return f"Build an environment with this command, and run again with {chosen}\n({' && '.join(parts)})"


def _is_direct(library: Declared) -> bool:
    """An exported environment also lists the system libraries of its author's machine."""
    return library.installer == "conda" and not re.match(r"lib|vc|vs20|win|ucrt|m2|appnope|pywin|r-", library.name)
