"""When treatment starts: the post period and the coding of cohorts."""

import re
from collections.abc import Hashable, Iterator

from cred_utils.detectors.paper_code.amounts import is_year
from cred_utils.detectors.paper_code.analysis import Analysis, is_exhibit
from cred_utils.detectors.paper_code.claims import YEAR, Paper
from cred_utils.detectors.paper_code.compare import Outcomes, Stated, Used, Verdict, conflict, reconcile, show
from cred_utils.detectors.paper_code.words import shared, words
from cred_utils.package.code import Node
from cred_utils.package.code.frames import Column

_MONTHS = ("January February March April May June July August September October November December").split()  # noqa: SIM905
_MONTH = rf"(?:(?:{'|'.join(_MONTHS)}) (?:\d+, )?)?"
_STARTS = (
    r"\b(?:Post(?:_\w+)?\b(?!-)|(?:post-\w+|treatment) (?:indicator|dummy))[^.;]{0,110}?"
    r"(?:≥|>=|\bfrom|on or after|beginning in|starting in|(?P<after>\bafter|>)|(?:1|one) (?:for|in)(?: years)?"
    rf"|in years) {_MONTH}(?P<year>{YEAR})",
    r"\b(?:post-?(?:treatment|reform|policy|period)?(?: period| years| window)"
    r"|treatment (?:begins|starts|turns on)|first (?:full )?(?:post-)?(?:treatment|treated) year)"
    rf"(?: is| begins| starts| as| runs)?(?: in| from)? \(?(?P<year>{YEAR})",
    rf"(?P<year>{YEAR}) (?:as|is) the first (?:full )?(?:post-)?(?:treatment|treated) year",
    rf"\bpost\b(?![^.;]*restrict)[^.;]{{0,200}}?\b{_MONTH}(?P<year>{YEAR})(?: (?:or|and) (?:later|after)| onwards?)",
)
_COHORT = re.compile(
    r"(?i)first_treat|cohort|^g$|gvar|(?:treat|adopt|reform|policy|law|effective)\w*_(?:year|yr)|year_(?:treat|adopt)"
)
_SWITCH = re.compile(r"(?i)post(?!_covid)|after|^treat(?!\w*_(?:status|group|cohort))|^did$")
_SWITCH_WORDS = frozenset({"post", "after", "treat", "treated", "treatment", "period"})
_IN_YEAR = re.compile(r"(?i)month|quarter|qtr|date")  # a shift that depends on these only rounds a date to a year
_DATING = (
    r"(?:treatment|cohorts?|G_\w+)\b[^.;]{0,60}\b(?:year|date) (?:of|in which|when|a |the )"
    r"|\b(?:adoption|treatment) (?:year|cohort)"
)
_LAGGED = (
    r"\blag(?:ged|s)?\b|(?:following|next|subsequent) (?:calendar |survey )?year"
    r"|first full|full (?:calendar )?year|mid-year"
    r"|years? (?:after|following|later|earlier) (?:the )?(?:adoption|enact|passage|law)\w*[^.]{0,60}(?:cod|defin)"
    r"|(?:cod|defin|treated)[^.]{0,80}years? (?:after|following|later|earlier)"
)


def post_period(paper: Paper, code: Analysis) -> Outcomes:
    """The first year of a post indicator. "After 2014" may or may not include 2014, so it agrees with both."""
    is_staggered = any(fit.estimator in {"callaway-santanna", "sun-abraham"} for fit in code.fits)
    stated = []
    for claim, match in (found for pattern in _STARTS for found in paper.find(pattern, hint="post|treat")):
        year = float(match["year"])
        if "post" in claim.lower or not is_staggered:
            stated.append(
                Stated((year, year + 1) if match.groupdict().get("after") else (year,), claim, match.start("year"))
            )
    used = list(_switches(code))
    ends = {end for bound in code.bounds if not bound.is_filter for end in bound.ends}
    yield from reconcile(
        stated,
        used,
        code,
        topic="the start of the post period",
        kind="PCI-TIME",
        agree=_among,
        label=_first,
        has_trace=lambda years: any(_among(years, end) for end in ends),
    )


def _switches(code: Analysis) -> Iterator[Used]:
    """`post = year >= 2014`. One alternative of several, as in `year > 2014 | quarter > 2`, gives no year."""
    for bound in code.bounds:
        if bound.is_filter or not bound.numbers or not is_year(bound.numbers[0]) or not _SWITCH.search(bound.target):
            continue
        is_time = re.search(r"(?i)year|date|yr", bound.subject.text) and not _COHORT.search(bound.subject.text)
        if bound.operator == "==":
            yield Used(bound.numbers[0], bound.node, is_main=False)
        elif bound.operator[0] == ">" and is_time and not any(each.name == "|" for each in bound.node.ancestors()):
            is_plain = len(bound.numbers) == 1 and words(bound.target) <= _SWITCH_WORDS
            yield Used(
                bound.ends[0], bound.typed, is_plain and not code.is_side(bound.node) and not is_exhibit(bound.node)
            )


