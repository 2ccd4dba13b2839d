r"""Reads findings out of a model's reply, and finds each quote in the package.

Models often leave LaTeX unescaped, and `\tau` is then valid JSON for a tab and "au". So strings are first taken as
typed, and a quote gets whichever reading of its backslashes the package holds.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import Any, Literal

from pylatexenc.latex2text import get_default_latex_context_db

from cred_utils.codebook import CHAPTERS, SEVERITIES, Codebook, Finding, Place
from cred_utils.matcher import locate, occurs

MAX_REPLY = 2_000_000  # characters
_MAX_ATTEMPTS = 200  # places at which JSON may start
_STANDARD = Codebook()
_START = re.compile(r'\{\s*"|\[\s*\{\s*"')
_MAX_OBJECTS, _MAX_OBJECT_LENGTH = 3000, 20_000  # in a reply that is read one object at a time
_ANSWER = re.compile(r'\{\s*(?:"\w+"\s*:\s*\[\s*\]\s*,\s*)?"findings"\s*:\s*\[\s*\{', re.IGNORECASE)
_THINKING = re.compile(r"\A\s*<(think|thinking)>.*?(?:</\1>|\Z)", re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+[\]}])', re.DOTALL)
_CUT_TAIL = re.compile(r"[\w.+-]*+\s*+(```\s*+)?")
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|[A-Za-z]+|.)", re.DOTALL)
_CONTROLS = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
_REFUSAL = re.compile(
    r"\bI(?: am|['’]m)? (?:can['’]?t|cannot|can not|won['’]t|will not|must decline|unable to|not able to) "
    r"(?!find|see|identify|detect|spot)",
    re.IGNORECASE,
)
_SEVERITIES = {name: name for name in SEVERITIES} | {"low": "minor", "medium": "moderate"}
_SEVERITIES |= dict.fromkeys(("high", "major", "critical"), "severe")


@dataclass(frozen=True)
class ParsedReply:
    """`located` says for each finding whether its quote is in the package, and `items` holds it as it was typed.

    `left_out` counts the findings that were malformed, and `detail` names them.
    """

    status: Literal["ok", "refused", "truncated", "invalid"]
    findings: tuple[Finding, ...] = ()
    located: tuple[bool, ...] = ()
    detail: str = ""
    left_out: int = 0
    items: tuple[dict[str, Any], ...] = ()


def read_reply(
    text: str, files: Mapping[str, str], codebook: Codebook = _STANDARD, *, keep_cut: bool = False
) -> ParsedReply:
    """The findings in the reply's order. A located quote has the package's own text, file and line.

    A quote that is not there stays as the model gave it. A counterpart that is not there is dropped. Broken JSON costs
    only the finding that it is in. A reply that stops in the middle is "truncated", and gives its whole findings only
    with `keep_cut`.
    """
    if len(text) > MAX_REPLY:
        return ParsedReply("invalid", detail=f"The reply has more than {MAX_REPLY:,} characters.")
    listed = _findings_list(_without_thinking(text))
    if not isinstance(listed, ParsedReply):
        return _read_items(listed, files, codebook)
    whole = objects_with("chapter", text)
    if not whole or (listed.status == "truncated" and not keep_cut):
        return listed
    saved = _read_items(whole, files, codebook)
    if listed.status == "truncated":
        return replace(saved, status="truncated", detail=f"{listed.detail} {saved.detail}".strip())
    broken = max(1, len(re.findall(r'"chapter"\s*:', _without_thinking(text))) - len(whole))
    detail = f"The reply's JSON is broken. Findings that may have been lost: {broken}. {saved.detail}"
    return replace(saved, detail=detail.strip(), left_out=saved.left_out + broken)


def objects_with(key: str, text: str) -> list[dict[str, Any]]:
    """Each whole JSON object that has `key`, with its strings as typed, however broken the text around it is."""
    typed = _as_typed(_without_thinking(text[:MAX_REPLY]))
    found = []
    for start in islice(re.finditer(r'\{\s*"', typed), _MAX_OBJECTS):
        rest = typed[start.start() : start.start() + _MAX_OBJECT_LENGTH]
        with suppress(RecursionError, ValueError):
            item = _lower_keys(json.JSONDecoder(strict=False).raw_decode(_without_last_commas(rest))[0])
            if key in item:
                found.append(item)
    return found


def place_in(value: Any, files: Mapping[str, str]) -> Place | None:
    """Where the quote of a typed object, or a bare quote, is in the files. None if it is not there."""
    item = {"quote": value} if isinstance(value, str) else _lower_keys(value)
    if not _has_quote(item):
        return None
    place, found = _place(item, files, _shows_bare_latex(item["quote"]))
    return place if found else None


def text_in(item: dict[str, Any], key: str) -> str:
    """A field of a typed object as text, or "" if it is none."""
    typed = item.get(key)
    return _readings(typed, _shows_bare_latex(typed))[0].strip() if isinstance(typed, str) else ""


def _read_items(listed: list[Any], files: Mapping[str, str], codebook: Codebook) -> ParsedReply:
    items = [_lower_keys(item) for item in listed]
    is_unescaped = any(_shows_bare_latex(typed) for item in items for typed in _strings(item))
    confidences = [as_number(item.get("confidence")) or 0 for item in items]
    in_shares = all(each <= 1 for each in confidences) and any(0 < each < 1 for each in confidences)
    findings, located, kept, notes = [], [], [], []
    for number, item in enumerate(items, start=1):
        try:
            finding, found = _finding(item, files, is_unescaped, 100 if in_shares else 1, codebook)
        except ValueError as fault:
            notes.append(f"Finding {number} was left out: {fault}.")
            continue
        if finding.code is None and _label(item.get("code")) not in {"", "NULL", "NONE", finding.chapter}:
            notes.append(f"Finding {number} has a code that is not in chapter {finding.chapter}.")
        findings.append(finding)
        located.append(found)
        kept.append(item)
    return ParsedReply(
        status="ok" if findings or not items else "invalid",
        findings=tuple(findings),
        located=tuple(located),
        detail=" ".join(notes[:10]),
        left_out=len(items) - len(kept),
        items=tuple(kept),
    )


def _without_thinking(text: str) -> str:
    return _THINKING.sub("", text.removeprefix("\ufeff"))


def _as_typed(text: str) -> str:
    """JSON whose strings decode to the characters that were typed, backslashes included."""
    return re.sub(r"\\.", lambda match: "\\\\" + json.dumps(match[0][1])[1:-1], text, flags=re.DOTALL)


def _without_last_commas(typed: str) -> str:
    if not re.search(r",\s*+[\]}]", typed):
        return typed
    return _STRING_OR_LAST_COMMA.sub(lambda match: match[1] or " ", typed)


def _findings_list(text: str) -> list[Any] | ParsedReply:
    """The last list of findings that is not empty, with its strings as typed. Or else why there is none."""
    if re.fullmatch(r"(```\w*+)?\s*+\[\s*+\]\s*+(```)?", text.strip()):
        return []
    typed = _as_typed(text)
    decoder = json.JSONDecoder(strict=False)
    found: list[Any] | None = None
    broken, end = False, 0
    for start in islice((match.start() for match in _START.finditer(typed) if match.start() >= end), _MAX_ATTEMPTS):
        rest = _without_last_commas(typed[start:])
        is_answer = _ANSWER.match(rest)
        try:
            value, length = decoder.raw_decode(rest)
        except json.JSONDecodeError as fault:
            is_cut = fault.msg.startswith("Unterminated string") or _CUT_TAIL.fullmatch(rest, fault.pos)
            if is_cut and (is_answer or not (found or broken)):
                return ParsedReply("truncated", detail="The reply's JSON stops in the middle.")
            # What follows is part of the broken answer, unless it is a whole new one.
            broken, end = broken or bool(is_answer), start + 1
            continue
        except (RecursionError, ValueError):
            break
        end = start + length
        if isinstance(listed := _lower_keys(value).get("findings"), list):
            found = listed or found or []
        elif isinstance(value, list) and not (broken or found) and {"chapter", "code"} & set(_lower_keys(value[0])):
            found = value
    if found or (found is not None and not broken):
        return found
    if not broken and _REFUSAL.search(text[:500]):
        return ParsedReply("refused", detail=_clean(" ".join(text.split())[:200]))
    return ParsedReply(
        "invalid", detail="The reply's JSON is broken." if broken else "The reply holds no list of findings."
    )


def _finding(
    item: dict[str, Any], files: Mapping[str, str], is_unescaped: bool, scale: int, codebook: Codebook
) -> tuple[Finding, bool]:
    code = _label(item.get("code"))
    chapter = next((each for each in (_label(item.get("chapter"))[:3], code[:3]) if each in CHAPTERS), None)
    severity = _SEVERITIES.get(_label(item.get("severity")).lower())
    confidence = as_number(item.get("confidence"))
    if not _has_quote(item):
        raise ValueError("it has no quote")
    if chapter is None:
        raise ValueError(f"its chapter is none of {', '.join(CHAPTERS)}")
    if severity is None:
        raise ValueError(f"its severity is none of {', '.join(SEVERITIES)}")
    if confidence is None or not 0 <= confidence <= 100:
        raise ValueError("its confidence is not a number from 0 to 100")
    place, found = _place(item, files, is_unescaped)
    other = item.get("counterpart")
    other = {"quote": other} if isinstance(other, str) else _lower_keys(other)
    counterpart, other_found = _place(other, files, is_unescaped) if _has_quote(other) else (None, False)
    rationale = item.get("rationale")
    finding = Finding(
        quote=place.quote,
        file=place.file,
        line=place.line,
        chapter=chapter,
        code=next(
            (each for each in codebook.codes if each in {code, f"{chapter}-{code}"} and each[:3] == chapter), None
        ),
        rationale=_readings(rationale, is_unescaped)[0] if isinstance(rationale, str) else "",
        severity=severity,
        confidence=round(confidence * scale, 6),
        counterpart=counterpart if other_found else None,
    )
    return finding, found


def _place(item: dict[str, Any], files: Mapping[str, str], is_unescaped: bool) -> tuple[Place, bool]:
    """Verbatim text comes before canonical, and the named file before the others."""
    named = re.sub(r"\\+/?", "/", item["file"]).strip() if isinstance(item.get("file"), str) else ""
    line = as_number(item.get("line"))
    line = int(line) if line and 1 <= line < 1e9 else None
    path = f"/{named.lower()}"
    meant = [file for file in files if path.endswith(f"/{file.lower()}") or file.lower().endswith(path)]
    meant.sort(key=lambda file: (file != named, abs(len(file) - len(named))))
    readings = _readings(item["quote"], is_unescaped)
    exactly = sorted(readings, key=lambda reading: reading.endswith("\\") and not reading.endswith("\\\\"))
    # Stripped of its tab, the JSON reading of "\tau" is part of the LaTeX one, which must therefore come first.
    # An unknown command has no canonical form, so the word after a line break must not be taken for one.
    loosely = dict.fromkeys([_unescape(item["quote"]), *(readings if is_unescaped else readings[:1])])
    for group in (meant, [file for file in files if file not in meant]):
        exact = ((quote, file) for quote in exactly for file in group if quote.strip() and quote in files[file])
        near = ((quote, file) for quote in loosely for file in group if occurs(quote, files[file], file=file))
        if hit := next(exact, None) or next(near, None):
            quote, file = hit
            if (span := locate(quote, files[file], file=file, line=line)) is None:
                return Place(file, None, quote.strip()), True  # repeated, and the line does not say which
            return Place(file, files[file].count("\n", 0, span[0]) + 1, files[file][span[0] : span[1]]), True
    return Place(meant[0] if meant else _clean(named), line, readings[0]), False


def _readings(typed: str, is_unescaped: bool) -> list[str]:
    """What a string may mean, the likeliest first."""
    if "\\" not in typed:
        return [_clean(typed)]
    escaped, mixed = _unescape(typed, commands=False), _unescape(typed)
    bare, as_typed = _unescape(typed, row_ends=True), _unescape(typed, row_ends=True, controls=False)
    if not is_unescaped:
        likeliest = escaped
    elif re.search(r"\\\\[A-Za-z%]", typed):
        likeliest = mixed
    else:
        likeliest = bare
    return list(dict.fromkeys([likeliest, mixed, bare, escaped, as_typed, _clean(typed)]))


def _unescape(typed: str, *, commands: bool = True, row_ends: bool = False, controls: bool = True) -> str:
    r"""JSON's reading, except of known LaTeX `commands`, of `\\` with `row_ends`, and of `\n` without `controls`."""

    def one(match: re.Match[str]) -> str:
        name = match[0][1:]
        if name in {'"', "/"} or (name == "\\" and not row_ends):
            return name
        if re.fullmatch(r"u[0-9a-fA-F]{4}", name):
            return chr(int(name[1:], 16))
        if name[0] in _CONTROLS and controls and not (commands and _is_command(name)):
            return _CONTROLS[name[0]] + name[1:]
        return match[0]

    return _clean(_ESCAPE.sub(one, typed))


