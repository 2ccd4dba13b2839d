"""Small questions about one node: what it is called, whether it runs, and how to quote it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from cred_utils.codebook import Place
from cred_utils.package.code import Node, Program
from cred_utils.package.code.program import as_items

MAX_QUOTE = 950
SHORT_STATEMENT = 300  # characters; of a longer one only the lines in question are quoted
MANY = 99  # a loop over this many numbers repeats one computation

ORDERINGS = {"<", "<=", ">", ">="}
COMPARISONS = ORDERINGS | {"==", "!=", "%in%"}
CHOICES = {"ifelse", "if_else", "fifelse", "where", "cond"}

_LOOPS = re.compile(r"(?:mc|pb|future_|par)?[lsvLS]apply|(?:future_)?map(?:_\w+)?|walk")
_REPEATERS = {"replicate", "rerun", "boot", "tsboot", "foreach", "%do%", "%dopar%", "future_replicate"}
_COUNTS = re.compile(r"(?i)boot|perm|sim|reps?\b|replic|iter|draw|(?<![a-z])ri\b|\b(?-i:[BR])\b|\bn_?b\b")
_MODULES = {"np", "numpy", "pd", "pandas", "math"}
_FACTORS = {0.0, 4.0, 12.0, 52.0, 365.0, 400.0, 1200.0, *(10.0**power for power in range(13))}
_SUPPOSES = r"power (?:an|calc|sim|curve)|counterfactual|hypothetic|illustrat|bounding|(?:lee|manski).bound|back.of.the"
_RESAMPLES = r"placebo|permut|bootstrap|monte.?carlo|jitter|imput|detrend|de.?mean|residuali[sz]|sharp null|outlier"
_MISSING = {"NA_real_", "NA_integer_", "nan", "NaN", "NA", "."}


@lru_cache(maxsize=20_000)
def words(name: str) -> tuple[str, ...]:
    """The parts of `logWage_pc2` are log, wage and pc."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]", name))


def number(node: Node) -> float | None:
    return node.value if node.kind == "literal" and isinstance(node.value, float) else None


def is_unit(value: float, node: Node) -> bool:
    """Whether a constant only changes units or keeps a logarithm finite. A tenth that is added does neither."""
    size, operator = abs(value), node.parent.name if node.parent else ""
    if operator in {"*", "/"}:
        return size in _FACTORS or size in {0.1, 0.01} and operator == "/" or size == 0.001
    inside_log = any(above.is_call("log", "ln", "log10") for above in islice(node.ancestors(), 3))
    return size in {0, 1, 100} or inside_log and size in {0.5, 0.1, 0.01, 0.001} or operator == "^"


def atoms(condition: Node) -> Iterator[Node]:
    """The parts of a condition between its ands, ors and nots."""
    stack = [condition]
    while stack:
        node = stack.pop()
        is_logic = node.kind in {"binary", "unary"} and node.name in {"&", "|", "!"}
        if is_logic or node.is_call("which") or node.name == "-" and node.children[0].is_call("which"):
            stack += node.children[::-1]
        else:
            yield node


def is_missing(node: Node) -> bool:
    return node.value is None if node.kind == "literal" else node.name in _MISSING and node.kind != "call"


def root_name(node: Node) -> Node | None:
    """The `d` of `d$x[i]`, `d.loc[i, "x"]` and `names(d)`."""
    while node.kind in {"member", "index", "call"} and node.children:
        node = node.children[0]
    return node if node.kind == "name" else None


def first_operand(node: Node) -> list[Node]:
    """The `x` of `log(x)`, `np.log(x)`, `x.abs()` and `x[i]`, if there is one."""
    return node.arguments[:1] if node.receiver and node.receiver.name in _MODULES else node.children[:1]


def choice(node: Node) -> tuple[list[Node], list[Node]] | None:
    """The conditions and the alternatives of `ifelse`, `case_when` and their kin, or None for any other node."""
    given = node.arguments
    if node.kind == "if":
        return given[:1], [each.children[-1] if each.kind == "block" and each.children else each for each in given[1:]]
    if node.is_call("where", "mask") and node.receiver and node.receiver.name not in _MODULES:
        return given[:1], [node.receiver, *given[1:2]]
    if node.is_call(*CHOICES):
        return given[:1], given[1:]
    if node.is_call("case_when"):
        pairs = [each.children for each in given if each.name == "~" and len(each.children) == 2]
        return [pair[0] for pair in pairs], [pair[1] for pair in pairs] + [e for e in given if e.key == ".default"]
    if node.is_call("fcase"):
        return node.positional[::2], node.positional[1::2] + [each for each in given if each.key == "default"]
    if node.is_call("replace") and len(given) == 3 and not node.receiver:
        return given[1:2], given[::2]
    return None


