"""Event studies: the reference period."""

import re
from collections.abc import Iterator

from cred_utils.detectors.paper_code.analysis import Analysis, is_exhibit
from cred_utils.detectors.paper_code.claims import YEAR, Paper, as_number
from cred_utils.detectors.paper_code.compare import Outcomes, Stated, Used, always, never, reconcile
from cred_utils.package.code import HOLE
from cred_utils.package.code.program import as_items

_REFERENCE = (
    r"\b(?:reference|omitted|baseline|base)(?: reference)? (?:period|year|category|quarter|month)\b"
    r"|\bnormalized to zero"
)
_RELATIVE = (
    r"(?:\b[a-zℓτ] ?= ?|event[ -]time (?:= )?|period )([−-]\d+|0)\b(?!\.\d)"
    r"|\b(one|two|three|the) (?:year|period|quarter|month)s? (?:immediately )?(?:before|prior to|preceding)"
)
_LINK = re.compile(r"(?:\([^()]*\)|[^\w;]|\b(?:is|as|the|serves|serving|set|to|at|of|being|in|regression)\b)*+")
_COUNTS = {"the": -1.0, "one": -1.0, "two": -2.0, "three": -3.0}


def reference_period(paper: Paper, code: Analysis) -> Outcomes:
    """Event times and calendar years are compared apart. `sunab` and `att_gt` default to the period before."""
    stated = []
    for claim, match in paper.find(_REFERENCE, hint="reference|omitted|base|normalized"):
        start = max(0, match.start() - 65)
        near = claim.text[start : match.end() + 45]
        candidates = [*re.finditer(_RELATIVE, near), *re.finditer(rf"(?<![–-])({YEAR})(?![–-])()", near)]
        gaps = {
            each: near[min(each.end(), match.end() - start) : max(each.start(), match.start() - start)]
            for each in candidates
        }
        linked = [each for each, gap in gaps.items() if _LINK.fullmatch(gap)]
        if linked and (not match[0].lower().startswith("base") or "event" in claim.lower):
            found = min(linked, key=lambda each: len(gaps[each]))
            stated.append(Stated(as_number(found[1]) if found[1] else _COUNTS[found[2]], claim, start + found.start()))
    used = list(_references(code))
    for is_year in (True, False):
        statements = [each for each in stated if (isinstance(each.value, float) and each.value > 1000) == is_year]
        uses = [
            use for use in used if use.value == HOLE or (isinstance(use.value, float) and use.value > 1000) == is_year
        ]
        is_only_way = len({use.value for use in uses}) == 1 and not code.program.calls("relevel")
        is_named = always if is_only_way and any(use.is_main for use in uses) else never
        yield from reconcile(statements, uses, code, topic="the reference period", kind="PCI-TIME", is_named=is_named)


def _references(code: Analysis) -> Iterator[Used]:
    for call in code.program.calls("i", "sunab", "relevel"):
        node = call.argument("ref", "ref.p")
        if call.name == "sunab" and node is None:
            yield Used(-1.0, call, not code.is_side(call))
        elif (
            node
            and call.children
            and (
                call.name == "sunab" or re.search(r"(?i)year|time|event|rel|period|lead|^[ket]$", call.children[0].text)
            )
        ):
            value = as_items(code.program.constant(node) or (0.0 if node.value == 0 else HOLE))[0]
            number = as_number(value) if isinstance(value, str) and re.fullmatch(r"-?\d+", value) else value
            yield Used(
                number if isinstance(number, float) else HOLE,
                code.origin(node),
                not code.is_side(call) and not is_exhibit(call),
            )
    yield from (Used(-1.0, fit.call, False) for fit in code.fits if fit.estimator == "callaway-santanna")
