"""Fetches a study's hosts from a git repository."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from cred_pipeline.runtime.files import private_folder
from cred_pipeline.study import Study
from cred_utils.errors import CredError


def fetch_hosts(study: Study, *, url: str | None = None) -> int:
    """Fetch the packages that the hosts' folder lacks, and return their number. `url` names a copy of the repository.

    Git ignores the folder, since the papers may not be ours to share. Nothing that is fetched is run.
    """
    if (repository := study.repository) is None:
        raise CredError(f"The study '{study.name}' has no `repository:` to fetch.")
    places = {package: study.hosts / package.replace("/", "-") for package in repository.packages}
    missing = {package: place for package, place in places.items() if not place.exists()}
    if not missing:
        return 0
    with tempfile.TemporaryDirectory(dir=private_folder(study.hosts), prefix=".part") as scratch:
        _git(scratch, "init", "--quiet")
        _git(scratch, "remote", "add", "--", "origin", url or repository.url)
        _git(scratch, "sparse-checkout", "set", "--", *missing)
        _git(scratch, "fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", repository.commit)
        _git(scratch, "checkout", "--quiet", "FETCH_HEAD")
        for package, place in missing.items():
            if not Path(scratch, package).is_dir():
                raise CredError(f"The repository has no folder {package} at commit {repository.commit}.")
            shutil.move(Path(scratch, package), place)
    return len(missing)


def _git(folder: str, *arguments: str) -> None:
    if shutil.which("git") is None:
        raise CredError("Fetching needs git. Install it, and try again.")
    settings = ["-c", "core.autocrlf=false", "-c", "core.symlinks=false", "-c", "protocol.ext.allow=never"]
    environment = os.environ | {"GIT_LFS_SKIP_SMUDGE": "1"}
    done = subprocess.run(["git", *settings, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise CredError(f"git {arguments[0]} failed: {done.stderr.strip()}")
