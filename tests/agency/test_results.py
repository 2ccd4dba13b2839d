import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cred_pipeline.agency.results import Key, Malformed, fix_format, read_result
from cred_pipeline.agency.tasks import Question

WITH_SE = Question(statement="", terms=("x1",), standard_errors=True, n_obs="")
WITHOUT_SE = Question(statement="", terms=("x1",), standard_errors=False, n_obs="")


def file(estimate="-0.125", se="0.5", n_obs="500"):
    return f'{{"estimates": [{{"term": "x1", "estimate": {estimate}, "se": {se}}}], "n_obs": {n_obs}}}'


@pytest.mark.parametrize(
    "text",
    [
        file(),
        f"\ufeff```json\r\n{file()}\r\n```\r\n",
        file().replace('"', '\\"'),
        json.dumps(json.dumps(json.loads(file()), indent=1)),
        json.dumps([file()]),
        file().replace('"', '""'),
        '"' + file().replace('"', '""') + '"',
        file(se="0.5,", n_obs="500 ,\n").replace("}]", "},]"),
        file("-.125", ".5", "500."),
        file("   -1.25000e-01", "+5.e-1", "5e2"),
        file("-0.1\n> 25").replace("n_obs", "n_\r\n> obs"),
        file('" -.125"', '"0.5"'),
        file("[-0.125]", "[0.5]", "[500]").replace('"x1"', '["x1"]'),
        file().replace("}]", ', "p": 0.3}, {"term": "intercept", "estimate": 1}]'),
    ],
)
def test_formatting_does_not_change_the_numbers(text):
    expected = {Key("estimate", "x1"): -0.125, Key("se", "x1"): 0.5, Key("n_obs"): 500}
    assert read_result(text, WITH_SE).numbers == expected


@pytest.mark.parametrize("empty", ["null", "", " ", ".", "NA", '"NA"', '""', '"."', "{}", "[]", "[null]"])
def test_an_empty_value_passes_only_where_none_is_asked_for(empty):
    assert read_result(file(se=empty), WITHOUT_SE).contents["estimates"][0]["se"] is None
    with pytest.raises(Malformed, match="se of x1 is missing"):
        read_result(file(se=empty), WITH_SE)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" \n", "empty"),
        (file("NaN"), "NaN"),
        (file(se="-Infinity"), "Infinity"),
        (file('"NaN"'), "finite"),
        (file("1e999"), "finite"),
        (file("9" * 5000), "finite"),
        (file("true"), "finite"),
        (file(se="false"), "finite"),
        (file("[1, 2]"), "finite"),
        (file("1.2.3"), "not JSON"),
        (file("1 2"), "not JSON"),
        (file("0,125"), "not JSON"),
        (file(n_obs="499.5"), "whole number"),
        (file().replace("}]", '}, {"term": "x1", "estimate": 1}]'), "twice"),
        (file('1, "estimate": 2'), "twice"),
        (file().replace("x1", "X1"), "lacks the term 'x1', and has .'X1'"),
        (file().replace('"x1"', "1"), "no name"),
        ('{"estimates": {"x1": 1}}', "no list"),
        ("[]", "no list"),
        pytest.param("[" * 100_000, "not JSON", id="deep"),
    ],
)
def test_a_file_that_is_no_result_says_why(text, reason):
    with pytest.raises(Malformed, match=reason):
        read_result(text, WITHOUT_SE)


def test_a_truncated_file_is_never_completed():
    for end in range(len(file())):
        with pytest.raises(Malformed):
            read_result(file()[:end], WITH_SE)


def test_text_inside_a_string_is_left_alone():
    text = json.dumps({"estimates": [], "note": 'NA .5, ] 5. :, \\"estimates\\"'})
    assert fix_format(text) == text


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*'0159.-+e,:"\\{}[] \n', "\n> ", "NA", "```", '""estimates""', '\\"estimates\\"'])))
def test_every_digit_survives_in_order(pieces):
    text = "".join(pieces)
    digits = re.findall(r"\d", text)
    assert re.fullmatch("0*".join(["", *digits, ""]), "".join(re.findall(r"\d", fix_format(text))))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_in_statas_style_is_read_exactly(number):
    written = re.sub(r"\.0$", ".", re.sub(r"^(-?)0\.(?=\d*[1-9])", r"\1.", repr(number)))
    assert read_result(file(written), WITH_SE).numbers[Key("estimate", "x1")] == number
