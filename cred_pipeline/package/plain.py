"""Turns LaTeX tokens into plain text that remembers where each character came from."""

import re
import unicodedata
from array import array
from bisect import bisect_left
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

from pylatexenc.latex2text import get_default_latex_context_db

from cred_pipeline.package.latex import Span, Stream, Token
from cred_pipeline.package.numbers import Number, find_numbers
from cred_pipeline.package.source import Source
from cred_utils.codebook import Place

REF, CITE, COMPUTED = "[ref]", "[cite]", "[computed]"
FLOATS = {"table", "table*", "sidewaystable", "sidewaystable*", "wraptable", "threeparttable", "ThreePartTable"}
TABULARS = {
    **dict.fromkeys(["tabular", "longtable", "supertabular", "xtabular", "tabu", "longtabu"], "[{"),
    **dict.fromkeys(["tabular*", "tabularx", "tabulary", "xltabular"], "{[{"),
    **dict.fromkeys(["tblr", "talltblr", "longtblr", "booktabs", "talltabs", "longtabs", "NiceTabular"], "[{"),
}

_REFERENCES = {"ref", "cref", "Cref", "autoref", "Autoref", "eqref", "vref", "Vref", "nameref", "pageref", "subref"}
_SHAPES = {
    "{": "adjustbox label index thanks phantom hphantom vphantom cline hhline noalign url bibliography "
    "include pagestyle thispagestyle pagenumbering linespread setstretch sisetup graphicspath hypersetup href tnote "
    "bibliographystyle input geometry rowfont fontfamily date author title addbibresource stepcounter "
    "refstepcounter TblrNote Sexpr",
    "[{": "footnote footnotetext color textcolor cellcolor rowcolor colorbox arrayrulecolor captionsetup usepackage "
    "externaldocument documentclass rotatebox todo SetCell SetRow",
    "*[{": "includegraphics hspace vspace caption subcaption",
    "{{": "multicolumn setlength addtolength setcounter addtocounter fontsize numberwithin counterwithin",
    "*{{": "resizebox",
    "{[": "scalebox raisebox",
    "{{{": "addcontentsline specialrule definecolor",
    "[": "toprule midrule bottomrule addlinespace makecell thead shortstack num tablenum numprint footnotemark item "
    "hyperref linebreak pagebreak printbibliography SI qty",
    "[({": "cmidrule",
    "[{{": "rule",
    "[[[{": "parbox",
    "[[": "makebox",
    "[{[{[": "multirow",
}
_DROPPED = {name: shape for shape, names in _SHAPES.items() for name in names.split()}
_ENVIRONMENT_SHAPES = {
    **TABULARS,
    **dict.fromkeys(["minipage", "subtable", "subfigure", "array", "adjustbox", "spacing"], "[[[{"),
    **dict.fromkeys(["adjustwidth", "wraptable", "wrapfigure"], "[{[{"),
}
_SYMBOLS = {
    **dict.fromkeys(["\\", " ", "\n", ";", ":", "quad", "qquad", "newline", "par", "item", "hfill", "enspace"], " "),
    **dict.fromkeys(["ast", "star", "bigstar", "textasteriskcentered"], "*"),
    **{name: name for name in ["log", "ln", "exp", "max", "min", "Pr", "%", "&", "$", "#", "_", "{", "}"]},
    **{",": "\u2009", "thinspace": "\u2009", "textminus": "−", "textless": "<", "textgreater": ">", "lt": "<"},
    **{"gt": ">", "percent": "%", "sim": "~", "textbackslash": "", "!": "", "-": "", "textsuperscript": "^"},
    **{"textsubscript": "_", "le": "≤", "ge": "≥", "euro": "€", "checkmark": "✓", "today": "", "maketitle": ""},
    **{"Sexpr": COMPUTED, "and": " ", "slash": "/", "textpm": "±", "ddagger": "‡"},
}
# Commands that change only the look of what follows.
_STYLES = re.compile(
    r"(?:text|math)?(?:bf|it|rm|sf|tt|sc|sl|up|md|normal)(?:series|shape|family|font)?|em|tiny|small|large|huge"
    r"|(?:footnote|script|normal)size|(?:display|text|script)style|[lrc]lap|[mhf]box|ragged(?:left|right)|centering"
    r"|(?:un)?bold(?:math|symbol)|bm|\w*(?:line|rule)|\w*(?:indent|strut|skip|break|fill?|space|width)|sym|relax"
    r"|arraybackslash|tabularnewline|cr|end(?:first|last)?(?:head|foot)|[bB]igg?[lr]?|left|right|protect|smash|hl|hss"
    r"|morecmidrules|else|fi|[be]group|(?:begin|end)group|tabcolsep|ensuremath|[dt]frac|ding|captionof",
    re.IGNORECASE,
)
_STARS = str.maketrans("∗⁎★☆⋆＊✱", "*******")
_ACCENTS = {"'": "\u0301", "`": "\u0300", '"': "\u0308", "^": "\u0302", "~": "\u0303", "c": "\u0327", "v": "\u030c"}


