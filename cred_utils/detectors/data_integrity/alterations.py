"""Outcomes that are changed by treatment status, or by an undisclosed cap."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from cred_utils.detectors.data_integrity.analysis import Analysis, Model
from cred_utils.detectors.data_integrity.changes import BUILDERS, Change
from cred_utils.detectors.data_integrity.disclosure import CITED, Manuscript, gives_number, names_column
from cred_utils.detectors.data_integrity.draws import is_draw
from cred_utils.detectors.data_integrity.selection import outcome_tests
from cred_utils.detectors.data_integrity.suspects import Suspect
from cred_utils.detectors.data_integrity.syntax import (
    COMPARISONS,
    choice,
    comments_near,
    has_purpose,
    is_missing,
    is_unit,
    number,
)
from cred_utils.detectors.result import graded
from cred_utils.package.code import Node

_CAPS = {"pmin", "pmax", "clip", "minimum", "maximum", "winsorize", "Winsorize", "winsor", "squish"}
_FILLS = {"coalesce", "fcoalesce", "replace_na", "fillna", "nafill"}
_SUMMARIES = {"summarise", "summarize", "reframe"}
_ADMITS_CAP = re.compile(
    r"(?i)winsori|(?:top|bottom)-?\s?cod"
    r"|\b(?:(?:we|I) cap|capp(?:ed|ing)|censor(?:ed|ing)?|truncat(?:e|ed|ing)|floored)\b"
    r"[^.]{0,60}\b(?:at|to) (?:the )?\W?\d"
)
_ADMITS_EDIT = re.compile(r"(?i)imput|interpolat|\bfill|\bcorrect|\breplac|\brecod|adjust|weight|index|\bset\b|=")


@dataclass(frozen=True)
class _Edit:
    """A change, taken apart."""

    change: Change
    code: Analysis

    @cached_property
    def parts(self) -> list[Node]:
        """All but those that only pick elements, as in the baseline `y[post == 0]`."""
        parts = self.code.parts(self.change.value)
        picks = {each for part in parts if part.kind == "index" for i in part.arguments for each in self.code.parts(i)}
        return [part for part in parts if part not in picks]

    @cached_property
    def conditions(self) -> list[Node]:
        chosen = [test for part in self.parts if (found := choice(part)) for test in found[0]]
        return [*self.change.guards, *chosen]

    @cached_property
    def branches(self) -> list[Node]:
        return [each for part in self.parts if (found := choice(part)) for each in found[1]] or [self.change.value]

    @cached_property
    def terms(self) -> list[Node]:
        """What is added or taken away."""
        sums = (part for part in self.parts if part.kind == "binary" and part.name in {"+", "-", "^"})
        added = [self.change.value] if self.change.node.name in {"+=", "-="} else []
        return added + [term for part in sums for term in part.children]

    @cached_property
    def constants(self) -> list[float]:
        """The typed numbers that enter the value, other than changes of unit."""
        parts = self.code.parts(self.change.value)
        tests = [part for part in parts if part.name in COMPARISONS or part.kind == "index"]
        limits = {each for test in tests for side in test.children[1:] for each in self.code.parts(side)}
        typed = (part for part in parts if part not in limits and not _is_setting(part))
        return [value for part in typed if (value := number(part)) and not is_unit(value, part)]

    @cached_property
    def keeps_own(self) -> bool:
        """Whether the column's old value survives, in some rows or in part."""
        change = self.change
        is_update = bool(change.guards) or change.node.name in {"+=", "-=", "*="}
        bare = {branch.column for branch in self.branches if branch.column}
        is_partial = any(bare & self.reads(branch) for branch in self.branches if not branch.column)
        return is_update or is_partial or change.name in self.reads(change.value)

    @cached_property
    def text(self) -> str:
        """The change itself and the variables that it names. What lies further back too often misleads."""
        nodes = [self.change.node, *self.change.guards]
        values = [value for node in nodes for part in node.walk() for value in self.code.variable(part)[:1]]
        return " ".join(each.text for each in (*nodes, *values))

    @cached_property
    def is_nudge(self) -> bool:
        """Whether it moves a measured value, as opposed to coding a new variable."""
        values = [each.value for each in self.code.definitions.get(self.change.name, [])[:30]]
        is_coded = len(values) > 1 and all(number(value) is not None or is_missing(value) for value in values)
        return not is_coded and (self.keeps_own or bool(self.constants))

    def reads(self, *nodes: Node) -> set[str]:
        allowed = set(self.parts).union(*map(self.code.parts, self.change.guards))
        parts = (part for node in nodes for part in self.code.parts(node) if part in allowed)
        return {name for part in parts for name in self.code.column(part)}


