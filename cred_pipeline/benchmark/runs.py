"""Runs each configuration on the instances, and keeps what it reported."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from pydantic import ConfigDict, TypeAdapter

from cred_pipeline.benchmark import positions
from cred_pipeline.benchmark.baselines import BASELINES
from cred_pipeline.benchmark.commands import CommandJob, run_commands
from cred_pipeline.benchmark.imported import imported_reviews
from cred_pipeline.benchmark.instances import Instance
from cred_pipeline.checks import rules
from cred_pipeline.models.prices import Usage
from cred_pipeline.package.files import Package
from cred_pipeline.package.folder import list_files
from cred_pipeline.rbd.record import Record
from cred_pipeline.review.ask import Job, review_all
from cred_pipeline.review.result import Review
from cred_pipeline.review.task import Task
from cred_pipeline.runtime.files import read_text, write_file
from cred_pipeline.runtime.store import Store, digest
from cred_pipeline.study import Study, provenance
from cred_pipeline.study.configurations import (
    CommandConfiguration,
    Configuration,
    ImportedConfiguration,
    ModelConfiguration,
    RuleConfiguration,
)
from cred_utils.codebook import Finding
from cred_utils.errors import CredError, NotReady


@dataclass(frozen=True)
class DetectorRun:
    """One configuration on one instance. `workspace` says which version of the instance it saw."""

    configuration: str
    host: str
    arm: str
    replicate: int
    workspace: str
    review: Review


_RUNS = TypeAdapter(list[DetectorRun], config=ConfigDict(ser_json_inf_nan="constants"))


def run_detectors(study: Study, instances: list[Instance], *, only_if_free: bool = False) -> list[DetectorRun]:
    """Work that never ran gives no run: an offline request with no reply, or a call that a service left unanswered.

    With `only_if_free`, this stops where a model would have to be called or a command run.
    """
    if not study.configurations:
        raise NotReady(
            "This study has no detector. Add `configurations: [{name: rules, detector: rules}]` to its file."
        )
    study.require_runnable()
    made_from = provenance.snapshot(study, provenance.STAGES["detections"].uses)
    refusal = None
    if only_if_free:
        refusal = (
            "A model or a command has yet to run on the present instances, and that may cost money. "
            f"Run {provenance.command(study, '03_run_detectors')}."
        )
    runs: list[DetectorRun] = []
    if any(isinstance(each, RuleConfiguration) for each in study.configurations):
        for found in study.executor.map(partial(_run_rules, study), instances, label="Checks"):
            runs += found
    for each in study.configurations:
        if isinstance(each, CommandConfiguration | ImportedConfiguration):
            runs += _run_outside_tool(study, each, instances, refusal)
    runs += _run_models(study, instances, refusal)
    write_file(study.build / "runs.json", _RUNS.dump_json(runs))
    content = _RUNS.dump_json(runs, exclude={"__all__": {"review": {"detail"}}})  # a crash may print anything
    provenance.record(study, "detections", made_from, digest(content.decode()))
    return runs


def load_runs(study: Study, instances: list[Instance]) -> list[DetectorRun]:
    """The runs of the present configurations on `instances`. Missing or stale ones are made first, if that is free."""
    path = study.build / "runs.json"
    if path.is_file() and not provenance.why_stale(study, "detections"):
        runs = _RUNS.validate_json(path.read_bytes())
    else:
        runs = run_detectors(study, instances, only_if_free=True)
    if not runs:
        raise NotReady("No configuration has a result yet. Notebook 03_run_detectors says what is waiting.")
    return runs


def position_rows(study: Study, instances: list[Instance], runs: list[DetectorRun]) -> list[positions.Row]:
    """The models' runs as positions. The checks are free, so they are run again instead."""
    specs = {each.name: each for each in study.configurations if isinstance(each, ModelConfiguration)}
    rows = []
    for instance in instances:
        texts = instance.texts(study)
        for run in runs:
            if (spec := specs.get(run.configuration)) and (run.host, run.arm) == (instance.host, instance.arm):
                key = positions.run_key(spec, task_of(study, spec).identity, instance, run.replicate)
                about = {"configuration": spec.name, "host": run.host, "arm": run.arm, "replicate": run.replicate}
                rows.append(about | {"key": key} | positions.review_row(run.review, texts))
    return rows


def task_of(study: Study, configuration: ModelConfiguration) -> Task:
    prompt = None
    if configuration.prompt:
        path = study.folder / configuration.prompt.expanduser()
        if not (prompt := read_text(path).strip()):
            raise CredError(f"{path}, the prompt of '{configuration.name}', is empty.")
    return Task(depth=configuration.depth, prompt=prompt, send=configuration.send, codebook=study.codebook)