def _shows_bare_latex(typed: str) -> bool:
    r"""An escape that JSON lacks, or a command such as \beta or \times. `\nu` may well be a line that starts with u."""
    names = (match[0][1:] for match in _ESCAPE.finditer(typed))
    return any(
        not re.match(r'["\\/bfnrt]|u[0-9a-fA-F]{4}', name) or (name[0] in "bfrt" and _is_command(name))
        for name in names
    )


def _is_command(name: str) -> bool:
    return len(name) > 1 and (name[0] in "bf" or name in _commands())


@cache
def _commands() -> frozenset[str]:
    known = {macro.macroname for macro in get_default_latex_context_db().iter_macro_specs()}
    return frozenset(known | {"toprule", "tnote", "tiny", "num", "ne", "neq", "noindent", "ref", "right", "rm", "text"})


def _clean(text: str) -> str:
    """Joins surrogate pairs. A lone half could not be written to a file."""
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def _lower_keys(value: Any) -> dict[str, Any]:
    return {key.strip().lower(): each for key, each in value.items()} if isinstance(value, dict) else {}


def _strings(item: dict[str, Any]) -> Iterator[str]:
    for part in (item, _lower_keys(item.get("counterpart"))):
        yield from (part[key] for key in ("quote", "rationale") if isinstance(part.get(key), str))


def _has_quote(item: dict[str, Any]) -> bool:
    return isinstance(item.get("quote"), str) and bool(_unescape(item["quote"]).strip())


def _label(value: Any) -> str:
    return re.sub(r"[\s_]+", "-", value.strip().upper()) if isinstance(value, str) else ""


def as_number(value: Any) -> float | None:
    """A number, or the one that starts a string such as "85%" or "12-14"."""
    if isinstance(value, str):
        match = re.match(r"\s*(\d{1,9}(?:\.\d+)?)", value)
        return float(match[1]) if match else None
    with suppress(OverflowError):
        return float(value) if isinstance(value, int | float) and not isinstance(value, bool) else None
    return None
