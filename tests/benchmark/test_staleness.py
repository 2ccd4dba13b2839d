"""Results belong to their inputs, and nothing is paid for twice."""

import json
import random
import shutil
import subprocess
from collections import Counter
from contextlib import suppress

import nbformat
import pandas as pd
import pytest
import yaml

from cred_pipeline.benchmark.instances import load_instances
from cred_pipeline.benchmark.results import load_results, refresh_leaderboard
from cred_pipeline.benchmark.runs import load_runs, run_detectors
from cred_pipeline.benchmark.tables import score_runs
from cred_pipeline.cli import main
from cred_pipeline.models import sdk
from cred_pipeline.models.budget import BudgetReached
from cred_pipeline.models.faults import Unanswered
from cred_pipeline.report.site import build_site, record_page
from cred_pipeline.study import load_study
from cred_pipeline.study.provenance import SCORES
from cred_utils.analysis import recall
from cred_utils.errors import CredError
from tests.mocks import Service
from tests.packages import write_package
from tests.studies import NUMBER, WORDING, mock_model, scored, small_study

RULES = {"name": "rules", "detector": "rules"}
TABLES = ("hosts", "errors", *SCORES, "leaderboard")
ACTS_IN_A_SEQUENCE = 20


def rank(study):
    study.write_table("leaderboard", recall.leaderboard(load_results(study))[recall.LEADERBOARD])


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_another_model_is_never_given_the_old_replies(tmp_path, capsys):
    with Service('{"findings": []}') as service:
        study = small_study(tmp_path, NUMBER, configurations=[mock_model(service)])
        scored(study)
        rank(study)
        study = small_study(tmp_path, NUMBER, configurations=[mock_model(service, model="another")])
        with pytest.raises(CredError, match="study.yml 03_run_detectors"):
            load_runs(study, load_instances(study))
        assert main(["export", "--study", str(study.file), str(tmp_path / "release")]) == 2
        assert "change to the configuration 'mock'" in capsys.readouterr().err
        assert "Leaderboard" not in build_site(study).read_text()
    assert service.calls == 1


def test_the_site_and_the_export_score_again_when_that_is_free(tmp_path):
    study = small_study(tmp_path, NUMBER, configurations=[RULES])
    old = scored(study)["benchmark"].version[0]
    rank(study)
    study = small_study(tmp_path, NUMBER, WORDING, configurations=[RULES])
    assert main(["export", "--study", str(study.file), str(tmp_path / "release")]) == 0
    assert set(pd.read_csv(tmp_path / "release/derived/leaderboard.csv").errors) == {2}
    replace_in(study.hosts / "plants/paper.tex", "two regions", "2 regions")
    assert old not in build_site(study).read_text()
    refresh_leaderboard(study)
    index = build_site(study).read_text()
    assert "Leaderboard" in index and old not in index and study.read_table("benchmark").version[0] in index


def test_a_stale_page_gives_way_to_the_command_that_renews_it(tmp_path):
    study = small_study(tmp_path, NUMBER, configurations=[RULES])
    scored(study)
    cells = [nbformat.v4.new_markdown_cell("# Recall\n\nIt is 50%.")]
    page = nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata={"papermill": {}}))
    write_package(study.build, {"notebooks/05_recall.ipynb": page})
    record_page(study, "05_recall")
    assert "It is 50%." in build_site(study).with_stem("05_recall").read_text()
    scored(small_study(tmp_path, WORDING, configurations=[RULES]))
    shown = build_site(study).with_stem("05_recall").read_text()
    assert "It is 50%." not in shown and "cred run 05_recall" in shown


