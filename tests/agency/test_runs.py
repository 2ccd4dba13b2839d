import json
import shutil
from dataclasses import replace

import distributed
import nbformat
import pytest

from cred_pipeline.agency import runs as module
from cred_pipeline.agency.records import choose_run, read_record, record_path, transcript_markdown
from cred_pipeline.agency.runs import plan, prepare
from cred_pipeline.agency.tasks import load_tasks
from cred_pipeline.cli import main
from cred_pipeline.models import sdk
from cred_pipeline.models.spec import ModelSpec
from cred_pipeline.runtime.bundled import bundled_folder
from cred_pipeline.runtime.interpreters import find
from cred_pipeline.runtime.notebooks import execute
from cred_pipeline.study.design import Design
from cred_utils.errors import CredError, NotReady
from tests.agency_scripts import (
    CRASH,
    OLS,
    PYTHON,
    answer,
    install_stata,
    needs_sandbox_and_r,
    run_study,
    shared_runner,
    write_study,
)
from tests.mocks import Service, error

pytestmark = needs_sandbox_and_r
OFFLINE = ModelSpec(model="recorded", route="offline", replies="replies")


@pytest.fixture
def run(tmp_path_factory):
    return lambda study: run_study(study, tmp_path_factory)[0]


def without(monkeypatch, missing):
    monkeypatch.setattr(module, "find", lambda language, rscript: None if language == missing else find(language))


def test_the_whole_design_has_9072_runs():
    planned = plan(Design(models=(ModelSpec(model="a"), ModelSpec(model="b"))), load_tasks())
    assert len({(each.model.name, each.label, each.repetition) for each in planned}) == len(planned) == 9072
    assert {each.repetition for each in planned[:756]} == {1}


def test_without_a_budget_there_is_an_estimate_and_no_call(tmp_path, run):
    with Service(answer(PYTHON)) as service, pytest.raises(CredError, match=r"Estimate: about \$0\.4\d"):
        run(write_study(tmp_path, service.spec(), repetitions=10, settings={"budget_usd": 0}))
    assert service.calls == 0


def test_an_interrupted_study_resumes_and_a_finished_one_calls_nothing(tmp_path, run):
    turns = [answer(PYTHON), answer(PYTHON), answer(CRASH["Python"]), error(402, "No credit"), answer(PYTHON)]
    with Service(*turns) as service:
        design = {"conditions": "self-repair", "repetitions": 4, "settings": {"executor": {"workers": 1}}}
        study = write_study(tmp_path, service.spec(), **design)
        with pytest.raises(CredError, match="no credit"):
            run(study)
        table = run(study)
        assert service.calls == 4 + 2 and table.success.all() and list(table.input_tokens) == [1000, 1000, 2000, 1000]
        assert run(study).equals(table) and service.calls == 6


def test_live_conditions_are_independent_draws(tmp_path, run):
    with Service(answer(PYTHON)) as service:
        table = run(write_study(tmp_path, service.spec(), conditions=["chatbot", "self-repair"]))
    assert service.calls == 2 and not table.shared_first_attempt.any()


def test_an_unanswered_call_is_no_failure_and_is_tried_again(tmp_path, run, monkeypatch):
    monkeypatch.setattr(sdk, "PAUSES", ())
    with Service(error(429, "Slow down"), answer(PYTHON)) as service:
        study = write_study(tmp_path, service.spec())
        first = run(study)
        assert first.status.item() == "not_run" and first.success.isna().all() and run(study).success.item()


def test_a_broken_task_stops_the_study_before_any_call(tmp_path, run):
    (shutil.copytree(OLS.folder, tmp_path / "mine") / "solution.py").write_text(CRASH["Python"])
    with Service(answer(PYTHON)) as service, pytest.raises(CredError, match="gives no reference"):
        run(write_study(tmp_path, service.spec(), tasks="mine"))
    assert service.calls == 0


