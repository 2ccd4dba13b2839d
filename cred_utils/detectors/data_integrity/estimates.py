"""Results that are typed in, or bent by a constant, where they should come from a model."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from cred_utils.detectors.data_integrity.analysis import Analysis
from cred_utils.detectors.data_integrity.changes import Change
from cred_utils.detectors.data_integrity.disclosure import CITED, Manuscript
from cred_utils.detectors.data_integrity.statistics import (
    BOUND,
    ERROR,
    ESTIMATE,
    P_VALUE,
    SIZE,
    SUMMARY,
    TEST,
    WRAPPERS,
    is_assumed,
    statistic,
    statistic_in,
)
from cred_utils.detectors.data_integrity.suspects import Suspect
from cred_utils.detectors.data_integrity.syntax import (
    choice,
    comments_near,
    has_purpose,
    is_unit,
    labels,
    number,
    words,
)
from cred_utils.detectors.result import graded
from cred_utils.package.code import Node

_PASSES_FIRST = {"rep", "setNames", "matrix", "format", "formatC", "fmt", "comma", "prettyNum", *WRAPPERS} - {"sqrt"}
_NUMERIC_TEXT = re.compile(r"[\s(\[$]*(-?)\$?(\d*\.\d+)[\s)\]$*^{}\\%]*")
# Quantiles of the normal distribution, and the sums of two that give a detectable effect or an interval's width.
_CRITICAL = (0.84, 1.28, 1.645, 1.96, 2.0, 2.326, 2.487, 2.576, 2.8, 3.24, 3.6, 3.92)
_POWER = re.compile(r"(?i)mde|power|detectable")
_SIDE_CALCULATION = re.compile(r"(?i)mde|power|detectable|welfare|back.of.the|cost|simulat")
_CONVERTED = {"pct", "percent", "pp", "usd", "dollars", "annual", "implied", "total", "per", "scaled", "sd", "iqr"}


def typed_results(code: Analysis, paper: Manuscript) -> Iterator[Suspect]:
    """Variables, columns and fields whose name, or whose neighbours, show that they hold results."""
    company = defaultdict(set)
    computed = set()
    for change in code.changes:
        company[change.step].add(statistic(change.name))
        if statistic_in(change.value) in {ESTIMATE, ERROR, P_VALUE} and change.value.kind != "name":
            computed.add(change.step)
    zeros = (each for each in code.changes if statistic(each.name) == ESTIMATE and number(each.value) == 0)
    references = {each.step for each in zeros if not each.guards}  # the omitted period of an event study
    for change in code.changes:
        leaves = list(_leaves(change.value, code))
        kind = statistic(change.name) or _kind_by_company(change, company[change.step], leaves)
        if not kind or kind == SUMMARY or change.step in references:
            continue
        if typed := [leaf for leaf in leaves if _is_typed(leaf, kind, change)]:
            is_table = ESTIMATE in company[change.step] and bool(company[change.step] & {ERROR, P_VALUE, BOUND})
            yield from _typed(change, kind, typed, code, paper, is_table=is_table, is_mixed=change.step in computed)
        elif bent := next((leaf for leaf in leaves if _is_bent(leaf, kind, change, code)), None):
            yield from _bent(bent, kind, change.step, code, is_plain=not change.is_variable or _is_bare(change.name))


def formatted_results(code: Analysis, paper: Manuscript) -> Iterator[Suspect]:
    """Numbers that are typed, and results that are scaled, at the moment that they are printed."""
    for call in code.program.calls("sprintf", "format", "formatC", "round") if code.fits else ():
        given = call.positional[1:] if call.name == "sprintf" else call.positional[:1]
        template = str(call.children[0].value or "") if call.children else ""
        leaves = [leaf for each in given for leaf in _leaves(each, code)]
        typed = [leaf for leaf in leaves if _digits(number(leaf)) > 1 and call.start < leaf.start < call.end]
        typed = [leaf for leaf in typed if not _is_critical(_value(leaf))]
        if typed and not code.is_dead(call) and not CITED.search(f"{template} {comments_near(call)}"):
            reason = f"The number {typed[0].text} is typed in and then formatted like a computed result"
            yield Suspect(typed[0], "DAT-FAB", reason, 75, paper.line_with(map(_value, typed)))
        for leaf in leaves if not _POWER.search(f"{call.text} {call.source.path}") else ():
            operands, constants = _arithmetic(leaf, code)
            kind = statistic_in(operands[0]) if len(operands) == 1 and constants else None
            is_row = kind == ESTIMATE and "&" in template and leaf.name != "/"
            is_odd = kind in {ERROR, P_VALUE} and constants[0] < 1.6 and not _is_critical(constants[0])
            if kind and (is_row or is_odd):
                yield from _bent(leaf, kind, call, code, is_plain=is_row)


def _typed(
    change: Change, kind: str, typed: list[Node], code: Analysis, paper: Manuscript, *, is_table: bool, is_mixed: bool
) -> Iterator[Suspect]:
    """A finding needs the number to replace a model's own, or to stand in a table of results.

    That table must be one that the paper shows, unless it `is_mixed`: the number's neighbours come from a model.
    """
    overwrites = change.node.kind == "assign" and not change.is_variable and bool(code.fits)
    if code.is_dead(change.node) or not overwrites and _is_cited(change, code):
        return
    if change.is_variable and _is_parameter(change, code):
        return
    exhibit, printed = code.exhibits.last_after(change.step), paper.line_with(map(_value, typed))
    if not printed and paper.omits(code.exhibits.figures_after(change.step)):
        return
    if not (exhibit or overwrites and change.step is change.node):
        return
    shown = ", ".join(leaf.text for leaf in typed[:3]) + (", ..." if len(typed) > 3 else "")
    reason = f"The {kind} `{change.name}` is set to the typed {shown} and not computed from the data"
    inside = any(change.node.start <= leaf.start <= change.node.end for leaf in typed)
    node = change.node if inside and len(change.node.text) < 800 else typed[0]
    is_reported = printed or paper.shows(code.exhibits.files_after(change.step))
    is_result = (overwrites and change.step is change.node) or (is_table and (is_reported or is_mixed))
    is_precise = any(_digits(_value(leaf)) > 1 or abs(_value(leaf)) > 10 for leaf in typed)
    is_shown = code.fits and is_result and is_precise and not has_purpose(change.node, of_result=True)
    confidence = graded(90 if overwrites else 88 if printed else 85, is_shown=is_shown)
    yield Suspect(node, "DAT-FAB", reason, confidence, printed or exhibit)


def _is_parameter(change: Change, code: Analysis) -> bool:
    """A setting, or a result that is copied into a script of side calculations, such as one on power or cost."""
    source = change.node.source
    is_apart = code.fits and not any(fit.call.source is source for fit in code.fits) and "tab" not in source.path
    return bool(change.name.isupper() or is_apart or _SIDE_CALCULATION.search(comments_near(change.node, lines=10)))


def _is_cited(change: Change, code: Analysis) -> bool:
    """Whether the numbers are said to be another study's, or assumed.

    A package that fits no model lives on published estimates, so there a script that computes nothing counts as cited.
    """
    texts = [each.value for each in islice(change.step.walk(), 300) if isinstance(each.value, str)]
    names = list(labels(change.node))
    if CITED.search(" ".join([comments_near(change.node), *names, *texts])) or any(map(is_assumed, names[1:])):
        return True
    return not code.fits and not code.computes(change.node.source)


def _is_bare(name: str) -> bool:
    """Whether a name says what kind of result it holds and at most one thing more."""
    return len(words(name)) <= 2


def _bent(leaf: Node, kind: str, step: Node, code: Analysis, *, is_plain: bool) -> Iterator[Suspect]:
    text = " ".join(leaf.text.split())[:120]
    reason = f"The {kind} is `{text}`: a result altered by hand, not what a model estimated"
    if not code.is_dead(leaf) and not _POWER.search(" ".join(labels(leaf))):
        exhibit = code.exhibits.last_after(step)
        is_shown = is_plain and exhibit and not has_purpose(leaf, of_result=True)
        yield Suspect(leaf, "DAT-FAB", reason, graded(88, is_shown=is_shown), exhibit)


def _kind_by_company(change: Change, company: set[str | None], leaves: list[Node]) -> str | None:
    """`effect` and `N` are results in a table that has others, and so is a vector that holds some."""
    if is_assumed(change.name) and change.name.lower() not in {"n", "n_eff", "eff_n"}:
        return None
    is_vector = change.value.is_call("c") and len(leaves) > 1
    kinds = {statistic_in(leaf) for leaf in leaves if not leaf.key and leaf.kind != "literal"} if is_vector else set()
    if len(kinds) == 1 and None not in kinds and any(_digits(_value(leaf)) > 1 for leaf in leaves):
        return kinds.pop()
    if not company & {ERROR, P_VALUE, BOUND} or change.step is change.node:
        return None
    if change.name.lower() in {"n", "obs", "n_eff", "eff_n"}:
        return SIZE
    return ESTIMATE if {"effect", "diff", "difference"} & set(words(change.name)) else None


def _leaves(node: Node, code: Analysis, depth: int = 8) -> Iterator[Node]:
    """The values that an expression passes on unchanged, but for rounding and formatting."""
    below: list[Node] | None = None
    if options := choice(node):
        below = options[1]
    elif node.kind == "list" or node.is_call("c", "coalesce", "fcoalesce", "array", "switch"):
        below = node.children[node.name == "switch" or node.has_receiver :]
    elif node.is_call("sprintf", "paste", "paste0"):
        below = node.positional[node.name == "sprintf" :]
    elif node.kind == "index" and not statistic_in(node) or node.kind == "call" and node.name in _PASSES_FIRST:
        below = node.children[:1]
    elif node.kind == "name" and not statistic(node.name) and depth > 5:
        values = code.variable(node)[:1]
        below = [each for each in values if each.parent and each.parent.kind == "assign"] or None
    if below is None or not depth:
        yield node
    else:
        for each in below:
            yield from _leaves(each, code, depth - 1)


def _value(leaf: Node) -> float:
    match = _NUMERIC_TEXT.fullmatch(leaf.value) if isinstance(leaf.value, str) else None
    return float(match[1] + match[2]) if match else number(leaf) or 0.0


def _digits(value: float | None) -> int:
    """The significant digits of a number that is not whole, else 0."""
    return len(f"{abs(value):f}".replace(".", "").strip("0")) if value and value % 1 > 0 else 0


def _is_typed(leaf: Node, kind: str, change: Change) -> bool:
    value = _value(leaf)
    if leaf.kind != "literal" or value == float("inf"):
        return False
    if not value:
        return number(leaf) == 0 and kind == ESTIMATE and _zeroes_a_range(leaf, change)
    if kind == SIZE:
        return value > 20
    if len(change.name) == 1 or change.is_variable and change.name in {"beta", "tau"}:
        return _digits(value) > 1 and not change.is_variable
    return _digits(value) > 0 or abs(value) > 10 and not 1900 < value < 2100 and value != 100 and kind != P_VALUE


def _zeroes_a_range(zero: Node, change: Change) -> bool:
    """Zero is the estimate of one reference period, never of all periods before treatment."""
    options = choice(zero.parent) if zero.parent and zero.parent.kind == "call" else None
    tests = [*change.guards, *(options[0] if options else [])]
    return any(test.name in {"<", "<="} and number(test.children[-1]) is not None for test in tests)


def _arithmetic(node: Node, code: Analysis, depth: int = 8) -> tuple[list[Node], list[float]]:
    """The computed operands of sums, products and bounds, and the sizes of the typed ones that are not units."""
    value = code.program.constant(node) if node.kind in {"literal", "name"} else None
    if isinstance(value, float):
        return [], [] if is_unit(value, node) or abs(value) < 1e-6 else [abs(value)]
    if node.kind in {"binary", "unary"} and node.name in {"*", "/", "+", "-"} or node.is_call("c", "pmin", "pmax"):
        below = node.children
    elif node.is_call("min", "max") and len(node.positional) == 2:
        below = node.positional
    elif node.kind == "index" and node.children[0].is_call("c") or node.is_call("abs", "rep"):
        below = node.children[:1]
    else:
        below = (choice(node) or ([], []))[1]
    if not below or not depth:
        return [node] * (node.kind != "binary" or node.name == "^"), []
    found = [_arithmetic(each, code, depth - 1) for each in below]
    return [each for operands, _ in found for each in operands], [x for _, constants in found for x in constants]


def _is_critical(constant: float) -> bool:
    return any(abs(constant - known) < 0.012 for known in _CRITICAL) or 1.96 < constant < 2.3


def _is_bent(leaf: Node, kind: str, change: Change, code: Analysis) -> bool:
    if kind == ESTIMATE and leaf.kind == "unary" and leaf.name == "-" and leaf.children[0].is_call("abs"):
        return statistic_in(leaf.children[0]) == ESTIMATE  # its sign is forced
    operands, constants = _arithmetic(leaf, code)
    if not operands or not constants or _CONVERTED & set(words(change.name)):
        return False
    kinds = {statistic_in(each) for each in operands}
    if kind == BOUND:
        return ERROR in kinds and not any(map(_is_critical, constants)) or kinds == {BOUND} and leaf.kind != "call"
    if kind in {P_VALUE, TEST} and all(each % 1 == 0 or each <= 0.001 for each in constants):
        return False  # two tails, a correction for several tests, or a floor
    if _rescales_both(leaf, constants, code):
        return False
    if not change.is_variable and all(change.name in code.reads(each) for each in operands):
        return True
    is_one_result = len({each.text for each in operands}) == 1  # a weighted average of several is an estimator
    is_nudge = max(constants) < 5 and bool(code.fits)
    return is_one_result and is_nudge and (kinds == {kind} or kind == ERROR and kinds == {ESTIMATE})


def _rescales_both(leaf: Node, constants: list[float], code: Analysis) -> bool:
    """Whether an estimate and its standard error are multiplied alike, which states one result on another scale."""
    block = leaf.statement.parent or leaf
    index = bisect_left(block.children, leaf.statement.start, key=lambda each: each.start)
    products = (part for each in block.children[max(0, index - 3) : index + 4] for part in each.walk())
    alike = [_arithmetic(part, code) for part in products if part.kind == "binary" and part.name in {"*", "/"}]
    return {ESTIMATE, ERROR} <= {statistic_in(each) for found, typed in alike if typed == constants for each in found}
