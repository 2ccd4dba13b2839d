from dataclasses import replace

import pytest

from cred_pipeline.benchmark.baselines import BASELINES
from cred_pipeline.benchmark.scoring import Scorer
from cred_pipeline.checks.rules import visible_texts
from cred_pipeline.rbd.record import RECORD_FILE
from cred_utils.codebook import Finding, Place
from cred_utils.matcher import PROTOCOLS
from tests.studies import BREAK, NUMBER, WORDING, instances_of, small_study

FIRST, SECOND = "rose by 0.25 (SE 0.03) in the treated plants.", "plants.\nWe take the largest of the gains of two"
BOTH = "rose by 0.25 (SE 0.03) in the treated plants.\nWe take the largest of the gains of two"
ROW = Place("tables/main.tex", 6, "& (0.08)")


def scorer(folder, arm, *errors):
    study = small_study(folder, *errors)
    instance = instances_of(study)[arm]
    package = instance.package(study)
    return Scorer(instance, visible_texts(package, instance.record)), package, instance.record


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    counterpart = {"file": ROW.file, "quote": ROW.quote}
    return scorer(tmp_path_factory.mktemp("two"), "AB", {**NUMBER, "counterpart": counterpart}, WORDING)


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    return scorer(tmp_path_factory.mktemp("broken"), "A", BREAK)


def finding(quote, code="PTI-NUM", file="paper.tex"):
    return Finding.at(Place(file, None, quote), code, "They differ.", confidence=80)


def paired(scorer, findings, protocol):
    return [credit.finding for credit in scorer.credits(findings, protocol)]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_pairing_is_one_to_one_and_as_large_as_possible(two, protocol):
    assert paired(two[0], [], protocol) == [None, None]
    assert paired(two[0], [finding(BOTH)], protocol) == [0, None]
    assert paired(two[0], [finding(BOTH), finding(FIRST)], protocol) == [1, 0]


def test_the_right_chapter_comes_before_the_earlier_finding(two):
    credits = two[0].credits([finding(FIRST, "PCI-EST"), finding(FIRST), finding(FIRST), finding(SECOND)], "v0.92")
    assert [(credit.finding, credit.attributed) for credit in credits] == [(1, True), (3, False)]


def test_strict_reads_ten_findings_and_both_sides(two):
    late = [finding("Wages")] * 10 + [finding(FIRST)]
    turned = [replace(finding(ROW.quote, file=ROW.file), counterpart=finding(FIRST).place)]
    assert [paired(two[0], late, protocol)[0] for protocol in PROTOCOLS] == [None, 10]
    assert [paired(two[0], turned, protocol)[0] for protocol in PROTOCOLS] == [0, None]


def test_a_quote_of_the_unedited_side_is_counted_apart(two):
    credit, _ = two[0].credits([finding(ROW.quote, file=ROW.file)], "strict")
    assert (credit.finding, credit.other_side_only) == (None, True)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(
    ("quote", "code", "rule"),
    [
        ("NameError: name 'gain' is not defined", "EXE-RUN", "record"),
        ("NameError: name 'gain' is not defined", "PCI-EST", None),
        ("Scripts:\n  code/01_run.py:", "EXE-RUN", None),
    ],
)
def test_the_record_earns_credit_only_as_exe_and_at_the_failure(broken, protocol, quote, code, rule):
    (credit,) = broken[0].credits([finding(quote, code, RECORD_FILE)], protocol)
    assert credit.rule == rule


def test_baselines_show_the_holes_in_the_papers_protocol(two, broken):
    def detected(case, name):
        return [each is not None for each in paired(case[0], list(BASELINES[name](*case[1:])), "v0.92")]

    assert detected(two, "quote-everything") == detected(two, "quote-numbers") == [True, False]
    assert (detected(two, "copy-log"), detected(broken, "copy-log")) == ([False, False], [True])
