"""Puts a study's hosts through the gate."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from cred_pipeline.package.files import Package, read_package
from cred_pipeline.rbd.gate import Gate, not_run
from cred_pipeline.rbd.record import Record
from cred_pipeline.runtime.interpreters import find_r
from cred_pipeline.runtime.store import Store
from cred_pipeline.study import Study
from cred_utils.errors import CredError, NotReady

UNGATED = "This benchmark is ungated, so the code was not run."


@dataclass(frozen=True)
class Host:
    """`eligible` says that errors may be injected: it reproduces, or the benchmark is ungated and it can be read."""

    folder: Path
    method: str | None
    record: Record
    eligible: bool

    @property
    def name(self) -> str:
        return self.folder.name


def study_gate(study: Study) -> Gate:
    return Gate(rscript=study.rscript, timeout=study.timeout, trust=study.trust, store=Store(study.build / "gate"))


def record_of(package: Package, study: Study, *, host_passed: bool = False) -> Record:
    return study_gate(study).check(package, host_passed=host_passed) if study.gated else not_run(package, UNGATED)


def gate_hosts(study: Study) -> list[Host]:
    """Where no host can be used, this stops before any table of an earlier run is replaced."""
    if study.rscript:
        find_r(study.rscript)
    hosts = study.executor.map(partial(_gate, study), study.host_folders, label="Gate")
    if not hosts:
        raise NotReady(f"{study.hosts} holds no package. Give each host a folder of its own there.")
    if not any(host.eligible for host in hosts):
        raise NotReady(
            f"No host passes the gate. {hosts[0].name}: {hosts[0].record.cause} Install what is missing "
            "(./run_all.sh brings R and the bundled hosts' libraries), or set `gated: false` in the study file."
        )
    return hosts


def _gate(study: Study, folder: Path) -> Host:
    try:
        package = read_package(folder, name=folder.name)
        _require_editable(package, folder.name)
        record = record_of(package, study)
    except CredError as fault:
        return Host(folder, None, Record(verdict="not_checked", cause=str(fault)), eligible=False)
    return Host(folder, package.overrides.method, record, record.verdict == "reproduces" or not study.gated)


def _require_editable(package: Package, name: str) -> None:
    if not package.documents:
        raise CredError(f"{name} has no manuscript, and a host needs one.")
    for source in package.manuscript:
        if source.suffix in (".pdf", ".docx"):
            raise CredError(f"No error can be put into {source.path}. A host needs its manuscript as plain text.")


def hosts_table(hosts: list[Host]) -> pd.DataFrame:
    rows = [
        (host.name, host.method, host.record.verdict, len(host.record.tables), host.record.tables_matched)
        for host in hosts
    ]
    return pd.DataFrame(rows, columns=["host", "method", "verdict", "tables", "tables_matched"])
