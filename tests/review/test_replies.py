import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cred_pipeline.review.replies import read_reply
from cred_utils.codebook import Place

PAPER = r"""\section{Results}
The effect is \beta \times 5\% a year.
\tau = 0.31 and \nu = 2.
Treated & $-$0.31 & 0.12 \\
Controls & Yes & Yes \\
\tabnote Standard errors as in M\"uller.
Controls & Yes & Yes \\
"""
CODE = 'cat("done\\n")\nd <- d[d$age > 21, ]\nu <- 1\n'
FILES = {"paper.tex": PAPER, "code/main.R": CODE}
USUAL = {"quote": "0.12", "file": "paper.tex", "line": None, "chapter": "PTI", "code": "PTI-NUM"}
USUAL |= {"rationale": "Differs.", "severity": "minor", "confidence": 80, "counterpart": None}
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def reply(*changes, **change):
    return json.dumps({"findings": [USUAL | each for each in changes or [change]]})


def only(text, files=FILES):
    reading = read_reply(text, files)
    assert reading.status == "ok", reading.detail
    (finding,) = reading.findings
    return finding


@pytest.mark.parametrize(
    "wrap",
    [
        "@",
        "\ufeff```json\r\n@\r\n```",
        'You asked for {"findings": [...]}, in \\textbf{JSON}. Here: @ I hope that {this} helps.',
        '@ With no error it would be {"findings": []}.',
        '<think>Maybe {"findings": [{"quote": "x</think>@',
        '{"findings": [{"quote": oops}]} Sorry, again: @',
        'I cannot run the code, but: @ The set {"a',
    ],
)
def test_fences_and_prose_are_passed_over(wrap):
    assert only(wrap.replace("@", reply())).place == Place("paper.tex", 4, "0.12")


@pytest.mark.parametrize(
    "text",
    [json.dumps([USUAL]), json.dumps({"summary": "[x]", "Findings": [USUAL]}), reply().replace("}]}", ",},],}")],
)
def test_near_forms_are_read(text):
    assert only(text).quote == "0.12"


@pytest.mark.parametrize("text", ['{"findings": []}', "```json\n[]\n```", 'None.\n{"findings": [ ]}'])
def test_no_findings_is_an_answer(text):
    assert (read_reply(text, FILES).status, read_reply(text, FILES).findings) == ("ok", ())


@pytest.mark.parametrize(
    ("typed", "quote"),
    [
        (r"\beta \times 5\%", r"\beta \times 5\%"),
        (r"\\beta \times 5\\%", r"\beta \times 5\%"),
        (r"\tau = 0.31 and \nu = 2", r"\tau = 0.31 and \nu = 2"),
        (r"\tau=0.31", r"\tau = 0.31"),
        (r"\nu = 2", r"\nu = 2"),
        (r"5\% a year.\n\tau = 0.31", "5\\% a year.\n\\tau = 0.31"),
        (r"\tabnote Standard errors as in M\"uller.", r"\tabnote Standard errors as in M\"uller."),
        (r"Treated & $-$0.31 & 0.12 \\", r"Treated & $-$0.31 & 0.12 \\"),
        (r"cat(\"done\n\")", r'cat("done\n")'),
        (r"The effect\nis", "The effect is"),
        (r"21, ]\nu <- 1", "21, ]\nu <- 1"),
    ],
)
def test_backslashes_are_read_as_the_package_has_them(typed, quote):
    text = reply(quote="@").replace("@", typed)
    assert (only(text).quote, read_reply(text, FILES).located) == (quote, (True,))


def test_bare_latex_survives_outside_the_package_too():
    finding = only(reply(quote="@", rationale="@").replace("@", r"\beta \times 5\% \neq \rho"), {})
    assert finding.quote == finding.rationale == r"\beta \times 5\% \neq \rho"


@seeded
@given(st.text(st.sampled_from('\\"\n {}[],:bfnrtu0%é−😀')).filter(str.strip), st.booleans())
def test_a_properly_escaped_reply_is_untouched(text, ascii_only):
    finding = only(json.dumps({"findings": [USUAL | {"quote": text, "rationale": text}]}, ensure_ascii=ascii_only), {})
    assert finding.quote == finding.rationale == text


def test_a_reply_cut_anywhere_is_truncated():
    text = reply({"quote": '\\beta − "x"', "confidence": 72.5}, {"counterpart": {"quote": "a", "line": -1}})
    assert {read_reply("Here:\n```json\n" + text[:end], FILES).status for end in range(2, len(text))} == {"truncated"}


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("I'm sorry, but I can’t help with that.", "refused"),
        ("I cannot find any error.", "invalid"),
        ("", "invalid"),
        ('{"errors": 3}', "invalid"),
        ('{"findings": null}', "invalid"),
        ('{"findings": ["The table is wrong."]}', "invalid"),
        ('Like {"findings": []}: {"findings": [{"quote": "a "b" c"}]}', "invalid"),
        ('{"a":' * 50_000, "invalid"),
    ],
    ids=lambda value: value[:20],
)
def test_a_reply_without_findings_is_marked(text, status):
    assert read_reply(text, FILES).status == status


