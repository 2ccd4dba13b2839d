"""Runs a user's own verifier on a copy of each workspace, in a sandbox that hides the answer key."""

import json
import os
import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from joblib import cpu_count

from cred_pipeline.benchmark.outside import read_findings
from cred_pipeline.models.workspace import write_workspace
from cred_pipeline.review.result import Review
from cred_pipeline.runtime import sandbox
from cred_pipeline.runtime.files import is_inside, read_text
from cred_pipeline.runtime.interpreters import find_r
from cred_pipeline.runtime.store import Store, digest
from cred_pipeline.study import Study
from cred_pipeline.study.configurations import CommandConfiguration
from cred_pipeline.study.inputs import hash_paths
from cred_utils.errors import CredError

# What a program reads in order to find a service by name and check its certificate.
_NETWORK_FILES = ("/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/ssl", "/etc/pki")
_PRINTED = "printed.txt"
_SHOWN_CHARACTERS = 800


class CommandJob(NamedTuple):
    """`files` are the workspace's texts by path. `name` is for messages, and the command never sees it."""

    name: str
    files: Mapping[str, str]
    replicate: int = 1


def command_identity(study: Study, command: CommandConfiguration) -> str:
    """A hash of the command's words and of the contents of its files."""
    return f"command-{digest(command.command, hash_paths(study, command.own_paths(study.folder)))[:8]}"


def run_commands(
    study: Study, command: CommandConfiguration, jobs: Sequence[CommandJob], *, refusal: str | None = None
) -> list[Review]:
    """A review for each job. A usable output is stored. A crash is a miss in this run, and is tried again in the next.

    If `refusal` is given, it is raised in place of running anything.
    """
    store, identity = Store(study.kept / "commands"), command_identity(study, command)
    keyed = [(digest(identity, dict(job.files), job.replicate), job) for job in jobs]
    if any(store.get(key) is None for key, _ in keyed):
        if refusal:
            raise CredError(refusal)
        _require_ready(study, command)
    review = partial(_review, study, command, store)
    reviews = study.executor.map(review, keyed, label=command.name, threads=cpu_count())
    if failures := [(job, each) for job, each in zip(jobs, reviews, strict=True) if each.status != "ok"]:
        job, first = failures[0]
        summary = f"The command '{command.name}' failed in {len(failures)} of {len(jobs)} runs."
        cause = f"On {job.name}: {first.detail}"
        if len(failures) == len(jobs):
            sees = "It sees only the workspace, the files that `command` and `files` name, and the variables in `env`."
            raise CredError(f"{summary} {cause}\n{sees}")
        print(f"{summary} They count as misses, and are tried again in the next run. {cause}", file=sys.stderr)
    return reviews


def _require_ready(study: Study, command: CommandConfiguration) -> None:
    answers = (study.hosts, study.errors, study.build, study.kept, study.derived)
    for name, path in command.own_paths(study.folder).items():
        if not path.exists():
            raise CredError(f"The command '{command.name}' lists {path} under `files`, and it does not exist.")
        if any(is_inside(path, folder) or is_inside(folder, path) for folder in answers):
            raise CredError(
                f"'{name}' would show the command '{command.name}' the hosts, the errors or the results. "
                "Put the verifier in a folder of its own."
            )
    for name in command.env:
        if name not in os.environ and not study.executor.scheduler:
            raise CredError(f"The command '{command.name}' needs the environment variable {name}, which is not set.")
    if (reason := sandbox.unavailable()) and not study.trust:
        raise CredError(
            f"The command '{command.name}' was not run. Nothing would hide the answer key from it, because {reason}. "
            "If you trust it not to look, set `trust: true` in the study file."
        )


def _review(study: Study, command: CommandConfiguration, store: Store, keyed: tuple[str, CommandJob]) -> Review:
    key, job = keyed
    with store.lock(key):
        if (printed := store.get(key)) is not None:
            return _read_output(study, printed, job)
        outcome, printed = _execute(study, command, job)
        if not outcome.ok:
            how = f"reached the {outcome.limit} limit" if outcome.limit else f"exited with code {outcome.exit_code}"
            last_words = (outcome.output or printed).strip()[-_SHOWN_CHARACTERS:]
            return Review(status="failed", detail=f"It {how}.\n{last_words}".strip())
        review = _read_output(study, printed, job)
        if review.status == "ok":
            store.put(key, printed)
        return review


def _execute(study: Study, command: CommandConfiguration, job: CommandJob) -> tuple[sandbox.Outcome, str]:
    """The outcome, whose output is the standard error, and the standard output."""
    own = {name: os.path.normpath(path) for name, path in command.own_paths(study.folder).items()}
    words = [own.get(word, word) for word in command.command]
    mounts = ["--share-net"]
    for path in (*_NETWORK_FILES, *own.values()):
        mounts += ["--ro-bind-try", path, path]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        write_workspace(folder / "workspace", job.files)
        outcome = sandbox.run(
            ["/bin/sh", "-c", f'exec "$@" > ../{_PRINTED}', "sh", *words],
            folder,
            cwd="workspace",
            limits=sandbox.Limits(seconds=command.timeout_seconds),
            interpreter=find_r(study.rscript) if "Rscript" in words else None,
            env={name: os.environ[name] for name in command.env},
            trusted=study.trust,
            mounts=mounts,
        )
        printed = folder / _PRINTED
        return outcome, read_text(printed) if printed.is_file() and not printed.is_symlink() else ""


def _read_output(study: Study, printed: str, job: CommandJob) -> Review:
    answer = _last_answer(printed)
    if answer is None:
        shown = printed.strip()[-_SHOWN_CHARACTERS:] or "nothing"
        return Review(status="invalid", detail=f'It must print {{"findings": [...]}} as JSON, and it printed: {shown}')
    cost = answer.get("cost_usd")
    if cost is not None and not (type(cost) in (int, float) and 0 <= cost < float("inf")):
        return Review(status="invalid", detail=f"Its cost_usd must be a number of dollars, and it is {cost!r}.")
    return replace(read_findings(answer["findings"], job.files, study.codebook), cost_usd=cost)


def _last_answer(printed: str) -> dict[str, Any] | None:
    """The last JSON object that begins a line and has a list of findings. A program may log around it."""
    for start in reversed(list(re.finditer(r"(?m)^ *\{", printed))):
        with suppress(ValueError):
            answer, _ = json.JSONDecoder().raw_decode(printed, start.end() - 1)
            if isinstance(answer.get("findings"), list):
                return answer
    return None
