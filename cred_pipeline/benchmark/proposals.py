"""Candidate errors for any package. They use none of the checks' rules, and a person must still read each one."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from cred_pipeline.benchmark.catalogue import Counterpart, Error
from cred_pipeline.package.code import Fit, model_fits, read_program
from cred_pipeline.package.files import Package
from cred_pipeline.package.numbers import Number
from cred_pipeline.package.prose import Sentence, sentences
from cred_pipeline.package.source import Source
from cred_pipeline.package.tables import Cell, paper_tables
from cred_utils.codebook import Place
from cred_utils.matcher import Edit

_OPPOSITES = (
    ("increase", "decrease"),
    ("increases", "decreases"),
    ("increased", "decreased"),
    ("raises", "lowers"),
    ("raised", "lowered"),
    ("rises", "falls"),
    ("rose", "fell"),
    ("higher", "lower"),
    ("increase", "reduction"),
    ("increase", "decline"),
    ("increases", "reduces"),
    ("increased", "reduced"),
)
_OPPOSITE = dict(reversed([pair for a, b in _OPPOSITES for pair in ((a, b), (b, a))]))
_CLUSTERING = re.compile(r"clustered (?:by|at the) ([a-z]+)(?= level|[.,;)])")


@dataclass(frozen=True)
class _Change:
    kind: str
    code: str
    description: str
    source: Source
    start: int
    end: int
    after: str
    other_side: Place | None = None


def propose(package: Package, *, seed: int, each_kind: int = 2) -> dict[str, Error]:
    """Candidates by name, such as `digit-1`. The same package and seed give the same ones. All are in arm A."""
    fits = list(model_fits(read_program(package.scripts)))
    changes = [*_in_results(package), *_in_methods(package, fits), *_in_code(fits)]
    random.Random(seed).shuffle(changes)
    proposals: dict[str, Error] = {}
    for kind in sorted({change.kind for change in changes}):
        errors = dict.fromkeys(filter(None, (_error(package, each) for each in changes if each.kind == kind)))
        proposals |= {f"{kind}-{index}": error for index, error in enumerate(islice(errors, each_kind), 1)}
    return proposals


def _error(package: Package, change: _Change) -> Error | None:
    text = change.source.text
    try:
        Edit.at(file=change.source.path, text=text, start=change.start, end=change.end, after=change.after)
    except ValueError:
        return None
    start, end = _unique(text, change.start, change.end)
    other = change.other_side
    is_findable = other and package.sources[other.file].text.count(other.quote) == 1
    return Error(
        arm="A",
        code=change.code,
        severity="severe" if change.code[:3] in ("DAT", "EXE") else "moderate",
        description=change.description,
        file=change.source.path,
        before=text[start:end],
        after=text[start : change.start] + change.after + text[change.end : end],
        counterpart=Counterpart(file=other.file, quote=other.quote) if other and is_findable else None,
    )


def _unique(text: str, start: int, end: int) -> tuple[int, int]:
    """The span with a few words of its line on each side, and more until it occurs once."""
    low = max(text.rfind("\n", 0, start), text.rfind(" ", 0, max(0, start - 25))) + 1
    high = end + len(re.split(r"\n|(?<=.{25}) ", text[end : end + 80])[0])
    while text.find(text[low:high]) != text.rfind(text[low:high]):
        low, high = max(0, low - 20), high + 20
    return low, high


def _quoted_cells(package: Package) -> Iterator[tuple[Sentence, Number, Cell, Place]]:
    """Prose numbers that print exactly one cell's value, as it stands or as a percentage."""
    rows = [row for table in paper_tables(package) for row in table.rows]
    cells: dict[str, list[tuple[Cell, Place]]] = {}
    for row in rows:
        for cell in (cell for cell in row.cells if cell.is_numeric and len(cell.numbers) == 1):
            for power in (0, 2):
                cells.setdefault(str(abs(cell.numbers[0].scaled(power))), []).append((cell, row.place))
    for sentence in (each for each in sentences(package) if each.kind == "text" and not each.cites):
        for number in map(sentence.text.in_source, sentence.text.numbers):
            found = cells.get(str(abs(number)), [])
            if number.precision > 0 and len(number.value.as_tuple().digits) > 1 and len(found) == 1:
                yield sentence, number, *found[0]


