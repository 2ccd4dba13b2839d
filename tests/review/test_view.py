import json
from dataclasses import replace

import pytest

from cred_pipeline.package.files import read_package
from cred_pipeline.rbd.record import RECORD_FILE
from cred_pipeline.review.ask import Job, review_all
from cred_pipeline.review.masking import mask
from cred_pipeline.review.parts import divide
from cred_pipeline.review.plan import make_plan
from cred_pipeline.review.task import Task
from cred_pipeline.review.view import view_of
from cred_utils.codebook import Place
from tests.mocks import Service, access_in, models_in
from tests.packages import document, write_package
from tests.review.test_ask import FINDING

SCRIPTS = {
    "a.R": (
        '# é\n\ncat("a",\n  1)\nx <- "#" # why\nif (x) print(1)\ncat(x, file = "t")\n',
        'x <- "#" \nif (x) print(1)\ncat(x, file = "t")\n',
    ),
    "b.py": ("# note\nfor y in z:\n    print(y)\n\n    x = 2\n", "for y in z:\n    x = 2\n"),
    "c.do": ('* note\n/* a\nb */\ndi "x"\nuse "http://a" // why\nreg y ///\n x\n', 'use "http://a" \nreg y ///\n x\n'),
}
KEYED = 'd <- get(api_key = "hunter2-hunter2", year = 2015)'


def package_in(folder, **files):
    return read_package(write_package(folder / "p", {"paper.tex": document("Wages rose by 0.41.")} | files))


def quoting(quote, file):
    return json.dumps({"findings": [FINDING | {"quote": quote, "file": file, "line": 1}]})


def failed(message):
    return f"Verdict: fails\nCause: a.R failed: {message}\nScripts:\n  a.R: failed\n    {message}\nTables: none\n"


def test_each_task_has_an_identity_of_its_own():
    tasks = [Task(), Task(depth="deep"), Task(prompt="a"), Task(prompt="b"), Task(send="condensed")]
    assert len({each.identity for each in tasks}) == 5 and Task().identity == "p1+0.92-r1"


def test_condensed_code_keeps_what_has_an_effect(tmp_path):
    package = package_in(tmp_path, **{name: texts[0] for name, texts in SCRIPTS.items()})
    sent = view_of(package, "", Task(send="condensed")).sent
    assert {name: sent[name] for name in SCRIPTS} == {name: texts[1] for name, texts in SCRIPTS.items()}
    assert list(view_of(package, "", Task(send="manuscript")).sent) == ["paper.tex"]


def test_a_quote_of_masked_and_condensed_code_gets_its_real_text_and_line(tmp_path):
    package = package_in(tmp_path, **{"a.R": f"# é\n\n{KEYED}\n# between\nx <- 1\n", "b.R": "f('hunter2-hunter2')\n"})
    task = Task(send="condensed", prompt="Find errors.\n{codebook}")
    with Service(quoting(f"{KEYED.replace('hunter2-hunter2', '*' * 15)}\nx <- 1", "a.R")) as service:
        (review,) = review_all([Job(service.spec(), package, "", task=task)], access_in(tmp_path))
    assert review.findings[0].place == Place("a.R", 3, f"{KEYED}\n# between\nx <- 1")
    assert [(each.file, each.line) for each in review.masked] == [("a.R", 3), ("b.R", 1)]
    assert "hunter2" not in service.seen and "Find errors." in service.seen and "PCI-TIME, treatment" in service.seen


def test_a_reply_from_before_masking_still_counts(tmp_path):
    package = package_in(tmp_path, **{"a.R": f"{KEYED}\n"})
    masked = make_plan(view_of(package, "", Task()), Task(), 1).requests[0]
    assert masked.tied_to == f"prompt p1+0.92-r1 package {package.digest}"
    with Service(quoting(KEYED, "a.R")) as service:
        with models_in(tmp_path) as models:
            models.ask(service.spec(), replace(masked, files={**masked.files, "a.R": f"{KEYED}\n"}))
        (review,) = review_all([Job(service.spec(), package, "")], access_in(tmp_path))
    assert (service.calls, review.located, review.findings[0].quote) == (1, (True,), KEYED)


@pytest.mark.parametrize(
    ("message", "sent"),
    [
        ("Error: bad row: 7, Jane Doe, 1984-03-02", "Error: bad row: *, **** ***, **********"),
        (
            "ValueError: could not convert string to float: 'müller'",
            "ValueError: could not convert string to float: '******'",
        ),
        ("7 1 41", "* * **"),
        ("Error in eval(expr): object 'wage' not found", None),
        ("Error in wage[[7]] : subscript out of bounds", None),
        ("FileNotFoundError: [Errno 2] No such file or directory: 'wage.csv'", None),
    ],
)
def test_data_in_an_error_message_are_masked(message, sent):
    files, masked = mask({"a.R": "wage <- read('wage.csv')[7, 1, 41]", RECORD_FILE: failed(message)})
    assert (files[RECORD_FILE], bool(masked)) == (failed(sent or message), bool(sent))


@pytest.mark.parametrize("room", [4600, 12000])
def test_parts_hold_every_line_at_its_own_number(tmp_path, room):
    long = "".join(f"x{number} <- {number}\n" for number in range(1000))
    files = {"paper.tex": document("Words.\n" * 500), "a.R": long, "b.R": "y <- 1", "c.R": ""}
    view = view_of(package_in(tmp_path, **files), "It ran.", Task())
    parts = divide(view, room)

    def lines(files):
        return {(path, *line) for path, text in files.items() for line in enumerate(text.split("\n")) if line[1]}

    assert set().union(*(lines(part.files) for part in parts)) == lines(view.sent)
    assert all(sum(len(text.lstrip("\n")) for text in part.files.values()) <= room for part in parts)
    assert parts[0].has_whole_paper == (room == 12000)


def test_a_reply_from_before_the_appendix_was_read_counts_but_clears_nothing(tmp_path):
    with Service('{"findings": []}') as service:
        review_all([Job(service.spec(), package_in(tmp_path), "")], access_in(tmp_path))
        job = Job(service.spec(), package_in(tmp_path, **{"appendix.tex": document("\\section{Appendix} More.")}), "")
        in_study, alone = review_all([job, job._replace(best_effort=True)], access_in(tmp_path))
    assert (service.calls, in_study.status, alone.status) == (1, "ok", "partial")
    assert "before CRED read appendix.tex" in alone.detail


@pytest.mark.parametrize(
    "record",
    [
        "Cause: a.R stopped, for a doubtful reason: {0}\nScripts:\n  a.R: blocked\n"
        "    a.R stopped, for a doubtful reason: {0}\n  b.R: ran\nTables: none was compared\n",
        "Cause: Table 1 was not checked, since a.log line 9 shows a Stata error: {0}.\n"
        "Note: a.log line 9 shows a Stata error: {0}\n"
        "Tables:\n  Table 1 in p.tex: not_checked, since a.log line 9 shows a Stata error: {0}\n",
    ],
)
def test_data_are_masked_wherever_the_record_has_a_message(record):
    files, _ = mask({RECORD_FILE: record.format("bad row Jane 52000")})
    assert files[RECORD_FILE] == record.format("bad row **** *****")
