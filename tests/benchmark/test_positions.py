import json
import shutil
import subprocess

import pytest
import yaml

from cred_pipeline.benchmark.instances import load_instances
from cred_pipeline.benchmark.runs import run_detectors
from cred_pipeline.benchmark.tables import score_runs
from cred_pipeline.cli import main
from cred_pipeline.study import load_study
from cred_utils.errors import CredError, NotReady
from tests.studies import NUMBER, WORDING, small_study

QUOTE = "Wages rose by 0.25 (SE 0.03) in the treated plants."
FINDING = {"file": "paper.tex", "chapter": "PTI", "severity": "minor", "confidence": 80, "rationale": "Plants differ."}
REPLY = json.dumps({"findings": [FINDING | {"quote": "Not in the paper."}, FINDING | {"quote": QUOTE}]})
READER = {"name": "reader", "route": "offline", "model": "m", "replies": "replies"}


def git(folder, *arguments):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def scores(study):
    instances = load_instances(study)
    tables = score_runs(study, instances, run_detectors(study, instances))
    return {name: tables[name].drop(columns="finding", errors="ignore") for name in ("benchmark", "runs", "credits")}


@pytest.fixture
def shared(tmp_path):
    """The scores of a study with replies, and the file of a copy that has only its positions."""
    settings = {"name": "Shared", "gated": False, "configurations": [READER], "executor": {"workers": 1}}
    (tmp_path / "author").mkdir()
    study = small_study(tmp_path / "author", NUMBER, WORDING, **settings)
    run_detectors(study, load_instances(study))
    for prompt in study.kept.rglob("PROMPT.md"):
        prompt.with_name("reply.txt").write_text(REPLY)
    assert main(["import", "--study", str(study.file)]) == main(["positions", "--study", str(study.file)]) == 0

    corpus = shutil.copytree(study.hosts, tmp_path / "corpus")
    for arguments in (["init"], ["add", "-A"], ["commit", "-m", "Papers"]):
        git(corpus, *arguments)
    repository = {"url": corpus.as_uri(), "commit": git(corpus, "rev-parse", "HEAD"), "packages": ["plants"]}
    copy = shutil.copytree(study.positions, tmp_path / "reader" / "positions").with_name("study.yml")
    copy.write_text(yaml.safe_dump(settings | {"repository": repository}))
    shutil.rmtree(study.positions)
    return scores(study), copy


def test_positions_hold_no_text_and_give_the_same_scores(shared):
    expected, copy = shared
    stored = "".join(path.read_text() for path in copy.with_name("positions").iterdir())
    assert not any(words in stored for words in ("Wages", "treated", "differ", "average", "SE"))
    with pytest.raises(NotReady, match="cred fetch"):
        load_study(copy).host_folders  # noqa: B018

    git(copy.parent, "init")
    assert main(["fetch", "--study", str(copy)]) == 0
    assert expected["credits"].detected.any()
    for name, table in scores(load_study(copy)).items():
        assert table.equals(expected[name])
    git(copy.parent, "add", "-A")
    assert "plants" not in git(copy.parent, "ls-files")


@pytest.mark.parametrize(("old", "new"), [("model: m", "model: other"), ("route:", "depth: deep\n  route:")])
def test_positions_do_not_answer_another_model_or_prompt(shared, old, new):
    copy = shared[1]
    copy.write_text(copy.read_text().replace(old, new))
    assert main(["fetch", "--study", str(copy)]) == 0
    study = load_study(copy)
    assert run_detectors(study, load_instances(study)) == []


def test_another_version_of_a_paper_is_refused(shared, capsys):
    copy = shared[1]
    paper = shutil.copytree(copy.parents[1] / "corpus/plants", copy.parent / "hosts/plants") / "paper.tex"
    paper.write_text("% A note\n" + paper.read_text())
    assert main(["fetch", "--study", str(copy)]) == 2
    assert "not the version" in capsys.readouterr().err


def test_a_package_outside_the_repository_is_refused(tmp_path):
    (tmp_path / "study.yml").write_text(f"repository: {{url: x, commit: {'a' * 40}, packages: [../up]}}")
    with pytest.raises(CredError, match="inside the repository"):
        load_study(tmp_path / "study.yml")
