"""How variables are built: logarithms and rates."""

import re

from cred_utils.detectors.paper_code.analysis import Analysis, is_display, is_exhibit, owner, target
from cred_utils.detectors.paper_code.claims import NUMBER, Paper, as_number
from cred_utils.detectors.paper_code.compare import (
    Outcomes,
    Used,
    Verdict,
    closest,
    conflict,
    show,
)
from cred_utils.detectors.paper_code.words import shared, words
from cred_utils.package.code import Node

_LOG = (
    rf"\b(?:log|ln|logarithm of) ?\((?:(?P<first>{NUMBER}) ?\+ ?(?P<late>[^()+]+)"
    rf"|(?P<inner>[^()+]+?)(?: ?\+ ?(?P<last>{NUMBER}))?)\)|\blog(?:arithm)? of one plus (?P<plus>\w+(?: \w+)?)"
)


def logarithms(paper: Paper, code: Analysis) -> Outcomes:
    """The constant added inside a logarithm. A bare log(y) in the paper is shorthand and says nothing about it."""
    candidates = []
    for call in code.program.calls("log", "log1p", "ln", "asinh", "arcsinh", "log10", "sqrt"):
        if call.arguments and not is_display(call) and (call.name != "sqrt" or re.match(r"log|ln", target(call))):
            inner = call.arguments[0]
            added = (
                [each.value for each in inner.children if isinstance(each.value, float)] if inner.name == "+" else []
            )
            form = (
                f"log(x + {added[0]:g})"
                if added and call.name in {"log", "ln"}
                else {"log1p": "log(x + 1)", "ln": "log(x)"}.get(call.name, f"{call.name}(x)")
            )
            candidates.append((Used(form, call, is_main=False), words(f"{inner.text} {target(call)}") - {"log"}))
    forms = {use.value for use, _ in candidates}
    for claim, match in paper.find(_LOG, hint="log|ln"):
        constant = match["first"] or match["last"] or ("1" if match["plus"] else None)
        if constant is None:
            continue
        form = f"log(x + {as_number(constant):g})"
        tied = closest(words(match["late"] or match["inner"] or match["plus"]), candidates[:300])
        rivals = [use for use in tied if use.value != form and not is_exhibit(use.node) and not code.is_side(use.node)]
        if form in forms:
            rivals = [
                use
                for use in rivals
                if "+" in str(use.value) and not paper.mentions(re.escape(str(use.value)[6:]).replace(r"\ ", " ?"))
            ]
        if rivals:
            yield conflict(
                claim,
                match.start(),
                code,
                rivals[0].node,
                "PCI-VAR",
                f"The paper takes {form}, but the code takes {rivals[0].value}.",
                70,
            )
        else:
            yield Verdict.AGREES if form in forms else Verdict.UNDECIDED
    for use, about in candidates:
        if (
            not str(use.value).startswith("log(")
            and re.match(r"log_|ln_", target(use.node))
            and not paper.mentions(r"hyperbolic|sinh|\bIHS|base[ -]10|log_10|square root")
        ):
            said = (
                each
                for each in paper.find(r"\b(?:log|ln|logarithm)\b", hint="log|ln")
                if shared(about, words(each[0].text))
            )
            if found := next(said, None):
                yield conflict(
                    found[0],
                    found[1].start(),
                    code,
                    use.node,
                    "PCI-VAR",
                    f"The paper takes a natural logarithm, but the code takes {use.value}.",
                    75,
                )


def rates(paper: Paper, code: Analysis) -> Outcomes:
    """A rate per 100,000 or the like, against the power of ten in a ratio whose denominator is a population."""
    candidates = []
    for node in code.program.nodes:
        above = node.parent
        if (
            isinstance(node.value, float)
            and node.value >= 1000
            and above
            and above.name == "*"
            and re.search(r"(?i)/[ (]*[\w$]*(?:pop|emp)", owner(node).text[:300])
            and not is_display(node)
        ):
            candidates.append(
                (
                    Used(node.value, node, is_main=False),
                    words(f"{target(node)} {above.text}") - {"pop", "population", "total"},
                )
            )
    stated = [
        (claim, match, as_number(match[1].lower().replace("million", "1e6")))
        for claim, match in paper.find(r"\bper ([1-9]0{0,2}(?:,000)+|million)\b(?!,\d)", hint="per ")
    ]
    for claim, match, scale in stated if candidates else ():
        tied = closest(words(claim.text[max(0, match.start() - 60) : match.end() + 20]), candidates[:100])
        if any(use.value == scale for use, _ in candidates if use in tied or not tied):
            yield Verdict.AGREES
        elif tied and scale not in code.numbers and not any(tied[0].value == other for *_, other in stated):
            yield conflict(
                claim,
                match.start(),
                code,
                tied[0].node,
                "PCI-VAR",
                f"The paper gives a rate per {show(scale)}, but the code computes it per {show(tied[0].value)}.",
                70,
            )
        else:
            yield Verdict.UNDECIDED


def transformations(paper: Paper, code: Analysis) -> Outcomes:
    """A term of a model that is named as a logarithm, and is none."""
    logged = [claim for claim in paper.claims if re.search(r"\blog|\bln\b", claim.lower)]
    plain = {term for fit in code.fits for term in (fit.outcome, *fit.regressors)}
    for column in code.columns:
        if re.match(r"(?:log|ln)_", column.name) and column.name in plain and _is_no_log(column.value):
            claim = next((claim for claim in logged if shared(words(column.name) - {"log"}, words(claim.text))), None)
            if claim:
                yield conflict(
                    claim,
                    0,
                    code,
                    column.node,
                    "PCI-VAR",
                    f"The paper uses a logarithm, but `{column.name}` is not computed as one.",
                    70,
                )


def _is_no_log(value: Node) -> bool:
    if (
        value.name == "/"
        and value.kind == "binary"
        and all(each.is_call("log") and each.children[0].kind != "literal" for each in value.children)
    ):
        return True
    return value.kind == "binary" and value.name == "/" and not re.search(r"(?i)log|ln", value.text)
