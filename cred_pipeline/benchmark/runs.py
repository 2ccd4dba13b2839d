"""Runs each configuration on the instances, and keeps what it reported."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from pydantic import TypeAdapter

from cred_pipeline.benchmark.baselines import BASELINES
from cred_pipeline.benchmark.instances import Instance
from cred_pipeline.checks import rules
from cred_pipeline.models.prices import Usage
from cred_pipeline.package.files import Package, list_files
from cred_pipeline.rbd.record import Record
from cred_pipeline.review.ask import Job, Review, review_all
from cred_pipeline.runtime.files import write_file
from cred_pipeline.runtime.store import Store, digest
from cred_pipeline.study import ModelConfiguration, RuleConfiguration, Study
from cred_utils.codebook import Finding
from cred_utils.errors import NotReady


@dataclass(frozen=True)
class DetectorRun:
    """One configuration on one instance. `workspace` says which version of the instance it saw."""

    configuration: str
    host: str
    arm: str
    replicate: int
    workspace: str
    review: Review


def run_detectors(study: Study, instances: list[Instance]) -> list[DetectorRun]:
    """An offline request with no reply gives no run."""
    if not study.configurations:
        raise NotReady(
            "This study has no detector. Add `configurations: [{name: rules, detector: rules}]` to its file."
        )
    for configuration in study.configurations:
        if isinstance(configuration, RuleConfiguration):
            configuration.require_runnable()
    by_rule = study.executor.map(partial(_run_rules, study), instances, label="Checks")
    calls = [
        (configuration, instance, replicate)
        for configuration in study.configurations
        if isinstance(configuration, ModelConfiguration)
        for instance in instances
        for replicate in _replicates(configuration, instance)
    ]
    jobs = (Job(spec, each.folder(study), each.record.text, replicate) for spec, each, replicate in calls)
    reviews = review_all(jobs, study.model_access("detectors"))
    runs = [run for each in by_rule for run in each] + [
        DetectorRun(spec.name, instance.host, instance.arm, replicate, instance.workspace, review)
        for (spec, instance, replicate), review in zip(calls, reviews, strict=True)
        if review
    ]
    write_file(study.build / "runs.json", TypeAdapter(list[DetectorRun]).dump_json(runs))
    return runs


def load_runs(study: Study, instances: list[Instance]) -> list[DetectorRun]:
    path = study.build / "runs.json"
    runs = TypeAdapter(list[DetectorRun]).validate_json(path.read_bytes()) if path.is_file() else []
    current = {(each.host, each.arm, each.workspace) for each in instances}
    names = {each.name for each in study.configurations}
    if not runs or any(
        (run.host, run.arm, run.workspace) not in current or run.configuration not in names for run in runs
    ):
        raise NotReady("The study's configurations have not run on its present instances. Run 03_run_detectors first.")
    return runs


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


def _replicates(configuration: RuleConfiguration | ModelConfiguration, instance: Instance) -> Iterator[int]:
    if instance.arm in configuration.arms:
        yield from range(1, 1 + (configuration.replicates if instance.arm == "A" else 1))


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
        for replicate in _replicates(configuration, instance)
    ]