def test_a_language_that_is_not_installed_is_not_run(tmp_path, run, monkeypatch):
    without(monkeypatch, "Stata")
    with Service(answer(PYTHON)) as service:
        table = run(write_study(tmp_path, service.spec(), languages=["python", "stata"]))
    assert service.calls == 1 and list(table.status) == ["run", "not_run"]
    assert table.cause[1] == "Stata is not installed" and table[["success", "cost_usd"]].loc[1].isna().all()


def test_r_is_needed_only_by_a_design_that_has_it(tmp_path, monkeypatch):
    without(monkeypatch, "R")
    assert "R" not in prepare(write_study(tmp_path))[1].interpreters
    with pytest.raises(NotReady, match="R is not installed"):
        prepare(write_study(tmp_path, languages=["Python", "R"]))


def test_a_stata_that_does_not_start_is_not_blamed_on_the_model(tmp_path, monkeypatch):
    install_stata(tmp_path, monkeypatch).write_text("#!/bin/sh\necho Cannot find license file")
    with pytest.raises(CredError, match="(?s)does not run a do-file.*Cannot find license file"):
        prepare(write_study(tmp_path, languages="Stata"))


def test_a_promised_library_must_be_installed(tmp_path, monkeypatch):
    bare = replace(find("R"), libraries=tuple(each for each in find("R").libraries if each[0] != "plm"))
    monkeypatch.setattr(module, "find", lambda language, rscript: bare if language == "R" else find(language))
    with pytest.raises(NotReady, match="Install plm"):
        prepare(write_study(tmp_path, languages="R"))


def test_runs_go_to_a_dask_cluster(tmp_path, run):
    options = {"n_workers": 1, "processes": False, "protocol": "tcp", "host": "127.0.0.1"}
    cluster = distributed.LocalCluster(dashboard_address="127.0.0.1:0", **options)
    with cluster, Service(answer(PYTHON)) as service:
        settings = {"executor": {"scheduler": cluster.scheduler_address}}
        assert run(write_study(tmp_path, service.spec(), repetitions=3, settings=settings)).success.sum() == 3


def reply_offline(study, text):
    (ticket,) = study.build.glob("offline/agency/recorded/*/request.json")
    label, prompt = json.loads(ticket.read_text())["label"], ticket.with_name("PROMPT.md").read_text()
    ticket.with_name("reply.txt").write_text(text)
    assert main(["import", "--study", str(study.folder / "study.yml")]) == 0
    return label, prompt


def test_offline_self_repair_shares_the_chatbots_reply(tmp_path, run):
    study = write_study(tmp_path, OFFLINE, conditions=["chatbot", "self-repair", "agent"])
    assert set(run(study).status) == {"not_run"}
    assert reply_offline(study, answer("import uuid; exit(str(uuid.uuid4()))"))[0] == "ols_robust Python zero-shot"
    assert list(run(study).status) == ["run", "not_run", "not_run"]
    label, prompt = reply_offline(study, answer(PYTHON))
    assert label.endswith("revision 1") and "[exit code 1]" in prompt

    # With another limit the first script runs again and fails in other words, and the revision still counts.
    study = write_study(tmp_path, OFFLINE, conditions=["chatbot", "self-repair"], limits={"script_seconds": 170})
    table = run(study)
    assert list(table.success) == list(table.shared_first_attempt) == [False, True]
    assert set(table.source) == {"recorded"} and table[["cost_usd", "input_tokens"]].isna().all(axis=None)
    assert choose_run(table)["agency"] == "self-repair" and choose_run(table, "python, Chatbot")["agency"] == "chatbot"
    with pytest.raises(CredError, match="No finished run matches 'logit'"):
        choose_run(table, "logit")


def test_a_models_name_and_words_stay_text(tmp_path):
    row = {"model": "../lab/a b", "task": "vif", "language": "R", "prompt": "few-shot", "agency": "agent"}
    assert record_path(tmp_path, row | {"repetition": 1}).parent == tmp_path / "agency" / "runs" / "vif"
    record = {"transcript": [{"role": "assistant", "text": "```\n<b>"}], "submitted": None, "status": "not_run"}
    assert transcript_markdown(record).endswith("````text\n```\n<b>\n````")


