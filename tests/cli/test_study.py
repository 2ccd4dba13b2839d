"""A private study from packages to figures, site and export, through the real notebooks."""

import json
import subprocess

import pytest

from cred_pipeline.cli import main
from cred_pipeline.cli.run import _choose
from cred_pipeline.runtime.bundled import bundled_folder
from tests.mocks import Service
from tests.studies import NUMBER, WORDING, small_study

NOTEBOOKS = [path.stem for path in sorted((bundled_folder() / "notebooks").glob("*.ipynb")) if path.stem < "11"]
SECRETS = ("treated plants", "take the largest", "A private reason", "A private description")
FINDING = {
    "quote": "in the treated plants.\nWe take the largest of the gains of two regions.",
    "file": "paper.tex",
    "line": 3,
    "chapter": "PCI",
    "rationale": "A private reason.",
    "severity": "minor",
    "confidence": 70,
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    always = {**FINDING, "quote": "in the treated plants."}
    with Service(json.dumps({"findings": [FINDING, always]})) as service:
        model = {"model": "local", "base_url": service.spec().base_url, "arms": ["A", "B", "AB", "untouched"]}
        configurations = [{"name": "rules", "detector": "rules"}, model | {"replicates": 2}]
        errors = NUMBER, WORDING | {"description": "A private description."}
        study = small_study(folder, *errors, configurations=configurations)
        assert main(["run", "--study", str(folder / "study.yml"), *NOTEBOOKS]) == 0
    return study


def leaks(folder):
    texts = {path.name: path.read_text() for path in folder.rglob("*") if path.is_file()}
    assert texts
    return [(name, secret) for name, text in texts.items() for secret in SECRETS if secret in text]


def test_a_private_study_is_scored_and_published_without_its_answers(study, tmp_path):
    credits = study.read_table("credits").query("configuration == 'local' and protocol == 'strict' and detected")
    assert sorted(zip(credits.arm, credits.error, strict=True)) == [("AB", "plants/B"), ("B", "plants/B")]
    assert list(study.figures.glob("05_*.png"))

    assert main(["export", "--study", str(study.folder / "study.yml"), str(tmp_path / "release")]) == 0
    assert {secret for _, secret in leaks(study.build / "notebooks")} == set(SECRETS)
    assert leaks(study.build / "site") == leaks(tmp_path / "release") == []
    assert {path.name for path in (tmp_path / "release").iterdir()} == {
        "README.md",
        "derived",
        "prompt.md",
        "schema.json",
    }
    pages = sorted(path.stem for path in (study.build / "site").iterdir())
    assert pages == ["00_overview", *NOTEBOOKS[5:], "index"]
    for unwanted in ("<script", f"{study.folder.name}/study.yml"):
        assert not [path for path in (study.build / "site").iterdir() if unwanted in path.read_text()]

    subprocess.run(["git", "init", "--quiet"], cwd=study.folder, check=True)
    listed = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"], cwd=study.folder, text=True)
    shared = [name for name in listed.splitlines() if not name.startswith("hosts/") and not name.endswith(".png")]
    assert [name for name in shared if any(secret in (study.folder / name).read_text() for secret in SECRETS)] == []


def test_the_corpus_is_scanned_before_it_is_reviewed(tmp_path):
    order = [path.stem[:2] for path in _choose(tmp_path / "study.yml", [])]
    assert order[8:] == ["08", "10", "09", "11", "12"]


def test_init_writes_a_project_and_never_overwrites_one(tmp_path, capsys):
    assert main(["init", str(tmp_path / "new")]) == 0
    assert (tmp_path / "new/data/derived/credits.csv").is_file()
    assert (tmp_path / "new/notebooks/05_recall.ipynb").is_file()
    assert main(["init", str(tmp_path / "new")]) == 2
    assert "not an empty folder" in capsys.readouterr().err
