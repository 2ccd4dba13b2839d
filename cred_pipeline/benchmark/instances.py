"""Builds each host's arms, and keeps their workspaces apart from the answer key."""

import difflib
import json
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd
from pydantic import TypeAdapter

from cred_pipeline.benchmark.catalogue import Catalogue, Error, hide_catalogues, read_catalogues
from cred_pipeline.benchmark.hosts import Host, record_of
from cred_pipeline.benchmark.mutation import Mutation, Rejected, copy_of, mutate
from cred_pipeline.package.files import Package, read_package
from cred_pipeline.package.tables import paper_tables
from cred_pipeline.rbd.record import Record
from cred_pipeline.runtime.files import read_text, write_file
from cred_pipeline.study import Study
from cred_utils.codebook import Place
from cred_utils.errors import CredError, NotReady, suggest
from cred_utils.matcher import Edit, Span, locate

FORMAT = 1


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


def build_instances(study: Study, hosts: list[Host]) -> list[Instance]:
    """Arms A, B, AB and untouched for each eligible host that has errors. All rejected errors are named at once."""
    catalogues = read_catalogues(study.errors)
    names = [host.name for host in hosts]
    for name in catalogues.keys() - names:
        raise CredError(f"{study.errors} has a catalogue for '{name}', which is not a host. {suggest(name, names)}")
    if not all(each.public for each in catalogues.values()):
        hide_catalogues(study.errors)
    jobs = [(host, found) for host in hosts if host.eligible and (found := catalogues.get(host.name)) and found.errors]
    built = study.executor.map(partial(build_host, study), jobs, label="Instances")
    if rejections := [each for each in built if isinstance(each, str)]:
        raise CredError("\n".join(["These errors cannot be injected:", *rejections]))
    instances = [instance for each in built if not isinstance(each, str) for instance in each]
    key = {"format": FORMAT, "instances": TypeAdapter(list[Instance]).dump_python(instances, mode="json")}
    write_file(study.build / "answer_key.json", json.dumps(key))
    return instances


def load_instances(study: Study) -> list[Instance]:
    path = study.build / "answer_key.json"
    key = json.loads(read_text(path)) if path.is_file() else {}
    if key.get("format") != FORMAT or not key["instances"]:
        raise NotReady(
            "This study has no instances yet. Notebook 02_inject_errors must first build them from accepted errors."
        )
    return TypeAdapter(list[Instance]).validate_python(key["instances"])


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
    arms |= {"AB": errors, "untouched": []} if len(errors) == 2 else {"untouched": []}
    instances, changing = [], 0
    for arm, chosen in arms.items():
        try:
            if arm == "AB" and changing == 2:
                raise Rejected("Both errors change the tables, so arm AB would not hold exactly those of A and B.")
            mutation, record = mutate(package, chosen, gate)
            changing += mutation.changes_tables
            with copy_of(package, mutation) as mutated:
                injected = tuple(_injected(host.name, error, mutation, mutated, alone=arm != "AB") for error in chosen)
                record = record or record_of(mutated, study)
                instance = Instance(
                    host=host.name,
                    arm=arm,
                    workspace=mutated.digest,
                    record=replace(record, run=replace(record.run, generated=())),
                    host_record=host.record.text,
                    errors=injected,
                )
                for path, source in mutated.sources.items():
                    write_file(instance.folder(study) / path, source.text)
        except Rejected as reason:
            return f"{host.name}, arm {arm}: {reason}"
        instances.append(instance)
    return instances


def _injected(host: str, error: Error, mutation: Mutation, package: Package, *, alone: bool) -> Injected:
    edit, other = mutation.edit(error), None
    if error.counterpart:
        file, quote = error.counterpart.file, error.counterpart.quote
        if found := locate(quote, mutation.texts.get(file, ""), file=file):
            other = package.sources[file].place(*found)
        elif alone:
            raise Rejected(f"The counterpart '{quote}' must occur exactly once in {file}.")
    first = edit.segments[0][0]
    in_table = any(t.source.path == error.file and t.start <= first <= t.end for t in paper_tables(package))
    in_table |= any(each.path == error.file for each in package.loose_tables)
    return Injected(
        name=f"{host}/{error.arm}",
        arm=error.arm,
        code=error.code,
        severity=error.severity,
        description=error.description,
        edited="code" if package.sources[error.file].language else "table" if in_table else "manuscript",
        file=error.file,
        before=error.before,
        after=error.after,
        start=edit.start,
        segments=edit.segments,
        counterpart=other,
    )