def rule_review(study: Study, detector: str, package: Package, record: Record, replicate: int = 1) -> Review:
    """The checks' findings are stored under a hash of the package, the record and the checks' code."""

    def check() -> dict[str, list[dict[str, object]]]:
        results = rules.run_checks(package, record)
        found = {name: result.findings for name, result in results.items()}
        found["rules"] = rules.together(results.values(), package, record)
        return {name: [finding.to_dict() for finding in findings] for name, findings in found.items()}

    if detector in BASELINES:
        findings = tuple(BASELINES[detector](package, record))
    else:
        key = digest(package.digest, package.files, record.text, rules.version(), replicate)
        findings = tuple(map(Finding.from_dict, Store(study.build / "checks").get_or_make(key, check)[detector]))
    return Review(status="ok", findings=findings, located=(True,) * len(findings), usage=Usage(), cost_usd=0.0)


def _planned(configuration: Configuration, instances: list[Instance]) -> Iterator[tuple[Instance, int]]:
    """Each instance and replicate that it runs on. Only arm A is repeated."""
    for instance in instances:
        if instance.arm in configuration.arms:
            replicates = configuration.replicates if instance.arm == "A" else 1
            yield from ((instance, replicate) for replicate in range(1, replicates + 1))


def _run_outside_tool(
    study: Study, tool: CommandConfiguration | ImportedConfiguration, instances: list[Instance], refusal: str | None
) -> list[DetectorRun]:
    planned = list(_planned(tool, instances))
    reviews: Sequence[Review | None]
    if isinstance(tool, CommandConfiguration):
        jobs = [CommandJob(f"{each.host}, arm {each.arm}", each.texts(study), number) for each, number in planned]
        reviews = run_commands(study, tool, jobs, refusal=refusal)
    else:
        reviews = imported_reviews(study, tool, [instance for instance, _ in planned])
    return [
        DetectorRun(tool.name, instance.host, instance.arm, replicate, instance.workspace, review)
        for (instance, replicate), review in zip(planned, reviews, strict=True)
        if review
    ]


def _run_models(study: Study, instances: list[Instance], refusal: str | None) -> list[DetectorRun]:
    """A review whose positions are stored is not asked for again."""
    tasks = {each: task_of(study, each) for each in study.configurations if isinstance(each, ModelConfiguration)}
    calls = [(spec, instance, replicate) for spec in tasks for instance, replicate in _planned(spec, instances)]
    rows = {
        (row["configuration"], row["key"]): row for row in positions.read_rows(study.positions / positions.FINDINGS)
    }
    texts = cache(lambda instance: instance.texts(study))
    reviews: dict[int, Review | None] = {}
    jobs = {}
    for index, (spec, instance, replicate) in enumerate(calls):
        if row := rows.get((spec.name, positions.run_key(spec, tasks[spec].identity, instance, replicate))):
            reviews[index] = positions.review_from(row, texts(instance))
        else:
            jobs[index] = Job(spec, instance.folder(study), instance.record.text, replicate, tasks[spec])
    access = replace(study.model_access("detectors"), refuse_calls=refusal)
    reviews |= zip(jobs, review_all(jobs.values(), access), strict=True)
    for spec in tasks:
        own = [review for index, review in reviews.items() if calls[index][0] == spec and review]
        if unusable := [review for review in own if review.status != "ok"]:
            print(
                f"{spec.name}: {len(unusable)} of {len(own)} replies are unusable, and count as misses. "
                f"The first has the status {unusable[0].status}. {unusable[0].detail}",
                file=sys.stderr,
            )
    return [
        DetectorRun(spec.name, instance.host, instance.arm, replicate, instance.workspace, review)
        for index, (spec, instance, replicate) in enumerate(calls)
        if (review := reviews[index])
    ]


def _run_rules(study: Study, instance: Instance) -> list[DetectorRun]:
    """A workspace has no data files, so the checks are told which files its host has."""
    package = replace(instance.package(study), files=tuple(list_files(study.hosts / instance.host)))
    return [
        DetectorRun(
            configuration.name,
            instance.host,
            instance.arm,
            replicate,
            instance.workspace,
            rule_review(study, configuration.detector, package, instance.record, replicate),
        )
        for configuration in study.configurations
        if isinstance(configuration, RuleConfiguration)
        for _, replicate in _planned(configuration, [instance])
    ]
