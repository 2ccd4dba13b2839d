import os
import shutil
import subprocess

import pytest

from cred_pipeline.runtime.files import keep
from cred_pipeline.study import load_study
from tests.studies import earlier_study

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def git(folder, *arguments):
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *arguments]
    return subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True, text=True).stdout


def commit_all(folder):
    """Everything that git then holds."""
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", "Save")
    return git(folder, "log", "--all", "--patch")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def project(tmp_path):
    write(tmp_path / "project" / "study.yml", "name: mine")
    git(tmp_path / "project", "init")
    commit_all(tmp_path / "project")
    return tmp_path / "project"


@pytest.mark.parametrize("pattern", ["*", "*.yml"])
@pytest.mark.parametrize("name", ["errors", "out/my [new] errors"])
def test_a_private_folder_is_neither_cleaned_nor_added(project, pattern, name):
    write(project / name / "a.yml", "old")
    keep(project / name, pattern)
    assert "errors" not in git(project, "status", "--short", "--untracked-files=all")
    later = write(project / name / "b.yml", "SECRET")
    for folder in (project, project / name):
        git(folder, "clean", "-xfd")
        git(folder, "add", "-A")
        assert "SECRET" not in git(folder, "diff", "--cached") + commit_all(project)
        assert later.read_text() == "SECRET"
    assert git(project, "status", "--short") == ""


def test_a_private_folder_stays_safe_in_another_repository(project, tmp_path):
    write(keep(tmp_path / "study" / "kept", "*") / "a" / "reply.txt", "SECRET")
    shutil.make_archive(tmp_path / "sent", "zip", tmp_path / "study")
    shutil.unpack_archive(tmp_path / "sent.zip", project / "moved")
    git(project, "clean", "-xfd")
    assert "SECRET" not in commit_all(project)
    assert (project / "moved/kept/a/reply.txt").read_text() == "SECRET"


@pytest.mark.parametrize("tracked", [".gitignore", "README.md"])
def test_private_files_beside_a_tracked_one_are_restored(project, tracked):
    write(project / "errors" / tracked, "*.yml\n")
    commit_all(project)
    catalogue = write(project / "errors" / "a.yml", "SECRET")
    keep(catalogue.parent, "*.yml")
    git(project, "clean", "-xfd")
    assert "SECRET" not in commit_all(project)
    keep(catalogue.parent, "*.yml")
    assert catalogue.read_text() == "SECRET" and "SECRET" not in commit_all(project)


def test_files_that_may_be_shared_are_restored_unless_deleted_by_hand(project):
    wanted, unwanted = write(project / "labels/a.csv", "WANTED"), write(project / "labels/b.csv", "UNWANTED")
    keep(wanted.parent)
    unwanted.unlink()
    keep(wanted.parent)
    git(project, "clean", "-xfd")
    keep(wanted.parent)
    assert not unwanted.exists()
    assert "+WANTED" in commit_all(project) and ".cred-kept" not in git(project, "ls-files")


def test_a_folder_that_is_no_longer_private_can_be_added(project):
    catalogue = write(project / "errors/a.yml", "PUBLISHED")
    keep(catalogue.parent, "*.yml")
    commit_all(project)
    (catalogue.parent / ".gitignore").unlink()
    keep(catalogue.parent)
    assert "PUBLISHED" in commit_all(project)


def test_the_users_own_repository_is_left_as_it_is(project):
    write(project / "errors/a.yml", "SECRET")
    git(project / "errors", "init")
    before = (project / "errors/.git/config").read_text()
    keep(project / "errors", "*.yml")
    keep(project / "errors")
    assert (project / "errors/.git/config").read_text() == before


def test_a_committed_study_of_the_first_release_outlives_a_clean_and_a_move(project):
    def work(folder):
        study = load_study(folder / "study.yml")
        paths = [*study.kept.glob("replies/**/*.json"), *folder.glob("errors/*.yml"), *folder.glob("replies/*.txt")]
        return {path.relative_to(folder): path.read_bytes() for path in [*paths, *study.labels.glob("*.json")]}

    earlier_study(project / "study")
    commit_all(project)
    before = work(project / "study")
    assert len(before) == 8 + 1 + 2 + 6 + 2  # paid replies, the ledger, catalogues, offline replies and labels
    git(project, "clean", "-xfd")
    moved = project.rename(project.with_name("moved"))
    assert work(moved / "study") == before
    commit_all(moved)
    assert not [name for name in git(moved, "ls-files").split() if "kept" in name or "errors/plants" in name]
