"""The scripts as an analysis: which columns are outcomes and treatments, and which steps reach a model."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import islice
from operator import or_

from cred_utils.detectors.data_integrity.changes import Change, find_changes, find_selections
from cred_utils.detectors.data_integrity.exhibits import Exhibits
from cred_utils.detectors.data_integrity.flow import Flow, set_bits
from cred_utils.detectors.data_integrity.syntax import (
    COMPARISONS,
    ORDERINGS,
    choice,
    first_operand,
    is_dead,
    is_repeated,
    strings,
)
from cred_utils.package.code import HOLE, Fit, Node, Program, model_fits
from cred_utils.package.code.fit import variables
from cred_utils.package.source import Source

MAX_PARTS = 600  # nodes of an expression, with those of the variables that it uses
MAX_RELATIVES = 100  # columns that one column is traced back to
MAX_MODELS = 8

_TREATMENT = re.compile(
    r"(?i)treat|^(?:post|after)(?:_?(?:period|policy|reform|law|\d+))?$|^cohort|exposed|^(?:event|rel)_?(?:time|year)"
)
_TIME = re.compile(
    r"(?i)(?:\w+_)?(?:year|yr|month|quarter|qtr|date|period|wave)s?(?:_?(?:num|id|f|c|raw))?|time|week|t"
)
# Functions whose result is on the scale of their first argument, or rises and falls with it.
_KEEPS_SIZE = re.compile(
    r"log\w*|ln|exp|asinh|arcsinh|sqrt|abs|round|floor|ceiling|as\.(?:numeric|double|integer|vector)|astype|float|I"
    r"|to_numeric|parse_number|suppressWarnings|(?:weighted\.)?mean|median|sum|total|min|max|ave|first|last|lag|lead"
    r"|shift|diff|scale|rank|frank|ntile|percent_rank|cume_dist|quantile|desc|replace_na|fillna|na_if|clip|transform"
    r"|[Ww]insor\w*|unlist|unname|cumsum|f?roll\w+|tapply|order|sort"
)
_POOLS = {"coalesce", "fcoalesce", "pmin", "pmax", "minimum", "maximum", "rowSums", "rowMeans", "cbind", "gsub"}
_FRAME_VERBS = re.compile(
    r"filter|subset|mutate|select|group_by|ungroup|summari[sz]e|arrange|distinct|pull|with|nrow|\w+_join|slice\w*|count"
)


@dataclass(frozen=True, eq=False)
class Model:
    """`outcomes` holds the outcome and the columns that it is computed from, and `inputs` every column that matters.

    `measures` holds the outcome alone, on any of its scales.
    """

    index: int
    fit: Fit
    outcomes: frozenset[str]
    inputs: frozenset[str]
    measures: frozenset[str]


class Analysis:
    """Columns are told apart by name alone. Frames are followed one by one."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.flow = Flow(program)
        self.exhibits = Exhibits(program, self.flow)
        self.mentions: dict[str, list[Node]] = defaultdict(list)
        for node in program.nodes:
            if name := node.value if isinstance(node.value, str) and node.kind == "literal" else node.name:
                self.mentions[name].append(node)
        self.changes = [change for change in find_changes(program) if HOLE not in change.name]
        self.selections = list(find_selections(program))
        self.definitions: dict[str, list[Change]] = defaultdict(list)
        for change in self.changes:
            if not change.is_variable and change.step.name not in {"c", "list"}:
                self.definitions[change.name].append(change)
        self.parts = cache(self._parts)
        self.sources = cache(self._sources)
        self.ingredients = cache(self._ingredients)
        self._made_of, self._depends_on = cache(self._find_made_of), cache(self._find_depends_on)
        self.fits = [fit for fit in model_fits(program) if not self.is_dead(fit.call)]
        self.models = [self._model(index, fit) for index, fit in enumerate(self.fits)]
        self._users: dict[str, int] = defaultdict(int)
        self._explained: dict[str, int] = defaultdict(int)
        for model in self.models:
            for bits, names in ((self._users, model.inputs), (self._explained, model.outcomes)):
                for name in names:
                    bits[name] |= 1 << model.index
        self._feeds = self.flow.upstream(map(_data_of, self.fits))

    def is_dead(self, node: Node) -> bool:
        return is_dead(node, self.program, self.mentions)

    def is_repeated(self, node: Node) -> bool:
        return is_repeated(node, self.program, self.mentions)

    def models_after(self, step: Node, *, using: Iterable[str] | None = None) -> list[Model]:
        """The first models whose data pass through `step`, of those that depend on any of the columns `using`."""
        bits = self._feeds.get(step, 0)
        if bits and using is not None:
            bits &= reduce(or_, (self._users.get(name, 0) for name in using), 0)
        return [self.models[index] for index in islice(set_bits(bits), MAX_MODELS)]

    def models_of(self, step: Node, outcomes: Iterable[str]) -> list[Model]:
        """The first models after `step` that take their outcome from any of these columns."""
        bits = self._feeds.get(step, 0) & reduce(or_, (self._explained.get(name, 0) for name in outcomes), 0)
        return [self.models[index] for index in islice(set_bits(bits), MAX_MODELS)]

    def feeds(self, step: Node, model: Model) -> bool:
        return bool(self._feeds.get(step, 0) >> model.index & 1)

    def computes(self, script: Source) -> bool:
        """Whether a script simulates or summarises, as opposed to only holding numbers."""
        return any(call.source is script for call in self.program.calls("quantile", "sd", "std", "percentile"))

    @cached_property
    def outcomes(self) -> frozenset[str]:
        return frozenset(name for model in self.models for name in model.outcomes)

    @cached_property
    def treatments(self) -> frozenset[str]:
        """The columns in each model's first term or in its instruments."""
        names = {
            name for fit in self.fits for term in (*fit.regressors[:1], *fit.instruments) for name in variables(term)
        }
        effects = {name for fit in self.fits for name in fit.fixed_effects}
        return frozenset(name for name in names - effects if not _TIME.fullmatch(name) and HOLE not in name)

    @cached_property
    def covariates(self) -> frozenset[str]:
        """The columns on the right of any model. One that is also an outcome is in a balance test or first stage."""
        terms = {term for fit in self.fits for term in (*fit.regressors, fit.weights or "")}
        return frozenset(name for term in terms for name in variables(term))

    def is_treatment(self, name: str) -> bool:
        return name in self.treatments or bool(_TREATMENT.search(name)) and name not in self.outcomes

    def is_main_treatment(self, name: str) -> bool:
        """Whether it is named as a treatment, or leads the terms of a fifth of all models."""
        leading = sum(name in variables(term) for fit in self.fits for term in fit.regressors[:1])
        return bool(_TREATMENT.search(name)) or 5 * leading >= len(self.fits)

    def has_read_data(self, model: Model) -> bool:
        """Whether its data come from a file or another script. Those of a simulation study do not."""
        return any(self.feeds(call, model) for call in self.flow.reads)

    def variable(self, node: Node) -> list[Node]:
        """The values of a name that is a variable of the script. A column or a frame has none."""
        above = node.parent
        if node.kind != "name" or above is None or node.source.language == "Stata":
            return []
        if above.children[0] is node:
            has_columns = above.kind == "index" and (len(above.children) > 2 or above.column or above.name == "[[")
            if above.kind == "member" or has_columns or above.kind == "call" and _FRAME_VERBS.fullmatch(above.name):
                return []
        bindings = self.program.definitions(node)
        if node.name in self.definitions:
            bindings = [each for each in bindings if each.source is node.source and not _is_masked(node)]
        passed = [given for each in bindings if each.kind == "parameter" for given in self.program.passed(each)]
        return [each.children[1] for each in bindings if each.kind == "assign"] + passed[:5]

    def column(self, node: Node) -> list[str]:
        """The column that a node reads: one name, several in a loop, or none."""
        if node.kind == "index" and node.name == "[[" or node.is_call("get", "sym"):
            return (
                [name for name in strings(node.children[-1], self.program) if HOLE not in name] if node.children else []
            )
        above = node.parent
        if node.kind == "name" and above and above.children[0] is node and above.kind == "member":
            return []
        return [node.column] if node.column else []

    def reads(self, *nodes: Node) -> set[str]:
        """The columns that expressions read, directly or through variables."""
        return {name for node in nodes for part in self.parts(node) for name in self.column(part)}

    def _parts(self, node: Node) -> tuple[Node, ...]:
        """The nodes of an expression, and of the variables and the package's own functions that it uses."""
        seen, queue = {node: None}, [node]
        for each in queue:
            below = each.children + (self.variable(each) if each.kind == "name" else [])
            below += self.flow.functions(each) if each.kind == "call" else []
            queue += [part for part in below if part not in seen and len(seen) < MAX_PARTS]
            seen |= dict.fromkeys(below)
        return tuple(queue)

    def amounts(self, node: Node, depth: int = 16) -> Iterator[str]:
        """The columns whose size an expression takes on, as opposed to its conditions, groups and denominators."""
        if depth <= 0:
            return
        below: list[Node] = []
        if node.kind == "name" and (values := self.variable(node)):
            below, depth = values[:2], depth - 4
        elif names := self.column(node):
            yield from (name for name in names if name[:1] != "." and not (name == "values" and node.receiver))
            below = node.children if names == ["values"] else []
        elif isinstance(node.value, str):
            yield from [node.value] if any(each.name == "setnames" for each in islice(node.ancestors(), 2)) else []
        elif options := choice(node):
            is_indicator = all(each.kind == "literal" for each in options[1]) and len(options[0]) == 1
            below = options[0] if is_indicator else options[1]
        elif node.kind in {"binary", "unary"} and node.name in {"+", "-", "*"}:
            below = [each for each in node.children if not _is_switch(each)]
        elif node.kind in {"binary", "unary"}:
            below = node.children[: node.name in {"/", "^", "!"} or _is_threshold(node)]
        elif node.is_call("with"):
            below = node.children[1:2]
        elif node.kind == "call" and (node.name in _POOLS or self.flow.functions(node)):
            below = node.positional
        elif node.kind == "index" or node.kind == "call" and _KEEPS_SIZE.fullmatch(node.name):
            below = first_operand(node)
        for each in below:
            yield from self.amounts(each, depth - 1)

    def _ingredients(self, name: str) -> frozenset[str]:
        """A column and those whose size it takes on."""
        return _closure(name, self._made_of)

    def _sources(self, name: str) -> frozenset[str]:
        """A column and all that it depends on."""
        return _closure(name, self._depends_on)

    def _find_made_of(self, name: str) -> set[str]:
        return {other for change in self.definitions.get(name, [])[:30] for other in self.amounts(change.value)}

    def _find_depends_on(self, name: str) -> set[str]:
        return self.reads(
            *(node for each in self.definitions.get(name, [])[:30] for node in (each.value, *each.guards))
        )

    def _scaled_from(self, name: str) -> set[str]:
        """The one column of which this is a logarithm or a multiple, if there is one."""
        made_of = self._made_of(name) - {name}
        return made_of if len(made_of) == 1 else set()

    def _model(self, index: int, fit: Fit) -> Model:
        outcome = [name for name in variables(fit.outcome) if HOLE not in name][: 1 if "/" in fit.outcome else None]
        if not outcome and (formula := next((each for each in fit.call.arguments if each.name == "~"), None)):
            outcome = variables(formula.children[0].text)
        if vector := fit.nodes.get("y") or fit.nodes.get("endog"):
            outcome += self.amounts(vector)
        terms = (fit.outcome, *fit.regressors, *fit.instruments, fit.weights or "")
        used = {name for term in terms for name in variables(term)} | set(outcome)
        used |= self.reads(*(fit.nodes[key] for key in ("y", "x", "covs", "fuzzy", "exog") if key in fit.nodes))
        design = {name for term in (*fit.regressors, *fit.fixed_effects) for name in variables(term)}
        ingredients = {
            each for name in outcome for each in self.ingredients(name) if not _TREATMENT.search(each)
        } - design
        return Model(
            index,
            fit,
            frozenset(name for name in ingredients if not _TIME.fullmatch(name)) | frozenset(outcome),
            frozenset(each for name in used for each in self.sources(name)),
            frozenset(outcome).union(*map(self._scaled_from, outcome)),
        )


