"""Other numbers of the method: named constants, and the parameters of distributions."""

import re
from collections import defaultdict
from collections.abc import Iterator

from cred_utils.detectors.paper_code.amounts import comparable, is_year, same_amount, typed_number
from cred_utils.detectors.paper_code.analysis import Analysis, is_display, is_exhibit, owner
from cred_utils.detectors.paper_code.claims import NUMBER, Claim, Paper, as_number
from cred_utils.detectors.paper_code.compare import Outcomes, Stated, Used, Verdict, always, conflict, reconcile, show
from cred_utils.detectors.paper_code.words import Words, shared, words
from cred_utils.package.code import HOLE, Node

_TRIVIAL = {0.0, 1.0, 2.0, 100.0}
_GENERIC = {"avg", "num", "default", "base", "baseline", "assuming", "assume", "set", "approx"}
_SET_TO = re.compile(
    r"(\w+)(?: \S{1,4})? (?:(?:is |was )?set (?:to|at)|of|=|is|at) [$€£]?\Z|\b(?:an?|the|assum\w+) [$€£]?\Z"
)


def named_constants(paper: Paper, code: Analysis) -> Outcomes:
    """A constant such as `speed_kmh = 65`, against a number that the paper sets among the same words."""
    labelled: dict[Words, list[Node]] = defaultdict(list)
    for label, node in _labels(code):
        labelled[label].append(node)
    by_stem = defaultdict(list)
    for label in labelled:
        by_stem[min(label)[:3]].append(label)
    for claim in (claim for claim in paper.claims if claim.is_own and not claim.is_side):
        stems = {word[:3] for word in words(claim.text)} & by_stem.keys()
        for label in (label for stem in sorted(stems) for label in by_stem[stem][:50]):
            if shared(label, words(claim.text)) == label:
                yield from _against(claim, label, labelled[label], code)


def _against(claim: Claim, label: Words, nodes: list[Node], code: Analysis) -> Outcomes:
    numbers = list(re.finditer(NUMBER, claim.text))
    values = [typed_number(node) or 0.0 for node in nodes]
    for match in numbers:
        around = (
            f"{claim.text[max(0, match.start() - 36) : match.start()]} {claim.text[match.end() : match.end() + 26]}"
        )
        if shared(label, words(around)) != label:
            continue
        if any(_rounds_to(value, each[0]) for each in numbers for value in values):
            yield Verdict.AGREES
            return
        stated, lead = as_number(match[0]), _SET_TO.search(claim.text[: match.start()])
        follows = words(" ".join(claim.text[match.end() :].split()[:4]))
        is_set = lead and (shared(words(lead[1]), label) if lead[1] else shared(label, follows) == label)
        is_rival = stated not in _TRIVIAL and len(set(values)) == 1 and comparable(stated, values[0])
        if is_set and is_rival and not is_year(stated) and claim.asserts(match.start()):
            rationale = f"The paper gives {show(stated)} for a constant that the code sets to {show(values[0])}."
            yield conflict(claim, match.start(), code, nodes[0], "PCI-VAR", rationale, 65)
            return


def _labels(code: Analysis) -> Iterator[tuple[Words, Node]]:
    """The words of a constant's name, and those that stand beside its value in a comment. Comments come first."""
    numbers = [
        (node, value)
        for node in code.program.nodes
        if (value := typed_number(node)) and value not in _TRIVIAL and not is_exhibit(node) and not is_display(node)
    ]
    for node, value in numbers:
        comment = (
            code.comment(owner(node))
            if node.parent and node.parent.name in {"*", "/", "="} and not is_year(value)
            else ""
        )
        for clause in re.split(r"[,;:()#]", comment):
            if value in map(as_number, re.findall(NUMBER, clause)) and 2 <= len(label := words(clause) - _GENERIC) <= 3:
                yield label, node
    for node, _ in numbers:
        above = node.parent or node
        name = above.name if above.kind == "parameter" else above.children[0].name if above.kind == "assign" else ""
        if len(label := words(name) - _GENERIC) >= 2:
            yield label, node


def _rounds_to(value: float, printed: str) -> bool:
    decimals, number = len(printed.partition(".")[2]), as_number(printed)
    return same_amount(number, value) or any(round(value * scale, decimals) == number for scale in (1, 100))


def distributions(paper: Paper, code: Analysis) -> Outcomes:
    """Beta(a, b) and the like against the draws."""
    for name, function in [("Beta", "rbeta"), ("Gamma", "rgamma"), ("Uniform", "runif")]:
        found = paper.find(rf"(?-i:{name}) ?[(\[](\d+(?:\.\d+)?), ?(\d+(?:\.\d+)?)[)\]]", hint=name.lower())
        stated = [
            Stated(f"{name}({as_number(match[1]):g}, {as_number(match[2]):g})", claim, match.start())
            for claim, match in found
        ]
        used = []
        for call in code.program.calls(function):
            values = [code.program.constant(each) for each in call.arguments[1:]]
            is_known = len(values) == 2 and all(isinstance(value, float) for value in values)
            used.append(
                Used(f"{name}({show(values[0])}, {show(values[1])})" if is_known else HOLE, call, is_main=False)
            )
        used.sort(key=lambda use: any(use.value == each.value for each in stated))
        yield from reconcile(stated, used, code, topic="this distribution", is_named=always)
