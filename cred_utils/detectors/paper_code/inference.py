"""Standard errors: the level of clustering, the kind of error, and the number of replications."""

import re
from collections.abc import Hashable, Iterator

from cred_utils.detectors.paper_code.analysis import Analysis, is_display, target
from cred_utils.detectors.paper_code.claims import NUMBER, Paper, as_number
from cred_utils.detectors.paper_code.compare import Outcomes, Stated, Used, Verdict, always, conflict, never, reconcile
from cred_utils.detectors.paper_code.levels import column_levels, stated_levels
from cred_utils.detectors.paper_code.words import shared, words
from cred_utils.package.code import HOLE, Fit, Node
from cred_utils.package.code.program import as_items

_CLUSTERED = (
    r"cluster(?:ed|ing|s)?(?: (?:\w+ ){0,3}?(?:errors|SEs?|bootstrap|two ways))?,? (?:at|by|on) (?:the |both )?"
    r"(?P<after>[\w×-]+(?: [\w×-]+){0,5})"
    r"|(?P<before>\w+(?:-\w+)*)[ -](?:level cluster(?:ing|ed|-robust)|clustered (?:standard|SE))"
)
_REPLICATIONS = (
    rf"({NUMBER})[ -](?:[a-z-]+ ){{0,3}}?(?:replications?|permutations?|draws|iterations|resamples|repetitions"
    r"|reps|re-?assignments|replicates|(?P<times>times))\b"
    rf"|\b[BR] = ({NUMBER})"
)
_PERMUTES = re.compile(
    r"permut|perms?(?![a-z])|randomi[sz]ation|re-?assign|shuffl|placebo|(?<![a-z])ri(?![a-z])", re.IGNORECASE
)
_COUNT_NAME = re.compile(
    r"(?:n|num)[_.]?\w*?(?:boot|perm|rep|sim|iter|draw|ri\b)\w*|B|reps|biters|replications"
    r"|(?:boot|perm)\w*(?:reps|iters?|n)",
    re.IGNORECASE,
)


def clustering(paper: Paper, code: Analysis) -> Outcomes:
    stated = []
    for claim, match in paper.find(_CLUSTERED, hint="cluster"):
        phrase = re.split(
            r" (?:level|in|to|with|using|for|via|are|is|following|throughout|because|as)\b",
            match["after"] or match["before"],
        )[0]
        levels = stated_levels(phrase)
        if levels and re.search(r"error|\bSEs?\b|inference|bootstrap|clustering|ε", claim.text, re.IGNORECASE):
            stated.append(Stated(frozenset(levels), claim, match.start()))
    main = set(code.main_fits)
    used = [
        Used(_cluster(fit, code), fit.nodes.get("cluster") or fit.nodes.get("idname") or fit.call, fit in main)
        for fit in code.fits
        if fit.cluster
    ]
    later = code.program.calls(
        "summary", "vcovCL", "boottest", "vcovCR", "etable", "modelsummary", "se", "vcov", "coeftable", "coeftest"
    )
    for node in filter(None, (call.argument("cluster", "clustid", "vcov") for call in later)):
        names = [each.column or str(each.value) for each in node.walk() if each.kind in {"name", "member", "literal"}]
        used.append(Used(_levels(names, code), node, is_main=False))
    if not re.search(r"cluster|vcovC[LR]|CRV|groups", code.text, re.IGNORECASE) and not used:
        used = [
            Used("no clustering", fit.call, is_main=True) for fit in code.main_fits if fit.errors in {"iid", "robust"}
        ]

    def is_named(levels: Hashable) -> bool:
        """Whether the code clusters, and no line that does so holds all the words of these levels."""
        lines = re.findall(r"(?im)^[^#\n]*(?:cluster|vcov)[^#\n]*", code.text)
        named = words(" ".join(line[:300] for line in lines))
        said = frozenset().union(*levels) if isinstance(levels, frozenset) else frozenset()
        return bool(lines) and shared(said, named) != said

    yield from reconcile(stated, used, code, topic="the level of clustering", label=_label, is_named=is_named)
    yield from _unclustered(stated, paper, code)


def _cluster(fit: Fit, code: Analysis) -> Hashable:
    return _levels(list(fit.cluster), code)


def _levels(names: list[str], code: Analysis) -> Hashable:
    levels = [column_levels(name, code) for name in names]
    return frozenset(levels) if levels and all(levels) else HOLE


def _label(value: Hashable) -> str:
    return (
        " and ".join(sorted("-by-".join(sorted(each)) for each in value))
        if isinstance(value, frozenset)
        else str(value)
    )


def _unclustered(stated: list[Stated], paper: Paper, code: Analysis) -> Outcomes:
    """A main model that asks for other errors, where the paper speaks of clustered ones only."""
    general = [each for each in stated if not each.claim.is_side]
    others = (
        r"heterosk|heterosc|\bHC\d|(?<!cluster-)robust (?:standard|SE)"
        r"|(?:classical|conventional|OLS|unclustered) standard"
    )
    asked = [fit for fit in code.main_fits if fit.errors in {"iid", "robust"} and "cluster" in fit.nodes]
    if general and asked and not paper.mentions(others):
        rationale = f"The paper says that errors are clustered, but this model asks for {asked[0].errors} errors."
        yield conflict(general[0].claim, general[0].at, code, asked[0].nodes["cluster"], "PCI-EST", rationale, 70)