def start_months(paper: Paper, code: Analysis) -> Outcomes:
    """A window that opens in a named month, against the dates from which the code counts in that year."""
    month = rf"({'|'.join(_MONTHS)}) (?:\d\d?, )?({YEAR})"
    pattern = (
        rf"{month},? (?:onwards?|or later|and later|and after)"
        rf"|(?:post|indicator|restrict|sample)[^.;]{{0,60}}(?:from|after|beginning in|starting in) {month}"
    )
    dated = [
        (bound, date)
        for bound in code.bounds
        if bound.operator in {">", ">="} and (date := re.search(r"(\d{4})-(\d\d)-(\d\d)", bound.typed.text))
    ]
    for claim, match in paper.find(pattern, hint="onward|later|after|from|beginning|starting") if dated else ():
        name, year = (each for each in match.groups() if each)
        number = _MONTHS.index(name.capitalize()) + 1
        same_year = [(bound, int(date[2]), int(date[3])) for bound, date in dated if date[1] == year]
        if any(number in {start, start + (day > 27), start - ("after" in match[0])} for _, start, day in same_year):
            yield Verdict.AGREES
        elif tied := [
            each
            for each in same_year
            if shared(code.about(each[0].node) | code.about(each[0].typed), words(claim.text))
        ]:
            bound, start, day = tied[0]
            rationale = (
                f"The paper starts this period in {name} {year}, "
                f"but the code's cut-off is {day} {_MONTHS[(start - 1) % 12]}."
            )
            yield conflict(claim, match.start(), code, bound.typed, "PCI-TIME", rationale, 70)
        else:
            yield Verdict.UNDECIDED


def _among(years: Hashable, year: Hashable) -> bool:
    return year in (years if isinstance(years, tuple) else (years,))


def _first(years: Hashable) -> str:
    return show(years[0] if isinstance(years, tuple) else years)


def cohort_shifts(paper: Paper, code: Analysis) -> Outcomes:
    """Cohorts that the code moves away from the year of adoption and the paper does not."""
    names = _cohort_names(code)
    named = (each for each in code.columns if each.name in names or _COHORT.search(each.name))
    cohorts = [each for each in named if not code.is_side(each.node) and not re.search(r"label|group", each.name)]
    dating = [
        found for found in paper.find(_DATING, hint="year|cohort|date") if not found[0].is_side and found[0].section
    ]
    if dating and not paper.mentions(_LAGGED):
        for node, shift in _shifts(cohorts, code):
            rationale = f"The code adds {shift:+g} to the start of treatment, and the paper describes no such shift."
            yield conflict(dating[0][0], dating[0][1].start(), code, node, "PCI-TIME", rationale, 70)


def always_treated(paper: Paper, code: Analysis) -> Outcomes:
    """`att_gt` reads a cohort of 0 as never treated, so early adopters that are recoded to 0 become controls."""
    names = _cohort_names(code)
    early = [
        bound for bound in code.bounds if bound.operator[0] == "<" and bound.target in names and _gives_zero(bound.node)
    ]
    excluded = r"always[ -]treated\b[^.;]{0,60}\b(?:excluded|dropped)|(?:exclude|drop)\w* [^.;]{0,40}always[ -]treated"
    for claim, match in paper.find(excluded, hint="always"):
        rationale = (
            "The paper excludes units treated before the sample, but the code codes them as never treated, "
            "so they serve as controls."
        )
        yield (
            conflict(claim, match.start(), code, early[0].node, "PCI-SAMPLE", rationale, 80)
            if early
            else Verdict.UNDECIDED
        )


def _cohort_names(code: Analysis) -> set[str]:
    return {name for fit in code.main_fits if fit.estimator == "callaway-santanna" for name in fit.regressors[:1]}


def _shifts(cohorts: list[Column], code: Analysis) -> Iterator[tuple[Node, float]]:
    """`adopted + 1` as a cohort, and `year > adopted` or `year >= adopted + 1` as the treatment."""
    switches = [
        each
        for each in code.columns
        if re.fullmatch(r"(?i)treat(?:ed|ment)?|post|did|treat(?:ed)?_post|post_treat\w*", each.name)
        and not code.is_side(each.node)
    ]
    for column in (*cohorts, *switches):
        for node in column.value.walk():
            if node.kind != "binary" or node.parent is None or _IN_YEAR.search(column.value.text):
                continue
            left, right = node.children
            is_dated = any(
                _COHORT.search(each.column or "") or "adopt" in each.name
                for each in (right if node.name == ">" else left).walk()
            )
            if (
                node.name in {"+", "-"}
                and isinstance(right.value, float)
                and 0 < right.value <= 5
                and is_dated
                and left.kind != "binary"
            ):
                yield node, right.value * (1 if node.name == "+" else -1)
            elif node.name == ">" and column in switches and is_dated and (left.column or "").lower() == "year":
                yield node, 1.0


def _gives_zero(test: Node) -> bool:
    while test.parent and test.parent.name == "|":
        test = test.parent
    above = test.parent
    return (
        above is not None
        and (above.is_call("ifelse", "if_else", "fifelse") or above.name == "~")
        and above.children[0] is test
        and above.children[1].value == 0
    )