def _in_results(package: Package) -> Iterator[_Change]:
    for sentence, number, cell, row in _quoted_cells(package):
        source, text = sentence.source, sentence.source.text
        found: list[tuple[str, str, int, int, str]] = []
        if digit := re.compile("[1-9]").search(text, number.start, number.end):
            found.append(("digit", "PTI-NUM", *digit.span(), str((int(digit[0]) + 2) % 9 + 1)))
        if not cell.bracket:
            near = max(sentence.start, number.start - 60)
            words = [word for word in re.compile(r"\w+").finditer(text, near, number.start) if word[0] in _OPPOSITE]
            if words and number.value > 0:
                (start, end), after = words[-1].span(), _OPPOSITE[words[-1][0]]
                if article := re.compile(r"\ban? \Z").search(text, near, start):
                    start, after = article.start(), f"{'an' if after[0] == 'i' else 'a'} {after}"
                found.append(("sign", "PTI-SIGN", start, end, after))
            elif number.value < 0 and (first := re.compile(r"[\d.]").search(text, number.start)):
                sign = text[number.start : first.start()]
                found.append(("sign", "PTI-SIGN", number.start, first.start(), "$" * (sign.count("$") % 2)))
            claim = re.compile(r"(?<!not )(?:statistically |highly )significant(?: at the \S+(?: percent)? level)?")
            if cell.stars and (claimed := claim.search(text, number.end, sentence.end)):
                found.append(("star", "PTI-SIG", *claimed.span(), "not statistically significant"))
            elif cell.stars and (
                stated := re.compile(r"p\$? ?\$?[<=]\$? ?0?\.0\d+").search(text, number.end, sentence.end)
            ):
                found.append(
                    ("star", "PTI-SIG", *stated.span(), re.sub(r"0?\.0\d+", "0.34", stated[0]).replace("<", "="))
                )
            if unit := re.compile(r"\$?[ ~](percentage points?|log points?)").match(text, number.end):
                found.append(
                    ("unit", "PTI-UNIT", *unit.span(1), "percentage points" if "log" in unit[1] else "percent")
                )
        for kind, code, start, end, after in found:
            description = f"The sentence no longer agrees with the cell {cell.text}."
            yield _Change(kind, code, description, source, start, end, after, row)


def _in_methods(package: Package, fits: list[Fit]) -> Iterator[_Change]:
    clustered = next((fit for fit in fits if fit.cluster), None)
    bounds = {
        f"{number.value:g}": node.place
        for call in read_program(package.scripts).calls("filter", "subset", "query", "keep")
        for node in call.walk()
        if node.kind == "binary" and node.name in ("<", "<=", ">", ">=")
        for number in node.children
        if isinstance(number.value, float) and number.value.is_integer() and number.value >= 10
    }
    for sentence in sentences(package):
        source = sentence.source
        if clustered and (match := _CLUSTERING.search(source.text, sentence.start, sentence.end)):
            other = "year" if match[1] != "year" else "region"
            if not any(other in term.lower() for fit in fits for term in fit.cluster):
                description = f"The text clusters by {other}, and no model does."
                yield _Change("clustering", "PCI-EST", description, source, *match.span(1), other, clustered.call.place)
        if re.search(r"\b(sample|restrict\w*|keep|aged?|exclud\w+|drop\w*)\b", sentence.plain) and not sentence.cites:
            for number in map(sentence.text.in_source, sentence.text.numbers):
                if source.text[number.start : number.end] in bounds:
                    description, after = f"The code filters at {number}.", str(number.value + 3)
                    span = number.start, number.end
                    yield _Change("filter", "PCI-SAMPLE", description, source, *span, after, bounds[str(number)])


def _in_code(fits: list[Fit]) -> Iterator[_Change]:
    outcomes = Counter(fit.call for fit in fits)
    for fit in fits:
        if fit.data is None or fit.data.kind != "name" or fit.call.source.language == "Stata":
            continue
        source, data, statement = fit.call.source, fit.data.name, fit.call.statement
        description = "The script uses a data set that nothing creates."
        yield _Change("broken-script", "EXE-RUN", description, source, fit.data.start, fit.data.end, f"{data}_final")
        if source.language == "R" and outcomes[fit.call] == 1 and re.fullmatch(r"[A-Za-z][\w.]*", fit.outcome):
            y = f"{data}${fit.outcome}"
            draw = f"set.seed(1)\n{y} <- {y} + rnorm(nrow({data}), 0, sd({y}, na.rm = TRUE) / 4)\n"
            description = f"Random draws enter the outcome {fit.outcome} before the model is fitted."
            yield _Change("simulated-outcome", "DAT-SYNTH", description, source, statement.start, statement.start, draw)
