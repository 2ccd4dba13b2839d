"""Tells whether an edit breaks a file's syntax. An error that a compiler would catch measures nothing."""

import ast
import re
import warnings
from collections import Counter

from tree_sitter_language_pack import get_parser

from cred_pipeline.package.source import Source

_LATEX_TOKEN = re.compile(
    r"\\(?:\w*ref|\w*cite\w*|label|input|include\w*|url)\*?(?:\[[^]]*\])*\{[^{}]*\}"  # a name, in which _ is a letter
    r"|\\(?P<side>begin|end)\s*\{(?P<environment>[^{}]*)\}"
    r"|\\[A-Za-z]+|\\.|\$\$?|[{}_^&#]|\n\s*\n",
    re.DOTALL,
)
_MATH_ENVIRONMENT = re.compile(r"equation|align|gather|multline|eqnarray|math")
_CLOSED_BY = {"$": "$", "$$": "$$", "\\(": "\\)", "\\[": "\\]"}
_BRACKETS = {"{": "}", "\\left": "\\right"}


def new_fault(before: Source, after: Source) -> str | None:
    """What is wrong with the syntax of `after` that was not wrong with `before`, or None."""
    if after.suffix == ".tex" and _adds_an_ampersand(before, after):
        return "an & has no backslash, or gives a row a cell too many"
    return next(iter(_faults(after) - _faults(before)), None)


def _faults(source: Source) -> Counter[str]:
    if source.language == "Python":
        return _python_faults(source.text)
    if source.language == "R":
        tree = str(get_parser("r").parse(source.text.encode(errors="replace")).root_node)
        return Counter({"R cannot parse it": tree.count("(ERROR") + tree.count("(MISSING")})
    if source.language == "Stata":
        counts = Counter(source.text)
        unpaired = sum(abs(counts[left] - counts[right]) for left, right in ("()", "[]", "{}")) + counts['"'] % 2
        return Counter({"a bracket or a quotation mark is unpaired": unpaired})
    if source.suffix == ".tex":
        return _latex_faults(source)
    return Counter()


def _python_faults(text: str) -> Counter[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError):
        return Counter(["Python cannot parse it"])
    return Counter()


def _latex_faults(source: Source) -> Counter[str]:
    """Real papers define macros that look like faults here, so only an increase in a count means anything."""
    faults: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    open_environments: Counter[str] = Counter()
    closer = None  # what would end the formula that is open
    for match in _LATEX_TOKEN.finditer(source.uncommented):
        token = match[0]
        counts[token] += 1
        if match["side"]:
            open_environments[match["environment"]] += 1 if match["side"] == "begin" else -1
        elif token == closer:
            closer = None
        elif token == "$$" and closer == "$":
            pass  # one formula ends and the next begins
        elif token in _CLOSED_BY and closer is None:
            closer = _CLOSED_BY[token]
        elif token in ("\\)", "\\]") or (token.isspace() and closer):
            faults["a formula is not opened and closed"] += 1
            closer = None
        elif token in ("_", "^") and closer is None:
            in_display = any(_MATH_ENVIRONMENT.search(name) for name in +open_environments)
            if not in_display:
                faults[f"{token} stands outside a formula"] += 1
    if closer:
        faults["a formula is not opened and closed"] += 1
    for left, right in _BRACKETS.items():
        faults[f"a {left} or {right} is unpaired"] = abs(counts[left] - counts[right])
    faults["a \\begin or \\end is unpaired"] = sum(map(abs, open_environments.values()))
    faults["a # has no backslash"] = counts["#"]
    faults["a % has no backslash, and hides the rest of its line"] = len(re.findall(r"(?<!\\)%", source.text))
    return faults


def _adds_an_ampersand(before: Source, after: Source) -> bool:
    """Whether there is a new & without a new row to hold it."""
    old, new = (Counter(re.findall(r"\\.|&", source.uncommented)) for source in (before, after))
    return new["&"] > old["&"] and new["\\\\"] <= old["\\\\"]
