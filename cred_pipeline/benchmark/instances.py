"""Builds each host's arms, and keeps their workspaces apart from the answer key."""

import difflib
import json
import sys
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd
from pydantic import TypeAdapter

from cred_pipeline.benchmark.catalogue import Catalogue, Error, catalogue_files, keep_catalogues, read_catalogues
from cred_pipeline.benchmark.hosts import Host, gate_hosts, hosts_table, record_of
from cred_pipeline.benchmark.mutation import Mutation, Rejected, copy_of, mutate
from cred_pipeline.checks.rules import visible_texts
from cred_pipeline.package.files import OVERRIDES, Package, read_package
from cred_pipeline.package.tables import paper_tables
from cred_pipeline.rbd.record import Record
from cred_pipeline.runtime.files import write_file
from cred_pipeline.runtime.store import digest
from cred_pipeline.study import Study, provenance
from cred_utils.codebook import Place
from cred_utils.errors import CredError, NotReady, suggest
from cred_utils.matcher import Edit, Span, locate, tie

_NO_INSTANCES = "This study has no instances yet. Write or accept some errors: see docs/benchmark.md."


@dataclass(frozen=True, kw_only=True)
class Injected:
    """One error as it lies in an instance. `edited` is manuscript, code or table."""

    name: str
    arm: str
    code: str
    severity: str
    description: str
    edited: str
    file: str
    before: str
    after: str
    start: int
    segments: tuple[Span, ...]
    counterpart: Place | None

    @property
    def chapter(self) -> str:
        return self.code[:3]

    def edit(self, text: str) -> Edit:
        """`text` is the instance's version of the edited file."""
        return Edit(self.file, text, self.before, self.after, self.start, self.segments)


@dataclass(frozen=True, kw_only=True)
class Instance:
    """A host in one arm. A detector gets the folder named `workspace` and `record`, and nothing else.

    `host_record` is the text of the untouched host's record.
    """

    host: str
    arm: str
    workspace: str
    record: Record
    host_record: str
    errors: tuple[Injected, ...]

    def folder(self, study: Study) -> Path:
        return study.build / "workspaces" / self.workspace

    def package(self, study: Study) -> Package:
        return read_package(self.folder(study))

    def texts(self, study: Study) -> dict[str, str]:
        """All that a detector sees, by file name."""
        return visible_texts(self.package(study), self.record)


_INSTANCES = TypeAdapter(list[Instance])


def build_instances(study: Study, hosts: list[Host]) -> list[Instance]:
    """The arms of each eligible host that has errors. All rejected errors are named at once.

    This also writes the tables `hosts` and `errors`.
    """
    keep_catalogues(study)
    study.write_table("hosts", hosts_table(hosts))
    made_from = provenance.snapshot(study, provenance.STAGES["instances"].uses)
    catalogues = read_catalogues(study.errors, study.codebook)
    names = [host.name for host in hosts]
    for name in catalogues.keys() - names:
        raise CredError(f"{study.errors} has a catalogue for '{name}', which is not a host. {suggest(name, names)}")
    jobs = [(host, found) for host in hosts if host.eligible and (found := catalogues.get(host.name)) and found.errors]
    built = study.executor.map(partial(build_host, study), jobs, label="Instances")
    if rejections := [each for each in built if isinstance(each, str)]:
        raise CredError("\n".join(["These errors cannot be injected:", *rejections]))
    instances = [instance for each in built if not isinstance(each, str) for instance in each]
    write_file(study.build / "answer_key.json", _INSTANCES.dump_json(instances))
    content = digest([(each.host, each.arm, each.workspace, repr(each.errors)) for each in instances])
    provenance.record(study, "instances", made_from, content)
    study.write_table("errors", errors_table(instances))
    return instances


def load_instances(study: Study) -> list[Instance]:
    """The instances of the present hosts and catalogues. They are built first if they are missing or stale."""
    if not catalogue_files(study.errors):
        raise NotReady(_NO_INSTANCES)
    path, instances = study.build / "answer_key.json", []
    if path.is_file() and not provenance.why_stale(study, "instances"):
        instances = _INSTANCES.validate_json(path.read_bytes())
    if not instances or not all(each.folder(study).is_dir() for each in instances):
        print("Building the instances from the present hosts and catalogues.", file=sys.stderr)
        instances = build_instances(study, gate_hosts(study))
    if not instances:
        raise NotReady(_NO_INSTANCES)
    return instances