def is_in_function(node: Node) -> bool:
    """Whether it lies in a function that has a name."""
    return any(
        above.kind == "function" and above.parent and above.parent.kind == "assign" for above in node.ancestors()
    )


def is_repeated(node: Node, program: Program, mentions: dict[str, list[Node]], depth: int = 2) -> bool:
    """Whether a node runs hundreds of times over, as in a bootstrap, a permutation test or a simulation study."""
    for above in node.ancestors():
        if above.name in _REPEATERS or above.name == "while_statement" and _COUNTS.search(above.children[0].text):
            return True
        is_loop = above.kind == "for" or above.kind == "call" and _LOOPS.fullmatch(above.name) and above.children
        if is_loop and _counts_replications(above.children[above.kind == "for"], program):
            return True
        if above.kind == "function" and depth and above.parent and above.parent.kind == "assign":
            target = above.parent.children[0]
            uses = [use for use in mentions.get(target.name, ())[:20] if use is not target]
            if uses and all(is_repeated(use, program, mentions, depth - 1) for use in uses):
                return True
    return False


def _counts_replications(sequence: Node, program: Program) -> bool:
    if sequence.name not in {":", "seq", "seq_len", "range"} or not sequence.children:
        return False
    first, last = (program.constant(each) for each in (sequence.children[0], sequence.children[-1]))
    is_years = isinstance(first, float) and first > 1500 and len(sequence.children) > 1
    return bool(_COUNTS.search(sequence.text)) or isinstance(last, float) and last >= MANY and not is_years


def is_dead(node: Node, program: Program, mentions: dict[str, list[Node]]) -> bool:
    """Whether a node is under a condition that is always false, or in a function that nothing names."""
    for above in (node, *node.ancestors()):
        parent = above.parent
        if parent and parent.kind == "if" and above is not parent.children[0]:
            test = parent.children[0]
            value = program.constant(test) if test.kind in {"literal", "name"} else None
            if isinstance(value, bool | float) and bool(value) != (above is parent.children[1]):
                return True
        if above.kind == "function" and parent and parent.kind == "assign" and parent.children[0].kind == "name":
            name = parent.children[0].name
            if len(mentions.get(name, ())) < 2 and not name.startswith("__"):
                return True
    return False


def strings(node: Node | None, program: Program) -> list[str]:
    return [item for value in program.values(node) for item in as_items(value) if isinstance(item, str)]


def labels(node: Node) -> Iterator[str]:
    """The names under which a value is stored, innermost first."""
    for above in (node, *node.ancestors()):
        if above.key:
            yield above.key
        if above.kind == "assign":
            yield above.children[0].text


def comments_near(node: Node, *, lines: int = 12) -> str:
    """The comments on a node's lines, and those above its statement up to the previous gap in the code."""
    source, statement = node.source, node.statement
    first, last = source.line_of(statement.start), source.line_of(node.end)
    mark = "//|^\\s*\\*" if source.language == "Stata" else "#"
    found, met_comment = [], False
    for line in range(last, max(0, first - lines, last - 200), -1):
        code, *comment = re.split(mark, source.text[slice(*source.line_span(line))], maxsplit=1)
        if line < first and met_comment and code.strip():
            break
        met_comment |= line < first and bool(comment) and not code.strip()
        found += comment
    return "\n".join(found[::-1])


def has_purpose(*nodes: Node, of_result: bool = False) -> bool:
    """Whether a script's name, a label or a comment gives an honest reason to change data, or to make up a result."""
    texts = (text for each in nodes for text in (each.source.path, *labels(each), comments_near(each, lines=6)))
    return any(re.search(_SUPPOSES if of_result else f"{_SUPPOSES}|{_RESAMPLES}", text, re.I) for text in texts)


def quote(node: Node, span: tuple[int, int] | None = None) -> Place:
    """A node's statement if that is short, else the lines that the node, or a wider `span`, is on."""
    source, statement = node.source, node.statement
    start, end = span or (node.start, node.end)
    if statement.start <= start and statement.end - statement.start <= SHORT_STATEMENT:
        start, end = statement.start, statement.end
    low, high = source.line_span(source.line_of(start))[0], source.line_span(source.line_of(end))[1]
    return source.place(low, high) if high - low <= MAX_QUOTE else source.place(start, min(end, start + MAX_QUOTE))
