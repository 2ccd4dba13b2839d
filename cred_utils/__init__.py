"""The library: crediting quotes, the wild cluster bootstrap, the codebook, and the analysis of tidy tables."""

import sys

from cred_utils.errors import CredError

# Each notebook of release 0.1.0 imports from one of these before it imports anything else that has moved.
_MOVED = {
    *("agency", "benchmark", "cli", "detectors", "models", "package", "rbd", "report", "runtime", "study"),
    *("analysis.agency_counts", "analysis.agency_published", "analysis.labels", "analysis.published"),
    *("analysis.review", "analysis.sampling"),
}


class OutdatedNotebook(CredError, ImportError):
    """An import of a module that is now in `cred_pipeline`."""


class _MovedModules:
    """Python asks this finder last, so only about a module that does not exist."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        # In a checkout, a cache may have kept the folder of a moved module, so what lay inside it counts too.
        if any(f"{name}.".startswith(f"cred_utils.{moved}.") for moved in _MOVED):
            raise OutdatedNotebook(f"{name} has moved. Run `cred renew` in your project's folder. It keeps your edits.")


sys.meta_path.append(_MovedModules())
