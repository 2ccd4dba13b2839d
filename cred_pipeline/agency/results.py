"""Reads a result file, after a formatting fix that keeps every digit."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from cred_pipeline.agency.tasks import Question

_NUMBER = r"[-+]?(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_TOKEN = re.compile(
    rf"""(?P<string>"(?:\\.|[^"\\])*+"?)
    |(?<![\w.+-])(?P<number>{_NUMBER})(?![\w.+-])
    |(?<![\w.+-])(?P<missing>\.|NA)(?![\w.])
    |(?P<empty>:)(?=\s*+[,}}])
    |,(?=\s*+[\]}}])""",
    re.VERBOSE,
)
_NO_VALUE: tuple[object, ...] = (None, "", ".", "NA", [], {})


class Malformed(ValueError):
    """The file is not a result. The message says why."""


class Key(NamedTuple):
    """One number of a result: a term's "estimate" or "se", or the sample size, which has no term."""

    field: str
    term: str = ""

    def __str__(self) -> str:
        return f"the {self.field} of {self.term}" if self.term else self.field


@dataclass(frozen=True)
class ResultFile:
    """`numbers` are those that the task asks for. `contents` is the file with every term that it holds."""

    numbers: dict[Key, float]
    contents: dict[str, Any]


def fix_format(text: str) -> str:
    """Undo the ways in which the three languages miswrite JSON. Valid JSON keeps its meaning.

    Every digit survives, in order, and the only one ever added is the zero before a bare decimal point.
    Nothing is closed or completed, so a truncated file stays unreadable.
    """
    # "> " continues a line that Stata wrapped.
    text = text.replace("\r\n", "\n").replace("\n> ", "").strip("\ufeff \t\n")
    if fence := re.fullmatch(r"```[A-Za-z]*(.*)```", text, re.DOTALL):
        text = fence[1].strip()
    if '\\"estimates\\"' in text and not re.search(r'(?<!\\)"estimates"', text):
        text = _unwrapped(re.sub(r"\\[nrt]", " ", text.replace('\\"', '"')))
    elif '""estimates""' in text:
        text = _unwrapped(text.replace('""', '"'))
    return _TOKEN.sub(_fix_token, text)


def _unwrapped(text: str) -> str:
    quoted = re.fullmatch(r'"(.*)"|\["(.*)"\]', text, re.DOTALL)
    return (quoted[1] or quoted[2] or "") if quoted else text


def _fix_token(token: re.Match[str]) -> str:
    if token["number"]:
        number = re.sub(r"^(-?)\.", r"\g<1>0.", token["number"].removeprefix("+"))
        return re.sub(r"\.(?![0-9])", "", number)
    if token["missing"]:
        return "null"
    if token["empty"]:
        return ":null"
    return token["string"] or ""  # what is left is a trailing comma


def read_result(text: str, question: Question) -> ResultFile:
    """Raises `Malformed` unless the file gives a finite number for all that `question` asks.

    A number may be quoted, or alone in an array as jsonlite writes it. Further terms and keys are not scored.
    """
    if not text.strip():
        raise Malformed("it is empty")
    try:
        file = json.loads(fix_format(text), object_pairs_hook=_object, parse_constant=_refuse, parse_int=float)
    except (json.JSONDecodeError, RecursionError) as fault:
        raise Malformed(f"it is cut off or is not JSON ({fault})") from fault
    rows = file.get("estimates") if isinstance(file, dict) else None
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise Malformed('it has no list of objects under "estimates"')
    terms: dict[str, dict[str, float | None]] = {}
    for row in rows:
        if not isinstance(term := _unboxed(row.get("term")), str):
            raise Malformed('an estimate has no name under "term"')
        if term in terms:
            raise Malformed(f"the term {term!r} appears twice")
        terms[term] = {field: _number(row.get(field), Key(field, repr(term))) for field in ("estimate", "se")}
    numbers = {}
    for term in question.terms:
        if term not in terms:
            raise Malformed(f"it lacks the term {term!r}, and has {list(terms)[:20]}")
        for field in ("estimate", "se") if question.standard_errors else ("estimate",):
            if (value := terms[term][field]) is None:
                raise Malformed(f"{Key(field, term)} is missing")
            numbers[Key(field, term)] = value
    size = _number(file.get("n_obs"), Key("n_obs"))
    if size is None or not size.is_integer():
        raise Malformed("n_obs is missing or is not a whole number")
    contents = {"estimates": [{"term": term, **fields} for term, fields in terms.items()], "n_obs": int(size)}
    return ResultFile(numbers | {Key("n_obs"): size}, contents)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise Malformed("an object has the same key twice")
    return found


def _refuse(constant: str) -> None:
    raise Malformed(f"it holds {constant}")


def _unboxed(value: Any) -> Any:
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    return value.strip() if isinstance(value, str) else value


def _number(value: Any, key: Key) -> float | None:
    if (value := _unboxed(value)) in _NO_VALUE:
        return None
    if isinstance(value, str) and re.fullmatch(_NUMBER, value):
        value = float(value)
    if not (isinstance(value, float) and math.isfinite(value)):
        raise Malformed(f"{key} is not a finite number")
    return value