def robust_errors(paper: Paper, code: Analysis) -> Outcomes:
    """Heteroskedasticity-robust errors that the paper promises, and their variant."""
    fits = [fit for fit in code.main_fits if fit.errors != HOLE]
    pattern = r"heteros[kc]edasticity[ -](?:robust|consistent)(?: \(HC\d\))? (?:standard errors|SEs)"
    for claim, match in paper.find(pattern, hint="heteros"):
        if claim.is_side or "cluster" in claim.lower or not fits:
            yield Verdict.UNDECIDED
        elif any(fit.errors in {"robust", "other", HOLE} for fit in code.fits) or re.search(
            r"\bHC\d|vcovHC|hetero\"|robust\"|sandwich\(", code.text
        ):
            yield Verdict.AGREES
        else:
            actual = "clustered" if fits[0].cluster else "classical"
            rationale = f"The paper reports heteroskedasticity-robust errors, but the code computes {actual} ones."
            yield conflict(claim, match.start(), code, fits[0].call, "PCI-EST", rationale, 75)
    stated = [Stated(match[0].upper(), claim, match.start()) for claim, match in paper.find(r"\bHC[0-3]\b", hint="hc")]
    typed = [
        node
        for node in code.program.nodes
        if isinstance(node.value, str) and re.fullmatch(r"(?i)hc\d|hetero", node.value)
    ]
    used = [
        Used("HC1" if node.value == "hetero" else str(node.value).upper(), node, not code.is_side(node))
        for node in typed
    ]
    used += [
        Used(HOLE, call, True)
        for call in code.program.calls("lm_robust", "vcovHC")
        if not call.argument("type", "se_type")
    ]
    yield from reconcile(stated, used, code, topic="the kind of robust error")


def replications(paper: Paper, code: Analysis) -> Outcomes:
    """Counts of permutations and of bootstrap draws, each against its own kind."""
    stated: dict[str, list[Stated]] = {
        "permutations": [],
        "bootstrap replications": [],
        "wild bootstrap replications": [],
        "resampling replications": [],
    }
    for claim, match in paper.find(_REPLICATIONS, hint="boot|permut|randomi|assign|replicat|shuffl"):
        count = as_number(match[1] or match[3])
        near = claim.text[max(0, match.start() - 90) : match.end() + 25]
        permutes, boots = bool(_PERMUTES.search(near)), "boot" in near.lower()
        if not permutes and not boots:
            permutes, boots = bool(_PERMUTES.search(claim.text)), "boot" in claim.lower
        if (
            count >= 50
            and permutes != boots
            and not re.search(r"\bof (?:the )?\Z|only \Z", claim.text[: match.start()])
            and not re.match(rf"{NUMBER} (?:of|out)", match[0])
        ):
            kind = (
                "permutations"
                if permutes
                else "wild bootstrap replications"
                if "wild" in claim.lower
                else "resampling replications"
                if re.search(r"pairs|block", claim.lower)
                else "bootstrap replications"
            )
            stated[kind].append(Stated(count, claim, match.start()))
    counts = list(_counts(code))
    for kind, statements in stated.items():
        wanted = {"permutations": {"permutation"}, "bootstrap replications": {"bootstrap", "multiplier", "wild"}}.get(
            kind, {"wild", "bootstrap"}
        )
        used = [use for use, of in counts if of in wanted or of == "any"]
        if kind != "bootstrap replications":
            used.sort(key=lambda use: any(use.value == each.value for each in statements))
        yield from reconcile(
            statements,
            used if any(of in wanted for _, of in counts) else [],
            code,
            topic=f"the number of {kind}",
            has_trace=code.numbers.__contains__,
            is_named=always if {of for _, of in counts} == {"multiplier"} else never,
        )


def _counts(code: Analysis) -> Iterator[tuple[Used, str]]:
    for fit in code.fits:
        if fit.call.name == "att_gt" and fit.options["bstrap"]:
            node = code.origin(fit.nodes.get("biters", fit.call))
            yield Used(fit.options["biters"], node, is_main=False), "multiplier"
    for node in code.program.nodes:
        given = _count(node)
        if given is None or is_display(node):
            continue
        value = code.program.constant(given)
        if isinstance(last := as_items(value or HOLE)[-1], float) and last >= 50:
            name = f"{node.key or ''} {target(node)} {given.text[:40]}"
            context = (
                name
                if re.search(r"(?i)boot|perm", name)
                else f"{name} {code.comment(node.statement)} {node.statement.text[:200]}"
            )
            is_wild = node.parent is not None and "boottest" in node.parent.name
            kind = (
                "wild"
                if is_wild
                else "permutation"
                if _PERMUTES.search(context)
                else "bootstrap"
                if "boot" in context.lower()
                else "any"
            )
            if node.kind != "for" or kind != "any" or "sample" in node.text[:2000]:
                yield Used(last, code.origin(given), is_main=False), kind


def _count(node: Node) -> Node | None:
    if node.kind == "assign":
        return node.children[1] if _COUNT_NAME.fullmatch(node.children[0].name) else None
    if node.kind == "parameter":
        return node.children[0] if node.children and _COUNT_NAME.fullmatch(node.name) else None
    if node.is_call("replicate"):
        return node.argument("n", position=0)
    if node.kind == "for":
        return (
            node.children[1].children[-1]
            if node.children[1].name in {":", "seq_len", "range"} and node.children[1].children
            else None
        )
    return node if node.key and node.key != "biters" and (node.key == "R" or _COUNT_NAME.fullmatch(node.key)) else None
