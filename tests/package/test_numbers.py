from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cred_pipeline.package.numbers import find_numbers


def read(text):
    return [str(number) for number in find_numbers(text)]


@pytest.mark.parametrize("text", ["− 0.31", "$-$0.31", "$-0.31$", "-0.31", r"\textminus0.31", "{-}0.31", "(--0.31)"])
def test_each_way_to_write_a_minus(text):
    assert read(text) == ["-0.31"]


@pytest.mark.parametrize("text", ["12{,}480", "12,480", r"12\,480", r"\num{12480}", "12\u2009480"])
def test_each_way_to_group_thousands(text):
    assert read(text) == ["12480"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2010--2015", ["2010", "2015"]),
        ("p = .09-still weak", ["0.09"]),
        ("p = -.22", ["-0.22"]),
        ("3.5e-2", ["0.035"]),
        (r"$3.5 \times 10^{-2}$", ["0.035"]),
        ("COVID-19 and ages 18-64", ["19", "18", "64"]),
        ("0.5 - 0.2", ["0.5", "0.2"]),
        ("[-0.5,-0.2]", ["-0.5", "-0.2"]),
        (r"R^2, x_{1}, t_{-1}, CO2", []),
        ("1,2345", ["1", "2345"]),
        ("9" * 5000, []),
    ],
)
def test_ranges_exponents_and_names(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(("text", "agrees"), [("-0.12", True), ("-0.13", True), ("-0.14", False), ("0.125", False)])
def test_either_tie_rule_agrees(text, agrees):
    cell, prose = find_numbers("-0.125")[0], find_numbers(text)[0]
    assert cell.agrees(prose) == prose.agrees(cell) == agrees


def test_scaling_keeps_the_significant_digits():
    assert find_numbers("0.0470")[0].scaled(2).interval == (Decimal("4.695"), Decimal("4.705"))


@settings(derandomize=True, max_examples=200)
@given(st.integers(-(10**12), 10**12), st.integers(0, 6), st.sampled_from([",", "{,}", r"\,", ""]))
def test_a_printed_number_reads_back(digits, decimals, separator):
    value = Decimal(digits).scaleb(-decimals)
    printed = f"{value:,f}".replace(",", separator)
    text = f"is {printed}."
    (number,) = find_numbers(text)
    assert (number.value, number.precision, text[number.start : number.end]) == (value, decimals, printed)