def _closure(name: str, step: Callable[[str], set[str]]) -> frozenset[str]:
    seen, queue = {name}, [name]
    for each in queue:
        found = step(each) - seen
        seen |= found
        queue += sorted(found) if len(seen) < MAX_RELATIVES else []
    return frozenset(seen)


def _data_of(fit: Fit) -> list[Node]:
    if fit.call.source.language == "Stata":
        return [fit.call]
    return [fit.call, fit.data] if fit.data and "y" not in fit.nodes else [fit.call, *fit.call.arguments]


def _is_switch(node: Node) -> bool:
    """Whether an operand is a condition that turns a term on or off, as in `0.2 * (year > 2010)`."""
    while node.is_call("as.integer", "as.numeric", "astype", "I") and node.children:
        node = node.children[0]
    options = choice(node)
    return node.name in COMPARISONS or bool(options and all(each.kind == "literal" for each in options[1]))


def _is_threshold(node: Node) -> bool:
    """Whether a comparison makes an indicator of its left side."""
    return node.name in ORDERINGS or node.name in {"==", "%in%"} and node.children[1].kind in {"literal", "call"}


def _is_masked(name: Node) -> bool:
    """Whether a name is looked up among a frame's columns first."""
    return any(
        above.kind == "call" and _FRAME_VERBS.fullmatch(above.name) or above.name in {":=", "~"}
        for above in name.ancestors()
    )
