"""The versions of the software that a run uses."""

import platform
from importlib.metadata import distributions

from cred_pipeline.runtime.interpreters import find_r


def python_libraries() -> dict[str, str]:
    return dict(sorted((each.name, each.version) for each in distributions() if each.name))


def software_versions(rscript: str | None) -> dict[str, str]:
    """The system, Python, R and every library of both. R's are named as in `R fixest`."""
    versions = {"System": platform.platform(), "Python": platform.python_version(), **python_libraries()}
    if r := find_r(rscript):
        versions |= {"R": r.version.removeprefix("R version "), **{f"R {name}": each for name, each in r.libraries}}
    return versions