def paper_protocol_limit(edit: Edit) -> str:
    """Why v0.92 would not credit a detector that quotes the edited lines, or "" if it would."""
    if tie(edit.text, edit, "v0.92") is None:
        return "No quote can be credited under v0.92, since the text around the change recurs in the file."
    start = edit.text.rfind("\n", 0, edit.segments[0][0]) + 1
    end = (edit.text + "\n").index("\n", edit.segments[-1][1])
    if tie(edit.text[start:end], edit, "v0.92") is None:
        return "A quote of its whole line is not credited under v0.92, which needs text from the next line or the last."
    return ""


def errors_table(instances: list[Instance]) -> pd.DataFrame:
    rows = [
        (error.name, each.host, error.arm, error.chapter, error.code, error.severity, error.edited)
        for each in instances
        for error in each.errors
        if error.arm == each.arm
    ]
    return pd.DataFrame(rows, columns=["error", "host", "arm", "chapter", "code", "severity", "edited"])


def changed_lines(study: Study, instance: Instance) -> list[tuple[str, int, str, str]]:
    """Each run of lines in which an instance differs from its host: file, line, old text and new text."""
    host = read_package(study.hosts / instance.host).sources
    changes = []
    for path, source in instance.package(study).sources.items():
        old, new = (host[path].text if path in host else "").split("\n"), source.text.split("\n")
        for kind, i, j, k, m in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if kind != "equal":
                changes.append((path, k + 1, "\n".join(old[i:j]), "\n".join(new[k:m])))
    return changes


def build_host(study: Study, job: tuple[Host, Catalogue]) -> list[Instance] | str:
    """A host's instances, or the reason why one of its errors is rejected."""
    host, catalogue = job
    package = read_package(host.folder)
    gate = partial(record_of, study=study, host_passed=True) if study.gated else None
    errors = sorted(catalogue.errors, key=lambda error: error.arm)
    arms: dict[str, list[Error]] = {error.arm: [error] for error in errors}
    for size in range(2, len(errors) + 1):
        arms["".join(error.arm for error in errors[:size])] = errors[:size]
    arms["untouched"] = []
    instances = []
    change_tables: list[str] = []  # the single arms whose error changes the tables
    for arm, chosen in arms.items():
        try:
            if len(chosen) > 1 and len(set(arm) & set(change_tables)) > 1:
                both = " and ".join(change_tables[:2])
                raise Rejected(f"Both errors change the tables ({both}), so this arm would not hold exactly those two.")
            mutation, record = mutate(package, chosen, gate)
            if len(chosen) == 1 and mutation.changes_tables:
                change_tables.append(arm)
            with copy_of(package, mutation) as mutated:
                alone = len(chosen) == 1
                injected = tuple(_injected(host.name, error, mutation, mutated, alone=alone) for error in chosen)
                record = record or record_of(mutated, study)
                instance = Instance(
                    host=host.name,
                    arm=arm,
                    workspace=mutated.digest,
                    record=replace(record, run=replace(record.run, generated=(), outputs=())),
                    host_record=host.record.text,
                    errors=injected,
                )
                _write_workspace(instance.folder(study), mutated)
        except Rejected as reason:
            return f"{host.name}, arm {arm}: {reason}"
        instances.append(instance)
    return instances


def _write_workspace(folder: Path, package: Package) -> None:
    for path, source in package.sources.items():
        write_file(folder / path, source.text)
    if read_package(folder).digest != package.digest:
        # The manuscript's parts are found only through its style files or its cred.yml. No detector is sent these.
        for source in package.manuscript:
            write_file(folder / source.path, source.text)
        documents = [source.path for source in package.documents]
        write_file(folder / OVERRIDES, json.dumps({"manuscript": documents}, ensure_ascii=False))


def _injected(host: str, error: Error, mutation: Mutation, package: Package, *, alone: bool) -> Injected:
    edit, other = mutation.edit(error), None
    if error.counterpart:
        file, quote = error.counterpart.file, error.counterpart.quote
        if found := locate(quote, mutation.texts.get(file, ""), file=file):
            other = package.sources[file].place(*found)
        elif alone:
            raise Rejected(f"The counterpart '{quote}' must occur exactly once in {file}.")
    return Injected(
        name=f"{host}/{error.arm}",
        arm=error.arm,
        code=error.code,
        severity=error.severity,
        description=error.description,
        edited=kind_of_text(package, edit.file, edit.segments[0][0]),
        file=error.file,
        before=error.before,
        after=error.after,
        start=edit.start,
        segments=edit.segments,
        counterpart=other,
    )


def kind_of_text(package: Package, file: str, position: int) -> str:
    """Whether a position in a file lies in code, a table or the manuscript."""
    if package.sources[file].language:
        return "code"
    tables = [table for table in paper_tables(package) if table.source.path == file]
    is_loose = any(source.path == file for source in package.loose_tables)
    return "table" if is_loose or any(table.start <= position <= table.end for table in tables) else "manuscript"
