import re

import pytest

from cred_pipeline.agency.execution import Execution
from cred_pipeline.agency.languages import DIALECTS
from cred_pipeline.agency.prompts import (
    agent_prompt,
    chat_prompt,
    extract_script,
    read_template,
    repair_message,
    statement,
)
from cred_pipeline.agency.tasks import load_tasks
from cred_pipeline.runtime.interpreters import find_python
from cred_pipeline.runtime.store import digest
from cred_utils.errors import CredError

TASKS = load_tasks()
SCRIPT = "d <- read.csv('input.csv')\nwrite(1, 'result.json')\n"


def test_the_prompts_are_those_that_the_recorded_replies_answer():
    cells = [(task, language) for task in TASKS for language in ("Python", "R")]
    prompts = [chat_prompt(*cell, prompt) for cell in cells for prompt in ("zero-shot", "few-shot")]
    assert digest(prompts) == "5b299ce276484b151105ccf123382132"


@pytest.mark.parametrize("language", DIALECTS)
def test_no_example_mentions_a_scored_dataset_or_variable(language):
    scored = {name for task in TASKS for name in (task.name, task.dataset.name)}
    scored |= {column for task in TASKS for column in task.dataset.draws[0].split("\n")[0].split(",")}
    for task in TASKS:
        zero, few = (statement(task, language, prompt) for prompt in ("zero-shot", "few-shot"))
        example = few.removesuffix(zero)
        assert example != few and task.example.scripts[language].strip() in example
        assert not scored & set(re.findall(r"\w+", example.lower())) and "input.csv" not in example
        assert all(library in zero for library in DIALECTS[language].libraries)


def test_every_condition_gets_the_same_statement():
    shared = statement(TASKS[0], "Python", "few-shot")
    assert chat_prompt(TASKS[0], "Python", "few-shot").startswith(shared)
    assert agent_prompt(TASKS[0], find_python(), "few-shot", seconds=600).startswith(shared)


@pytest.mark.parametrize(
    "reply",
    [
        SCRIPT,
        f"Sure.\n```r\n{SCRIPT}```\nDone.",
        f"```{{R, echo=FALSE}}\n{SCRIPT}```".replace("\n", "\r\n"),
        f"~~~\n{SCRIPT}~~~",
        f"```r\n{SCRIPT.strip()}```",
        f"```r\n{SCRIPT}",
        "1. Save this:\n   ```r\n" + "".join(f"   {line}\n" for line in SCRIPT.splitlines()) + "   ```",
        f"```r\n{SCRIPT}wrong()\n```\nOr:\n```r\n{SCRIPT}```\nCheck it:\n```r\nreadLines('result.json')\n```",
        f"```r\n{SCRIPT}```\n```bash\nls input.csv result.json\n```",
        f"<think>\n```r\nwrong('input.csv', 'result.json')\n```\n</think>{SCRIPT}",
    ],
)
def test_the_script_is_found_in_a_reply(reply):
    assert extract_script(reply, "R") == SCRIPT


def test_a_script_that_was_cut_off_is_not_run():
    assert extract_script(f"```r\n{SCRIPT}", "R", whole=False) is None
    assert extract_script(f"```r\n{SCRIPT}```\nThis scr", "R", whole=False) == SCRIPT
    assert extract_script(" \n", "R") is None


def test_the_repair_message_holds_the_end_of_the_output():
    execution = Execution(exit_code=-9, limit="time", output="x" * 9000 + "```\nlast", seconds=3.21, result=None)
    message = repair_message(execution)
    assert "last\n[stopped at the time limit]\n````" in message and len(message) < 4300 and "3.21" not in message


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("Python", '"""gone\n"""\nprint("# kept")  # it\'s gone'),
        ("R", "print('# kept') # it's gone"),
        ("Stata", '* gone\ndi 2 * 3 /* gone\ngone */ "a // kept" // gone'),
    ],
)
def test_comments_are_dropped_and_strings_kept(language, code):
    left = DIALECTS[language].without_comments(code)
    assert "kept" in left and "gone" not in left


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeffBe brief.\r\n", "Be brief.\n\n<zero-shot>"),
        ("{ Example }\n\n{{task}}", "<few-shot>"),
        ('In {language}, keep {"a": {x}} and {}.\n{task}', 'In R, keep {"a": {x}} and {}.\n<zero-shot>'),
    ],
)
def test_a_prompt_of_ones_own_is_filled_in(tmp_path, text, expected):
    (tmp_path / "p.md").write_bytes(text.encode())
    for prompt in ("zero-shot", "few-shot"):
        expected = expected.replace(f"<{prompt}>", statement(TASKS[0], "R", prompt))
    assert statement(TASKS[0], "R", read_template(tmp_path / "p.md")) == expected


@pytest.mark.parametrize(
    ("text", "cause"), [(" ", "empty"), ("{tasks}", "Did you mean"), ("{analysis}", "needs"), ("PK\0", "plain text")]
)
def test_a_prompt_that_cannot_work_is_refused(tmp_path, text, cause):
    (tmp_path / "p.md").write_text(text)
    with pytest.raises(CredError, match=cause):
        read_template(tmp_path / "p.md")