@dataclass(frozen=True, eq=False)
class Text:
    """Plain text from one file. A reference reads "[ref]" and a citation "[cite]"; maths loses its `$` and braces."""

    source: Source
    plain: str
    starts: "array[int]" = field(repr=False)
    ends: "array[int]" = field(repr=False)
    marks: tuple[tuple[int, str], ...] = ()  # each label referred to, after its position in `plain`
    decimal_commas: bool = False

    def span(self, start: int = 0, end: int | None = None) -> Span:
        """The offsets in the source of `plain[start:end]`, which must not be empty."""
        return min(self.starts[start:end]), max(self.ends[start:end])

    def place(self, start: int = 0, end: int | None = None) -> Place:
        """The verbatim LaTeX behind `plain[start:end]`."""
        return self.source.place(*self.span(start, end))

    def cut(self, start: int, end: int) -> "Text":
        marks = tuple((at - start, label) for at, label in self.marks if start <= at < end)
        starts, ends = self.starts[start:end], self.ends[start:end]
        return Text(self.source, self.plain[start:end], starts, ends, marks, self.decimal_commas)

    @cached_property
    def numbers(self) -> tuple[Number, ...]:
        """Their offsets count characters of `plain`."""
        return find_numbers(self.plain, decimal_commas=self.decimal_commas)

    def in_source(self, number: Number) -> Number:
        """One of `numbers`, with its offsets in the source."""
        start, end = self.span(number.start, number.end)
        return replace(number, start=start, end=end)


_symbols = cache(get_default_latex_context_db)


@cache
def _symbol(name: str) -> str:
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    symbol = getattr(_symbols().get_macro_spec(name), "simplify_repl", None)
    return symbol if isinstance(symbol, str) and len(symbol) == 1 else ""


@cache
def is_known(name: str) -> bool:
    """Whether `render` knows what a command prints."""
    if name in _SYMBOLS or name in _DROPPED or name in _REFERENCES or "cite" in name.lower() or len(name) == 1:
        return True
    return bool(_STYLES.fullmatch(name) or _symbols().get_macro_spec(name))


class _Writer:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.parts: list[str] = []
        self.starts, self.ends = array("i"), array("i")
        self.marks: list[tuple[int, str]] = []

    def write(self, text: str, token: Token, end: int = 0) -> None:
        if not text or (text.isspace() and (not self.parts or self.parts[-1].isspace())):
            return
        start, end = token.start, max(end, token.end)
        if not self.parts:
            self.source = token.source
        elif token.source is not self.source:
            start = end = self.ends[-1]
        self.parts.append(text)
        if end - start == len(text) and token.kind == "text":
            self.starts.extend(range(start, end))
            self.ends.extend(range(start + 1, end + 1))
        else:
            self.starts.extend([start] * len(text))
            self.ends.extend([end] * len(text))

    def text(self) -> Text:
        plain = "".join(self.parts).translate(_STARS)
        whole = Text(self.source, plain, self.starts, self.ends, tuple(self.marks))
        if raised := {match.start() for match in re.finditer(r"\^(?= ?[*†‡])", plain)}:
            kept = [n for n in range(len(plain)) if n not in raised]
            starts, ends = (array("i", [offsets[n] for n in kept]) for offsets in (self.starts, self.ends))
            marks = tuple((bisect_left(kept, at), label) for at, label in self.marks)
            whole = Text(self.source, "".join(plain[n] for n in kept), starts, ends, marks)
        return whole.cut(0, len(whole.plain.rstrip())) if plain[-1:].isspace() else whole


def after_command(stream: Stream, index: int) -> int:
    """The index after a command or `\\begin` and those of its arguments that print nothing."""
    token = stream.tokens[index]
    if token.kind == "begin":
        return stream.arguments(index, _ENVIRONMENT_SHAPES.get(token.text, "["))[1]
    if token.text == "\\":
        (_, gap), after = stream.arguments(index, "*[")
        return after if re.fullmatch(r"[-+. 0-9]*(?:[a-z]{2}|\\[a-z]+) ?", stream.raw(gap)) else index + 1
    if token.text == "tnote" and re.search(r"\*|\\ast|\\star", stream.raw(stream.arguments(index, "{")[0][0])):
        return index + 1
    return stream.arguments(index, _DROPPED.get(token.text, ""))[1]


def render(stream: Stream, span: Span) -> Text:
    """The text that a span of a stream prints, without its footnotes and captions. The stream must not be empty."""
    tokens = stream.tokens
    index, stop = span
    out = _Writer(tokens[min(index, len(tokens) - 1)].source)
    in_math = False
    accent = ""
    while index < stop:
        token = tokens[index]
        kind, word = token.kind, token.text
        after = index + 1
        if kind == "text":
            if accent:
                word, accent = unicodedata.normalize("NFC", word[0] + accent)[0] + word[1:], ""
            out.write(word.replace("-", "−") if in_math else word, token)
        elif kind in ("space", "par", "&", "end"):
            out.write(" ", token)
        elif kind in ("[", "]"):
            out.write(kind, token)
        elif kind == "$":
            in_math = not in_math
        elif kind == "begin":
            after = after_command(stream, index)
        elif kind == "macro" and (word in _REFERENCES or "cite" in word.lower()):
            (*_, keys), after = stream.arguments(index, "*[[{")
            if word in _REFERENCES:
                out.marks += [(len(out.starts), key.strip()) for key in stream.raw(keys).split(",")]
            last = tokens[after - 1]
            out.write(REF if word in _REFERENCES else CITE, token, last.end if last.source is token.source else 0)
        elif kind == "macro":
            accent = _ACCENTS.get(word, "")
            out.write("" if accent else _symbol(word), token)
            after = after_command(stream, index)
        index = after
    return out.text()