def test_a_reader_needs_only_the_study_file_and_the_tables(tmp_path):
    study = small_study(tmp_path / "author", NUMBER, configurations=[RULES])
    scored(study)
    copy = tmp_path / "reader"
    shutil.copytree(study.folder, copy, ignore=shutil.ignore_patterns("build", "kept", "errors", ".*"))
    for path in filter(lambda path: path.is_file(), copy.rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_results(load_study(copy / "study.yml")).capability == ["rules"]
    assert not (copy / "study-output/build/answer_key.json").exists()


def test_the_record_is_the_same_after_the_build_folder_is_deleted(tmp_path):
    study = small_study(tmp_path, NUMBER, configurations=[RULES])
    scored(study)
    record = (study.derived / "made_from.json").read_text()
    shutil.rmtree(study.build)
    scored(load_study(study.file))
    assert (study.derived / "made_from.json").read_text() == record


@pytest.mark.parametrize(
    ("table", "file", "notebook"),
    [
        ("corpus", "papers/a/paper.tex", "10_corpus_scan"),
        ("agency_runs", "agency/tasks/a/task.yml", "11_agency_runs"),
    ],
)
def test_a_scan_and_the_agency_runs_go_stale_too(tmp_path, table, file, notebook):
    write_package(tmp_path, {file: "old"})
    study = small_study(tmp_path, corpus="papers/*", configurations=[RULES])
    study.write_table(table, pd.DataFrame({"configuration": ["rules"]}))
    study = small_study(tmp_path, corpus="papers/*", configurations=[RULES, RULES | {"name": "later"}])
    assert len(study.read_table(table)) == 1
    write_package(tmp_path, {file: "new"})
    with pytest.raises(CredError, match=notebook):
        study.read_table(table)


def test_git_neither_takes_nor_cleans_away_private_work(tmp_path):
    def git(*words):
        return subprocess.check_output(["git", *words], cwd=tmp_path, text=True)

    with Service('{"findings": []}') as service:
        study = small_study(tmp_path, WORDING, configurations=[mock_model(service)])
        git("init", "--quiet")
        scored(study)
        git("add", "-A")
        assert "take the largest" not in git("diff", "--cached")
        git("clean", "-xfd")
        assert list(scored(load_study(study.file))["credits"].error.unique()) == ["plants/A"]
    assert service.calls == 1


class Lab:
    """A study that is edited, interrupted and run in parts. Each method is one act of its user, or one mishap."""

    ACTS = ("edit_host", "edit_catalogue", "change_model", "rename", "delete_build", "interrupt", "outage")
    STAGES = ("inject", "detect", "detect", "score", "rank", "export")
    FILES = ("study.yml", "hosts/plants/paper.tex", "errors/plants.yml")
    PRICE, BUDGET = 0.01, 0.055  # dollars for one of the mock's replies, and for all

    def __init__(self, folder, service):
        self.folder, self.mishap = folder, None
        self.model = mock_model(service, max_tokens=100)
        small_study(folder, NUMBER, WORDING)
        self.save()

    def save(self, folder=None, budget=BUDGET):
        prices = {"overrides": {self.model["name"]: {"input": 0, "output": 100}}}
        settings = {"gated": False, "budget_usd": budget, "prices": prices, "executor": {"workers": 1}}
        path = (folder or self.folder) / "study.yml"
        path.write_text(yaml.safe_dump({"configurations": [RULES, self.model], **settings}))

    @property
    def study(self):
        return load_study(self.folder / "study.yml")

    def toggle(self, file, one, other):
        path = self.folder / file
        replace_in(path, *((one, other) if one in path.read_text() else (other, one)))

    def start(self):
        self.detect()
        self.score()
        self.rank()

    def edit_host(self):
        self.toggle("hosts/plants/paper.tex", "two regions", "both regions")

    def edit_catalogue(self):
        self.toggle("errors/plants.yml", "SE 0.03", "SE 0.04")

    def change_model(self):
        self.model["model"] = "keen" if self.model["model"] != "keen" else "mock-model"
        self.save()

    def rename(self):
        self.model["name"] = "renamed" if self.model["name"] == "mock" else "mock"
        self.save()

    def delete_build(self):
        shutil.rmtree(self.study.build)

    def interrupt(self):
        self.detect(KeyboardInterrupt())

    def outage(self):
        self.detect(Unanswered("The service is down."))

    def inject(self):
        load_instances(self.study)

    def detect(self, mishap=None):
        """A mishap befalls the call about arm B."""
        self.mishap = mishap
        run_detectors(self.study, load_instances(self.study))

    def score(self):
        instances = load_instances(study := self.study)
        for name, table in score_runs(study, instances, load_runs(study, instances)).items():
            study.write_table(name, table)

    def rank(self):
        rank(self.study)

    def export(self):
        refresh_leaderboard(self.study)

    def fresh_tables(self, folder):
        for name in ("hosts", "errors"):
            shutil.copytree(self.folder / name, folder / name)
        self.save(folder, budget=100)
        scored(study := load_study(folder / "study.yml"))
        rank(study)
        return {name: study.read_table(name) for name in TABLES}


def answer(body):
    """Only the model "keen" finds an error."""
    finding = {"quote": "We take the largest of", "chapter": "PCI", "severity": "minor", "confidence": 80}
    return json.dumps({"findings": [finding] if body["model"] == "keen" else []})


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_acts_pays_once_and_shows_nothing_stale(tmp_path, monkeypatch, seed):
    draw, call = random.Random(seed), sdk.call
    fresh, paid, outcomes = {}, Counter(), Counter()

    def call_or_fail(spec, request, budget):
        if lab.mishap and "take the largest" in request.files["paper.tex"]:
            raise lab.mishap
        reply = call(spec, request, budget)
        paid[spec.model, request.content] += 1
        return reply

    with Service(answer) as service:
        lab = Lab(tmp_path / "lab", service)
        acts = [draw.choice(draw.choice([Lab.ACTS, Lab.STAGES])) for _ in range(ACTS_IN_A_SEQUENCE)]
        for act in ["start", *acts]:
            with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
                patch.setattr(sdk, "call", call_or_fail)
                try:
                    getattr(lab, act)()
                except BudgetReached:
                    assert (len(paid) + 1) * Lab.PRICE > Lab.BUDGET
                except CredError as refusal:
                    assert "03_run_detectors" in str(refusal) and act in ("score", "rank", "export")
            lab.mishap = None
            state = tuple((lab.folder / name).read_text() for name in Lab.FILES)
            study = lab.study
            for name in TABLES:
                try:
                    table = study.read_table(name)
                except CredError as refusal:
                    assert "cred run" in str(refusal)
                    outcomes["refused"] += 1
                    continue
                if state not in fresh:
                    fresh[state] = lab.fresh_tables(tmp_path / str(len(fresh)))
                expected = fresh[state][name]
                if name in ("runs", "credits", "findings", "leaderboard"):
                    expected = without_unanswered(expected, study.read_table("runs"), lab.model["name"])
                assert table.to_csv(index=False) == expected.to_csv(index=False), (act, name)
                outcomes["equal"] += 1
    assert set(paid.values()) == {1}
    assert len(paid) * Lab.PRICE <= Lab.BUDGET
    assert outcomes["refused"] and outcomes["equal"] > len(TABLES)


def without_unanswered(table, runs, model):
    """After an outage, the model has no run of arm B and no place on the leaderboard. It has no miss either."""
    if (runs.configuration == model).sum() == 2:
        return table
    lacking = table.configuration == model
    return table[~(lacking & (table.arm == "B"))] if "arm" in table else table[~lacking]
