"""Dates of adoption that are typed into the code, against the paper's tables and sentences that list them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from cred_utils.codebook import Finding, Place
from cred_utils.detectors.paper_code.analysis import Analysis
from cred_utils.detectors.paper_code.claims import YEAR, Paper
from cred_utils.detectors.paper_code.compare import Outcomes, Verdict
from cred_utils.detectors.paper_code.states import BY_FIPS, NAMES, STATE, states_in
from cred_utils.package.code import Node
from cred_utils.package.tables import Table

_YEAR = re.compile(YEAR)
_DAY = re.compile(r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z.]* \d|\d[-/]\d|Q[1-4]")


@dataclass(frozen=True)
class Listed:
    """One unit's year in the paper."""

    unit: str
    year: int
    place: Place


Dates = dict[str, tuple[int, Node]]


def adoption_dates(paper: Paper, code: Analysis) -> Outcomes:
    """A list in the paper is tied to the column of years that it agrees with best; its few dissenters are reported.

    Papers list dates of passage, of effect and of first full exposure, so a gap of one year counts only in a table
    of plain years, and only if the code gives its unit that year nowhere, comments included.
    """
    columns = [dates for dates in _code_columns(code) if len(dates) >= 3][:40]
    if not columns:
        return
    lists = [(listed, False) for table in paper.tables for listed in _table_columns(table)]
    lists += [(listed, True) for listed in _sentence_lists(paper, {unit for dates in columns for unit in dates})]
    for listed, is_prose in lists:
        agreement = [
            sum(dates[each.unit][0] == each.year for each in listed if each.unit in dates) for dates in columns
        ]
        dates = columns[agreement.index(agreeing := max(agreement))]
        wrong = [each for each in listed if each.unit in dates and dates[each.unit][0] != each.year]
        is_tied = agreeing >= 3 and len(wrong) <= max(1, agreeing // 8)
        yield from [Verdict.AGREES] * agreeing if is_tied else [Verdict.UNDECIDED]
        for each in wrong if is_tied else ():
            year, node = dates[each.unit]
            is_dated = is_prose or "-" in node.text or _DAY.search(each.place.quote)
            gap = abs(year - each.year)
            if gap > 8 or (gap == 1 and is_dated) or ((gap == 1 or is_prose) and _is_noted(each, code)):
                continue
            line = node.source.place(*node.source.line_span(node.source.line_of(node.start)))
            rationale = f"The paper dates {each.unit} to {each.year}, but the code has {year}."
            yield Finding.at(
                each.place,
                "PCI-TIME",
                rationale,
                confidence=70,
                counterpart=line if len(line.quote) < 500 else node.place,
            )


def _is_noted(listed: Listed, code: Analysis) -> bool:
    lines = re.findall(rf"(?m)^.*{listed.year}.*$", code.text)
    return any(listed.unit in states_in(line[:500]) or listed.unit in line for line in lines)


def _year(node: Node) -> int | None:
    node = node.children[0] if node.is_call("as.Date", "ymd") and node.children else node
    text = f"{node.value:g}" if isinstance(node.value, float) else str(node.value)
    return int(text[:4]) if re.fullmatch(r"(?:1[89]|20)\d\d(?:-\d\d(?:-\d\d)?|\.\d+)?", text) else None


def _unit(value: object, column: str = "") -> str | None:
    if "fip" in column.lower() and re.fullmatch(r"\d+(?:\.0)?", str(value)):
        return BY_FIPS.get(float(str(value)))
    return (
        NAMES.get(value, value)
        if isinstance(value, str) and re.fullmatch(r"[A-Z][^\W\d]+(?:[ -][^\W\d]+){0,3}", value)
        else None
    )


def _code_columns(code: Analysis) -> Iterator[Dates]:
    """From `tribble`, from frames of parallel vectors, from named vectors and dicts, and from `case_when`."""
    for node in code.program.nodes:
        if node.is_call("tribble"):
            heads = [each.text.lstrip("~ ") for each in node.children if each.name == "~"]
            cells = node.children[len(heads) :]
            yield from _frame({head: cells[index :: len(heads)] for index, head in enumerate(heads)})
        elif node.is_call("data.frame", "tibble", "data.table"):
            yield from _frame(
                {
                    each.key: code.origin(each).children
                    for each in node.children
                    if each.key and code.origin(each).is_call("c", "as.Date")
                }
            )
        elif node.is_call("c", "list") or node.kind == "list":
            yield {unit: (year, each) for each in node.children if (unit := _unit(each.key)) and (year := _year(each))}
        elif node.is_call("case_when"):
            branches = [each.children for each in node.children if each.name == "~" and len(each.children) == 2]
            yield {
                unit: (year, value)
                for test, value in branches
                if (year := _year(value))
                for each in test.walk()
                if (unit := _unit(each.value, test.text))
            }


def _frame(vectors: dict[str, list[Node]]) -> Iterator[Dates]:
    vectors = {name: cells[0].children if len(cells) == 1 else cells for name, cells in vectors.items()}
    keys = [[_unit(cell.value, name) for cell in cells] for name, cells in vectors.items()]
    units = max(
        keys, key=lambda each: (sum(unit in NAMES for unit in each), len(set(each)), len(str(each))), default=[]
    )
    for cells in vectors.values():
        if len(cells) == len(units) and len(set(units)) > len(units) / 2:
            yield {
                unit: (year, cell) for unit, cell in zip(units, cells, strict=True) if unit and (year := _year(cell))
            }


def _table_columns(table: Table) -> Iterator[list[Listed]]:
    """A row gives a unit and its years, perhaps several side by side, or a year and its units."""
    found: dict[int, list[Listed]] = defaultdict(list)
    for row in table.rows:
        units, offset = [], 0
        named = [cell for cell in row.cells if STATE.search(cell.text)]
        for cell in row.cells if len(row.place.quote) < 950 else ():
            years = _YEAR.findall(cell.text)
            if not years and ((cell in named and len(cell.text) < 25) or (cell.column == 0 and _unit(cell.text))):
                units, offset = states_in(cell.text) or [cell.text], cell.column
            elif len(years) == 1 and units:
                found[cell.column - offset] += [Listed(unit, int(years[0]), row.place) for unit in units]
            elif len(years) == 1 and len(named) == 1 and not _YEAR.search(named[0].text):
                found[-1 - cell.column] += [Listed(unit, int(years[0]), row.place) for unit in states_in(named[0].text)]
    return (listed for listed in found.values() if len(listed) >= 3)


def _sentence_lists(paper: Paper, units: set[str]) -> Iterator[list[Listed]]:
    """ "Ohio (2011)", "Ohio and Utah in March 2011" and "2011 (Ohio, Utah)"."""
    name = "|".join([STATE.pattern, *(rf"\b{re.escape(unit)}\b" for unit in sorted(units - NAMES.keys())[:300])])
    names = rf"(?:{name})(?:(?:, and |, | and )(?:{name}))*"
    forward = (
        rf"(?P<units>{names})(?:'s)?(?: \(| in |: | is )?(?:(?:[a-z]+|[A-Z][a-z]+(?: \d\d?,)?) ){{0,3}}?"
        rf"(?P<year>{YEAR})(?![–-])"
    )
    backward = rf"(?<![–-])(?P<year>{YEAR})(?: (?:cohort|adopters))?(?: \(|: )(?P<units>{names})(?=[);.]|\Z)"
    patterns = [re.compile(backward), re.compile(forward.replace(r")?(?:(?:[a-z]", r"| (?=\w+ed ))(?:(?:[a-z]"))]
    for claim in paper.claims:
        if claim.is_own and " | " not in claim.text and _YEAR.search(claim.text):
            matches = next(filter(None, (list(pattern.finditer(claim.text)) for pattern in patterns)), [])
            listed = [
                Listed(NAMES.get(unit, unit), int(match["year"]), claim.place(match.start()))
                for match in matches
                for unit in re.findall(name, match["units"])
            ]
            if len(listed) > 3:
                yield listed
