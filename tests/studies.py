"""Small studies for tests."""

import shutil
from pathlib import Path

import yaml

from cred_pipeline.benchmark.hosts import gate_hosts
from cred_pipeline.benchmark.instances import build_instances, load_instances
from cred_pipeline.benchmark.runs import load_runs, run_detectors
from cred_pipeline.benchmark.tables import score_runs
from cred_pipeline.study import load_study
from tests.mocks import KEY_VARIABLE
from tests.packages import small_package

PROSE = "Wages rose by 0.25 (SE 0.08) in the treated plants.\nWe average the gains of two regions."
NUMBER = {"code": "PTI-NUM", "file": "paper.tex", "before": "(SE 0.08)", "after": "(SE 0.03)"}
WORDING = {"code": "PCI-EST", "file": "paper.tex", "before": "We average", "after": "We take the largest of"}
SHIFT = {"code": "DAT-FAB", "file": "code/01_run.py", "before": "sum(gains) / len(gains)", "after": "0.41"}
BREAK = {"code": "EXE-RUN", "file": "code/01_run.py", "before": "len(gains)", "after": "len(gain)"}


def small_study(folder, *errors, **settings):
    small_package(folder / "hosts" / "plants", PROSE)
    (folder / "errors").mkdir(exist_ok=True)
    catalogue = [{"arm": arm, "severity": "moderate", **error} for arm, error in zip("ABCD", errors, strict=False)]
    (folder / "errors" / "plants.yml").write_text(yaml.safe_dump({"errors": catalogue}))
    (folder / "study.yml").write_text(yaml.safe_dump({"trust": True, "executor": {"workers": 1}, **settings}))
    return load_study(folder / "study.yml")


def instances_of(study):
    return {instance.arm: instance for instance in build_instances(study, gate_hosts(study))}


def mock_model(service, **keys):
    """A study file's entry for the model of a mock service."""
    return {"name": "mock", "model": "mock-model", "base_url": f"{service.url}/v1", "api_key_env": KEY_VARIABLE} | keys


def scored(study):
    """Do the work of notebooks 01 to 04, and return the tables as they read back."""
    instances = load_instances(study)
    run_detectors(study, instances)
    tables = score_runs(study, instances, load_runs(study, instances))
    for name, table in tables.items():
        study.write_table(name, table)
    return {name: study.read_table(name) for name in tables}


def earlier_study(folder):
    """Unpack two studies that release 78f5c1e made against a mock service, and return `folder`.

    `study.yml` has two hosts with catalogues, the removed detector `paper-code` as "code", 8 paid replies, 6 offline
    ones, a ledger, and two sets of labels for the 4 findings on its untouched hosts. `scan.yml` has a scan of two
    papers by "code" and "paid", with two sets of labels for its 4 findings. Every label is made up.
    """
    shutil.unpack_archive(Path(__file__).parent / "cases" / "earlier_study.zip", folder)
    return folder