@pytest.mark.parametrize("file", ["code/main.R", "./Code\\main.r", "/package/code/main.R", "main.R", "paper.tex", None])
def test_the_file_and_line_are_corrected(file):
    finding = only(reply(quote="d<-d[d$age>21,]", file=file, line=40))
    assert finding.place == Place("code/main.R", 2, "d <- d[d$age > 21, ]")


@pytest.mark.parametrize(("line", "settled"), [(8, 7), ("5-6", 5), (40, None), (None, None)])
def test_a_repeated_quote_gets_a_line_only_if_the_model_chose_one(line, settled):
    assert only(reply(quote="Controls & Yes", line=line)).line == settled


def test_a_quote_that_is_not_there_is_flagged_and_such_a_counterpart_dropped():
    text = reply({"quote": "0.21", "line": 4, "counterpart": {"quote": "> 21"}}, {"counterpart": {"quote": "> 25"}})
    reading = read_reply(text, FILES)
    assert reading.located == (False, True)
    assert reading.findings[0].place == Place("paper.tex", 4, "0.21")
    assert [finding.counterpart for finding in reading.findings] == [Place("code/main.R", 2, "> 21"), None]


def test_labels_are_taken_in_their_usual_spellings():
    finding = only(reply(chapter=None, code="pci_est", severity="Major", confidence="85%"))
    assert (finding.chapter, finding.code, finding.severity, finding.confidence) == ("PCI", "PCI-EST", "severe", 85)
    assert (only(reply(confidence=0.57)).confidence, only(reply(confidence=1)).confidence) == (57, 1)


@pytest.mark.parametrize(
    "fault", [{"quote": "\n"}, {"chapter": "X", "code": None}, {"severity": 3}, {"confidence": 101}]
)
def test_a_malformed_finding_is_named_and_the_others_kept(fault):
    reading = read_reply(reply(fault, {"code": "DAT-FAB"}), FILES)
    assert (reading.status, [finding.code for finding in reading.findings]) == ("ok", [None])
    assert "Finding 1 was left out" in reading.detail and "Finding 2 has a code" in reading.detail


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(list(USUAL)), inner, max_size=3),
    max_leaves=4,
)
splices = st.lists(
    st.tuples(st.integers(0, 250), st.integers(0, 3), st.text('\\"{}[],:ud8\n\ud800', max_size=6)), max_size=3
)


@seeded
@given(st.dictionaries(st.sampled_from(list(USUAL)), values, max_size=2), splices)
def test_any_reply_gives_a_sound_reading(change, edits):
    text = reply(**change)
    for start, length, new in edits:
        text = text[:start] + new + text[start + length :]
    reading = read_reply(text, FILES)
    assert reading.status == "ok" or not reading.findings
    for finding, located in zip(reading.findings, reading.located, strict=True):
        json.dumps(finding.to_dict(), allow_nan=False, ensure_ascii=False).encode()
        assert 0 <= finding.confidence <= 100
        if located and finding.line:
            assert finding.quote.split("\n")[0] in FILES[finding.file].split("\n")[finding.line - 1]


def test_a_reply_past_the_limit_is_refused_unread():
    reading = read_reply('{"findings": []}' + " " * 2_000_000, {})
    assert (reading.status, reading.detail) == ("invalid", "The reply has more than 2,000,000 characters.")


@pytest.mark.parametrize("fault", ['"a "b" c"', '"5" wide"', "oops", '"open', '"x"}', '"x" "line": 3'])
@pytest.mark.parametrize("position", range(3))
@pytest.mark.parametrize("frame", ['{"findings": @}', '{"verdicts": [], "findings": @, "unchecked": []}', "@"])
def test_broken_json_costs_only_its_own_finding(fault, position, frame):
    items = [USUAL | {"quote": quote, "also": [{"quote": "done"}]} for quote in ("0.12", "21, ]")]
    items.insert(position, USUAL | {"quote": "BAD"})
    reading = read_reply(frame.replace("@", json.dumps(items, indent=1)).replace('"BAD"', fault), FILES)
    assert (reading.status, [each.quote for each in reading.findings], reading.left_out) == ("ok", ["0.12", "21, ]"], 1)


def test_a_cut_reply_gives_its_whole_findings_only_if_asked():
    text = reply({}, {"quote": "> 21"})[:-30]
    assert read_reply(text, FILES).findings == ()
    kept = read_reply(text, FILES, keep_cut=True)
    assert (kept.status, [each.quote for each in kept.findings]) == ("truncated", ["0.12"])
