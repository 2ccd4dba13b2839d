import re
import subprocess
from pathlib import Path

import pytest

from cred_pipeline.cli import main
from cred_pipeline.models.calls import Message, Request, Shell
from cred_pipeline.models.prices import Prices, Rate
from cred_pipeline.study import load_study
from cred_utils.errors import CredError
from tests.mocks import models_in, question

STUDY = """
configurations:
  - {name: reader, model: m, route: offline, replies: recorded/reader}
  - {name: other, model: n, route: offline, replies: recorded/other}
"""


@pytest.fixture
def study(tmp_path):
    (tmp_path / "study.yml").write_text(STUDY)
    return load_study(tmp_path / "study.yml")


def run(study, *requests, model=0):
    planned = [(study.configurations[model], request) for request in requests]
    with models_in(study.folder, planned, export_folder=study.build / "offline/review", budget_usd=0) as models:
        return [models.ask(*call) for call in planned]


def folder_of(study, request):
    return study.build / "offline/review/reader" / request.id


def cred_import(study, *arguments):
    return main(["import", "--study", str(study.folder / "study.yml"), *map(str, arguments)])


def test_a_reply_is_exported_imported_unedited_and_read(study, capsys):
    request, written = question("Review.", files={"code/a.R": "x <- 1"}), "\ufeffCafé\r\n".encode()
    assert run(study, request) == [None]
    assert "requests with no reply: 1" in capsys.readouterr().err
    folder = folder_of(study, request)
    assert (folder / "PROMPT.md").read_text().startswith("Review.")
    assert (folder / "workspace/code/a.R").read_text() == "x <- 1"
    (folder / "reply.txt").write_bytes(written)
    assert run(study, request) == [None] and (folder / "reply.txt").exists()
    assert cred_import(study) == cred_import(study) == 0
    assert (study.folder / f"recorded/reader/{request.id}.txt").read_bytes() == written
    (reply,) = run(study, request)
    assert (reply.status, reply.text, reply.usage, reply.cost_usd) == ("ok", "Café\n", None, None)
    assert not folder.exists()


def test_git_ignores_the_replies_of_a_private_study(study):
    run(study, request := question("Review."))
    (folder_of(study, request) / "reply.txt").write_text("The answer.")
    assert cred_import(study) == 0
    subprocess.run(["git", "init", "--quiet"], cwd=study.folder, check=True)
    listed = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"], cwd=study.folder, text=True)
    assert {Path(name).name for name in listed.split()} == {".gitignore", "study.yml"}


def test_an_import_names_each_file_that_it_passes_over_and_none_is_swept_away(study, capsys):
    run(study, request := question(files={"a.R": "1"}))
    strays = [folder_of(study, request) / name for name in ("answer.txt", "reply.docx", "workspace/reply.txt")]
    for path in [*strays, folder_of(study, request) / "reply.txt"]:
        path.write_text(path.name)
    assert cred_import(study) == 0
    named = re.findall(rf"Passed over .*{request.id}/(.*): ", capsys.readouterr().err)
    assert named == ["answer.txt", "reply.docx", "workspace/reply.txt"]
    assert run(study, request)[0].text == "reply.txt" and all(map(Path.exists, strays))


def test_a_stated_price_gives_an_estimated_cost(study):
    run(study, request := question("Review this paper."))
    (folder_of(study, request) / "reply.txt").write_text("It is fine")
    cred_import(study)
    with models_in(study.folder, prices=Prices(overrides={"reader": Rate(input=1e6, output=1e7)})) as models:
        reply = models.ask(study.configurations[0], request)
    assert (reply.cost_usd, reply.cost_is_estimate) == (4 + 3 * 10, True)


def test_a_reply_to_an_earlier_version_is_refused_and_left_where_it_is(study, capsys):
    old, new = question("Old."), question("New.")
    run(study, old)
    (folder_of(study, old) / "reply.txt").write_text("Fine.")
    run(study, new)
    assert cred_import(study) == 1
    assert "stale" in capsys.readouterr().err
    assert run(study, old, new) == [None, None] and (folder_of(study, old) / "reply.txt").exists()


def test_a_stored_reply_is_neither_replaced_nor_edited(study, tmp_path):
    run(study, request := question())
    (answer := tmp_path / f"{request.id}.md").write_text("First.\n")
    assert cred_import(study, answer) == 0
    answer.write_text("Second.")
    assert cred_import(study, answer) == 1
    stored = study.folder / f"recorded/reader/{request.id}.txt"
    stored.write_bytes(b"First.\r\n")
    assert run(study, request)[0].text == "First.\n"
    stored.write_text("Better.")
    with pytest.raises(CredError, match="was edited"):
        run(study, request)
    stored.unlink()
    assert run(study, request) == [None] and cred_import(study, answer) == 0


def test_two_models_keep_their_replies_apart(study, tmp_path, capsys):
    request = question()
    run(study, request), run(study, request, model=1)
    (tmp_path / "back").mkdir()
    (tmp_path / f"back/{request.id}.txt").write_text("Whose?")
    assert cred_import(study, tmp_path / "back") == 1
    assert "reader or other" in capsys.readouterr().err
    (folder_of(study, request) / "Reply.JSON").write_text("Mine.")
    assert cred_import(study) == 0
    assert run(study, request)[0].text == "Mine." and run(study, request, model=1) == [None]


def test_a_later_turn_is_exported_with_the_earlier_ones(study):
    request = Request(messages=(Message("user", "Write."), Message("assistant", "x <-"), Message("user", "Mend it.")))
    run(study, request)
    assert (
        "<assistant>\nx <-\n</assistant>\n\n<user>\nMend it." in (folder_of(study, request) / "PROMPT.md").read_text()
    )


def test_there_is_no_offline_agent(study):
    assert run(study, request := question(shell=Shell())) == [None] and not folder_of(study, request).exists()


def test_an_import_with_nothing_to_store_says_what_to_do(study, capsys):
    assert cred_import(study) == cred_import(study, study.folder / "missing") == 2
    assert "reply.txt beside its PROMPT.md" in capsys.readouterr().err
    run(study, request := question())
    (folder_of(study, request) / "reply.txt").write_text("\n")
    assert cred_import(study) == 1