def altered_outcomes(code: Analysis, paper: Manuscript) -> Iterator[Suspect]:
    """Changes to an outcome or to what it is made of, in a frame that reaches its model."""
    for change in code.changes:
        if change.step.name in _SUMMARIES and change.name not in code.outcomes:
            continue
        if code.is_treatment(change.name) and not (change.name in code.outcomes and _Edit(change, code).constants):
            continue
        models = code.models_of(change.step, [change.name])
        models = [each for each in models if not each.fit.data] if change.is_variable else models
        if models and not (code.is_repeated(change.node) or code.is_dead(change.node)):
            yield from _judge(_Edit(change, code), models[0], paper)
    for model in code.models:
        if (node := _inline_outcome(model)) and not node.column and not code.is_repeated(node):
            yield from _judge(_Edit(Change(node.text[:60], node, node, model.fit.call), code), model, paper)


def _inline_outcome(model: Model) -> Node | None:
    """The `y + 0.1 * d` of `rdrobust(y + 0.1 * d, x)` or `I(y + 0.1 * d) ~ x`."""
    formula = model.fit.nodes.get("formula")
    while formula and formula.kind == "binary" and formula.name == "~":
        if (formula := formula.children[0]).name != "~":
            return formula
    return model.fit.nodes.get("y")


def _judge(edit: _Edit, model: Model, paper: Manuscript) -> Iterator[Suspect]:
    change, code = edit.change, edit.code
    if treatment := edit.is_nudge and _treatment(edit, model):
        is_arbitrary = edit.constants or any(outcome_tests(test, model, code) for test in edit.conditions)
        is_shown = is_arbitrary and not change.is_variable and not has_purpose(change.node, model.fit.call)
        what, confidence = f"is altered according to the treatment `{treatment}`", graded(92, is_shown=is_shown)
    elif _is_capped(edit, model):
        if paper.saying(_ADMITS_CAP):
            return
        what, confidence = "has its extreme values replaced", 60
    else:
        return
    if _is_drawn(change, model, code) or not treatment and _is_explained(edit, paper):
        return
    reason = f"`{change.name}` {what} before the model takes its outcome from it, and the manuscript does not say so"
    yield Suspect(change.node, "DAT-OUTCOME", reason, confidence, model.fit.call)


def _is_setting(literal: Node) -> bool:
    """Whether a number is an option of a function, such as the digits of `round` or the order of `lag`."""
    call = literal.parent
    if call is None or call.kind != "call" or call.children[0] is literal:
        return False
    return not (choice(call) or call.name in _CAPS | _FILLS | BUILDERS | {"mutate", "tribble"})


def _treatment(edit: _Edit, model: Model) -> str | None:
    """A treatment that sets the size of a term, or says which rows change."""
    code = edit.code
    nodes = [term for term in edit.terms if term.column or any(map(number, code.parts(term)))]
    nodes += [edit.change.value] if edit.change.value.name == "*" and edit.constants else []
    by_outcome = any(outcome_tests(test, model, code) for test in edit.conditions)
    is_baseline = any(map(is_missing, edit.branches)) and not by_outcome and not edit.constants
    if (edit.keeps_own or edit.constants or by_outcome) and not is_baseline:
        nodes += edit.conditions
    names = sorted(name for name in edit.reads(*nodes) - code.outcomes if name in edit.text)
    return next((name for name in names if code.is_treatment(name)), None)


def _is_capped(edit: _Edit, model: Model) -> bool:
    code = edit.code

    def is_ranked(node: Node) -> bool:
        return any(each.is_call("quantile", "percentile", "median", "sd") for each in code.parts(node))

    for part in edit.parts:
        if part.is_call(*_CAPS) and code.reads(part) & model.measures and (is_ranked(part) or "insor" in part.name):
            return True
    return (
        any(is_ranked(test) for each in edit.conditions for test in outcome_tests(each, model, code)) and edit.keeps_own
    )


def _is_explained(edit: _Edit, paper: Manuscript) -> bool:
    if CITED.search(comments_near(edit.change.node, lines=4)):
        return True
    texts = paper.saying(_ADMITS_EDIT)
    return any(gives_number(text, edit.constants, exactly=True) and _is_about(text, edit) for text in texts)


def _is_about(text: str, edit: _Edit) -> bool:
    return names_column(text, [edit.change.name]) and bool(
        re.search(r"(?i)\bwe\b|\bI\b|\b(?:is|are) \w+(?:ed|et)\b", text)
    )


def _is_drawn(change: Change, model: Model, code: Analysis) -> bool:
    """An outcome that the same script simulates has that finding, and needs none on how."""
    changes = [each for name in model.outcomes for each in code.definitions.get(name, [])[:30]]
    changes = [each for each in changes if each.node.source is change.node.source]
    drawn = (each for each in changes if code.feeds(each.step, model) and any(map(is_draw, code.parts(each.value))))
    return any(not code.is_repeated(each.node) for each in drawn)