def test_the_notebook_shows_failures_and_a_transcript(tmp_path, tmp_path_factory):
    with Service(answer(CRASH["Python"]), answer(CRASH["Python"]), answer(PYTHON)) as service:
        design = {"conditions": ["chatbot", "self-repair"], "settings": {"executor": {"workers": 1}}}
        study = write_study(tmp_path, service.spec(), **design)
        store = shared_runner(tmp_path_factory).store.folder
        if store.is_dir():
            shutil.copytree(store, study.build / "agency" / "executions")
        notebook = bundled_folder() / "notebooks" / "11_agency_runs.ipynb"
        execute(notebook, tmp_path / "out.ipynb", {"study_file": str(tmp_path / "study.yml")})
    shown = json.dumps([cell.get("outputs") for cell in nbformat.read(tmp_path / "out.ipynb", 4).cells])
    assert "1 of 2" in shown and "no such column" in shown and "The five checks" in shown
    assert "$0.0016" in shown and "$0.0031" in shown  # one call and two, at $0.00156
    assert list(study.read_table("agency_runs").success) == [False, True]
    assert {path.name for path in study.figures.iterdir()} == {"11_audit.png", "11_failures.png"}


def test_a_prompt_of_ones_own_is_a_level_and_is_asked_again_only_when_edited(tmp_path, run):
    (tmp_path / "terse.md").write_text("Be brief.")
    with Service(answer(PYTHON)) as service:
        study = write_study(tmp_path, service.spec(), prompts=["zero-shot", {"name": "Short", "file": "terse.md"}])
        table = run(study)
        assert list(table.prompt) == ["zero-shot", "short"] and table.success.all()
        asked = [read_record(study.build, row)["transcript"][0]["text"] for row in table.to_dict("records")]
        assert asked[1] == f"Be brief.\n\n{asked[0]}" and run(study).equals(table) and service.calls == 2
        (tmp_path / "terse.md").write_text("Be very brief.")
        assert run(study).success.all() and service.calls == 3


@pytest.mark.parametrize(
    ("prompts", "cause"),
    [
        (["zero-shoot"], "Did you mean 'zero-shot'"),
        ({"name": "Few_Shot", "file": "a.md"}, "bundled prompt's name"),
        ({"name": "../a", "file": "a.md"}, "one word"),
        (["a-b.md", "more/a_b.txt"], "listed twice"),
    ],
)
def test_a_bad_prompt_entry_is_refused(tmp_path, prompts, cause):
    with pytest.raises(CredError, match=cause):
        write_study(tmp_path, prompts=prompts)


def test_every_run_is_scored_under_both_tolerances(tmp_path, run):
    scripts = {
        PYTHON: [True, True],
        PYTHON.replace("len(X) - 3", "len(X)"): [False, True],
        PYTHON.replace("b[j]", "b[j] + 0.1"): [False, False],
        PYTHON.replace('"n_obs": len(X)', '"n_obs": len(X) - 1'): [False, False],
        CRASH["Python"]: [False, False],
    }
    with Service(*map(answer, scripts)) as service:
        table = run(write_study(tmp_path, service.spec(), repetitions=5, settings={"executor": {"workers": 1}}))
    assert table[["success", "success_authors"]].to_numpy().tolist() == list(scripts.values())


def test_a_script_that_fails_in_other_words_does_not_pay_for_its_revision_again(tmp_path, run):
    crash = "import os; raise ValueError(os.urandom(8).hex())"
    with Service(answer(crash), answer(PYTHON)) as service:
        # Each new time limit makes the script run again. A study of the last release has only its records.
        for seconds, lost in [(180, "runs"), (170, "repair-messages"), (160, "runs")]:
            study = write_study(tmp_path, service.spec(), conditions="self-repair", limits={"script_seconds": seconds})
            assert run(study).success.item() and service.calls == 2
            shutil.rmtree(next(study.build.parent.rglob(lost)))
