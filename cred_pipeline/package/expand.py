"""Reads a document as TeX would: expands its macros, follows its includes and takes the branches that are printed.

It is not all of TeX. Counters and lengths have no values, and a group limits only a redefinition in the document's
body. Whatever it cannot follow is listed in `Reading.problems`.
"""

import operator
import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from cred_pipeline.package.latex import Stream, Token, raw
from cred_pipeline.package.macros import Input, Macro
from cred_pipeline.package.markup import source_tokens
from cred_pipeline.package.plain import FLOATS, TABULARS, is_known
from cred_pipeline.package.source import Source
from cred_utils.errors import CredError

MAX_FILE_DEPTH = 32
MAX_MACRO_DEPTH = 40

Finder = Callable[[list[str]], Source | None]  # gives the first of these paths that exists

_INCLUDES = {"input", "@@input", "@input", "include", "subfile", "subfileinclude", "SweaveInput"}
_INCLUDES |= {"expandableinput", "primitiveinput"}
_STYLES = {"usepackage": ".sty", "RequirePackage": ".sty", "documentclass": ".cls", "LoadClass": ".cls"}
_COMMAND = re.compile(r"[gex]?def|(?:new|renew|provide)(?:command|robustcmd)|Declare\w*Command|\w+DocumentCommand")
_ENVIRONMENT = re.compile(r"(?:re)?newenvironment|\w+DocumentEnvironment|(?:New|Renew)Environ")
# Commands and environments that the readers of prose and tables act on, however a paper restyles them.
_STRUCTURAL = re.compile(r"(?:sub)*(?:section|paragraph)|caption|footnote|appendix|item|label|\w*ref|\w+rule|hline")
_ENVIRONMENTS = {*FLOATS, *TABULARS, "document", "abstract", "figure", "figure*", "equation", "tablenotes", "minipage"}
_RESULT = re.compile(r"[0-9][.,][0-9]|&|\\begin\{tab")
_RELATIONS = {"=": operator.eq, "<": operator.lt, ">": operator.gt}


@dataclass(frozen=True)
class Include:
    """One command in `parent`. `path` is the file that it names, and `found` whether the package holds it."""

    parent: str
    start: int
    end: int
    path: str
    found: bool


@dataclass(eq=False)
class Reading:
    """A stream for each document, and all that was met on the way.

    `files` are in reading order, and `styles` are the paths of those that were read only for their definitions.
    `uses` holds each use of a macro without arguments, and each include of a file of one value, whose name is "".
    """

    streams: list[Stream] = field(default_factory=list)
    files: dict[str, Source] = field(default_factory=dict)
    styles: set[str] = field(default_factory=set)
    includes: list[Include] = field(default_factory=list)
    problems: list[tuple[Token, str]] = field(default_factory=list)
    uses: list[tuple[Token, str, Macro]] = field(default_factory=list)


def read_documents(documents: Sequence[Source], find: Finder) -> Reading:
    """Read each document, unless an earlier one includes it."""
    reading = Reading()
    for document in documents:
        if document.path not in reading.files:
            reading.streams.append(Stream(_Expander(document, find, reading, _prelude()).out))
    return reading


def source_stream(source: Source) -> Stream:
    """One file alone."""
    return Stream(_Expander(source, lambda paths: None, Reading(), _prelude()).out)


def source_macros(source: Source) -> dict[str, Macro]:
    """The macros that one file defines."""
    macros = _Expander(source, lambda paths: None, Reading(), _prelude()).macros
    return {name: each for name, each in macros.items() if isinstance(each, Macro) and each.defined.source is source}


@cache
def _prelude() -> dict[str, Macro | str]:
    source = Source("prelude.tex", Path(__file__).with_name("prelude.tex").read_text(encoding="utf-8"))
    return _Expander(source, lambda paths: None, Reading(), {}).macros


class _Expander:
    """`macros` maps a name to its macro, or to the name of the built-in command for which it stands."""

    def __init__(self, main: Source, find: Finder, reading: Reading, macros: dict[str, Macro | str]) -> None:
        self.main, self.find, self.reading = main, find, reading
        self.macros = dict(macros)
        self.doubtful: set[str] = set()  # names that were redefined under an unknown switch
        self.switches: list[tuple[Token, int | None]] = []  # those open; an unknown one has the length of `out`
        self.groups: list[dict[str, Macro | str]] = []  # the meanings that come back as each open group ends
        self.is_global = False
        self.open: list[str] = []
        self.in_style = False
        self.documents = 0
        self.input = Input()
        self.out: list[Token] = []
        self._read(main, list(source_tokens(main)))

    def _read(self, source: Source, tokens: list[Token]) -> None:
        if len(self.open) > MAX_FILE_DEPTH:
            raise CredError(f"{source.path} is included more than {MAX_FILE_DEPTH} levels deep.")
        self.reading.files.setdefault(source.path, source)
        if self.in_style:
            self.reading.styles.add(source.path)
        self.open.append(source.path)
        self._run(tokens)
        self.open.pop()

    def _run(self, tokens: list[Token]) -> None:
        switches = len(self.switches)
        self.input.push([*tokens, Token("eof", "", self.main, 0, 0)])
        while (token := self.input.stack.pop()).kind != "eof":
            if token.kind in ("{", "begin") and self.documents:
                self.groups.append({})
            elif token.kind in ("}", "end") and self.groups:
                self.macros.update(self.groups.pop())
            if token.kind == "macro":
                self._command(token)
            elif token.kind in ("begin", "end"):
                self._environment(token)
            elif token.kind == "unread":
                self._problem(token, token.text)
            else:
                self.out.append(token)
        unclosed = [(switch, length) for switch, length in self.switches[switches:] if length is not None]
        if unclosed and _RESULT.search(raw(self.out[unclosed[0][1] :])):
            self._problem(unclosed[0][0], "results stand under a switch that is never closed")
        del self.switches[switches:]

    def _expanded(self, tokens: list[Token]) -> list[Token]:
        """Tokens expanded apart from the output, and without the space that ends a command's name."""
        kept = [
            each for n, each in enumerate(tokens) if not (n and each.kind == "space" and tokens[n - 1].kind == "macro")
        ]
        if len(self.open) > MAX_FILE_DEPTH:
            return kept
        out, uses = self.out, len(self.reading.uses)
        self.out = []
        self.open.append("")
        self._run(kept)
        self.open.pop()
        expanded, self.out = self.out, out
        del self.reading.uses[uses:]
        return expanded

    def _text(self, tokens: list[Token] | None) -> str:
        return raw([each for each in self._expanded(tokens or []) if each.kind not in ("{", "}")]).strip()

    def _problem(self, token: Token, reason: str) -> None:
        if not self.in_style:
            self.reading.problems.append((token, reason))

    def _command(self, token: Token) -> None:
        name = self.macros.get(token.text, token.text)
        if isinstance(name, Macro):
            self._call(token, name)
        elif name in _INCLUDES:
            self._include(token)
        elif name in _STYLES:
            self._load_styles(token, _STYLES[name])
        elif _COMMAND.fullmatch(name):
            self._define(token)
        elif _ENVIRONMENT.fullmatch(name):
            self._define_environment(token)
        elif name == "let":
            alias = self.input.name()
            self.input.take("= ?")
            target = self.input.name()
            self._set(alias, self.macros.get(target, target))
        elif name == "global":
            self.is_global = True
        elif name == "newif":
            self._define_switch(token)
        elif name == "csname":
            self.input.push([token.placed("macro", self._text(self.input.until(token[:2], ("macro", "endcsname"))))])
        elif name == "expandafter":
            self._expand_after()
        elif self._is_switch(token):
            self._switch(token, name)
        elif name in ("else", "fi") and self.switches:
            self._end_branch(name)
        elif name == "endinput" and not self._is_unsure():
            self._end_file()
        elif name.removeprefix("end") in (*TABULARS, *FLOATS):
            self.out.append(token.placed("end" if name.startswith("end") else "begin", name.removeprefix("end")))
        else:
            self.out.append(token if name == token.text else token.placed("macro", name))

    def _call(self, token: Token, macro: Macro) -> None:
        if macro.body is None:
            self._problem(token, f"\\{token.text} takes its arguments in a form that is not read")
        elif token.depth >= MAX_MACRO_DEPTH or self.input.room <= 0:
            self._problem(token, "macros expand past the limit")
        else:
            if token.text in self.doubtful and _RESULT.search(raw(macro.body)):
                self._problem(token, f"\\{token.text} is defined under a switch whose value is not known")
            if not macro.shape and not self.in_style:
                self.reading.uses.append((token, token.text, macro))
            self.input.call(token, macro)

    def _expand_after(self) -> None:
        if self.input.peek().kind == "macro":
            held = self.input.argument()
            following = self.input.peek()
            is_expandable = following.text in ("csname", "else", "fi") or following.text in self.macros
            if following.kind == "macro" and is_expandable:
                self._command(self.input.argument()[0])
            self.input.push(held)

    def _end_file(self) -> None:
        while self.input.stack[-1].kind != "eof":
            self.input.stack.pop()

    # Definitions

    def _set(self, name: str, meaning: Macro | str) -> None:
        """A style file may define wrappers and values, but its use of TeX's internals would only print noise."""
        is_local, self.is_global = not self.is_global, False
        is_structural = _STRUCTURAL.fullmatch(name) or name.removeprefix("end") in _ENVIRONMENTS
        if is_structural and "\\input" not in _body(meaning):
            return
        if self.in_style and (is_known(name) or "@" in _body(meaning) and not _is_wrapper(_body(meaning))):
            return
        if self._is_unsure() and name in self.macros and _body(self.macros[name]) != _body(meaning):
            self.doubtful.add(name)
        elif not self._is_unsure():
            self.doubtful.discard(name)
        if is_local and self.groups and name in self.macros:
            self.groups[-1].setdefault(name, self.macros[name])
        self.macros[name] = meaning

    def _define(self, token: Token) -> None:
        self.input.take(r"\*")
        name = self.input.name()
        shape, defaults = self.input.signature(token)
        body = self.input.argument()
        if token.text in ("edef", "xdef") and not shape and not _is_wrapper(raw(body)):
            body = self._expanded(body)
        if token.text.lower().startswith("provide") and name in self.macros:
            return
        if token.text in ("gdef", "xdef"):
            self.is_global = True
        if shape is not None:
            self._set(name, Macro(token, shape, defaults, body))
        elif _is_wrapper(raw(body)):
            self._set(name, Macro(token, "", {}, None))

    def _define_environment(self, token: Token) -> None:
        """Its two halves are kept as the macros `begin NAME` and `end NAME`. One that hides its body has no end."""
        self.input.take(r"\*")
        name = self.input.name()
        shape, defaults = self.input.signature(token)
        first = self.input.argument()
        last = [] if token.text.endswith("Environ") else self.input.argument()
        is_hidden = bool(re.search(r"\\comment\b|\\setbox ?[0-9]", raw(first)))
        if token.text.endswith("Environ") or (shape or "").endswith("b"):
            marks = [n for n, each in enumerate(first) if each.text in ("BODY", f"#{(shape or '').find('b') + 1}")]
            is_hidden = not marks
            if marks:
                first, last = first[: marks[0]], first[marks[0] + 1 :] + last
        if name in _ENVIRONMENTS or (shape is None and not _is_wrapper(raw(first))):
            return
        self._set(f"begin {name}", Macro(token, (shape or "").rstrip("b"), defaults, None if shape is None else first))
        self._set(f"end {name}", "hidden" if is_hidden else Macro(token, "", {}, last))

    def _environment(self, token: Token) -> None:
        macro = self.macros.get(f"{token.kind} {token.text}")
        if token.kind == "begin" and self.macros.get(f"end {token.text}") == "hidden":
            hidden = self.input.until(token[:2], ("end", token.text))
            del self.groups[-1:]
            if f"end {token.text}" in self.doubtful and _RESULT.search(raw(hidden or [])):
                self._problem(token, f"whether the environment {token.text} is printed is not known")
        elif isinstance(macro, Macro):
            self.out.append(token.placed("par", " "))
            self._call(token, macro)
        elif token[:2] == ("end", "document") and self.documents <= 1 and len(self.open) == 1:
            self._end_file()
        else:
            if token.text == "document":
                self.documents += 1 if token.kind == "begin" else -1
            self.out.append(token)

    # Includes

    def _paths(self, token: Token, name: str) -> list[str]:
        """Where TeX might find a file: beside the document or the including file, on \\input@path, or at the top."""
        home = posixpath.dirname(self.main.path)
        listed = re.findall(r"\{([^{}]*)\}", _body(self.macros.get("input@path", "")))
        folders = [home, posixpath.dirname(token.source.path), *(posixpath.join(home, each) for each in listed), ""]
        names = [name] if name.lower().endswith((".tex", ".sty", ".cls")) else [f"{name}.tex", name]
        return [posixpath.normpath(posixpath.join(folder, each)) for folder in folders for each in names]

    def _include(self, token: Token) -> None:
        named = self.input.group()
        if named is None:  # TeX's own form, in which a space ends the name
            self.input.skip_spaces()
            named = []
            while (after := self.input.stack[-1]).kind == "text" or isinstance(self.macros.get(after.text), Macro):
                if after.text.startswith(" ") or after.kind not in ("text", "macro"):
                    break
                named += self.input.take(r'"[^"]*"|\S+') or [self.input.stack.pop()]
        if named and named[-1].source is token.source and token.depth == 0:
            is_braced = token.source.text.startswith("}", named[-1].end)
            token = token._replace(end=named[-1].end + 1 if is_braced else named[-1].end)
        name = self._text(named).replace("\\_", "_").replace("\\relax", "").replace('"', "")
        name = name.replace("\\jobname", posixpath.splitext(posixpath.basename(self.main.path))[0])
        if not name or "\\" in name or name.startswith("|"):
            self._problem(token, f"the name of an included file is computed: {raw(named).strip() or token.text}")
            return
        paths = self._paths(token, name)
        source = self.find(paths)
        if not self.in_style:
            path = source.path if source else paths[0]
            self.reading.includes.append(Include(token.source.path, token.start, token.end, path, bool(source)))
        if source and source.path not in self.open:
            self._read_included(token, source)

    def _read_included(self, use: Token, source: Source) -> None:
        """A file of one short line is a value, such as a coefficient, and takes the offsets of its use."""
        if source.path in self.reading.files:
            self.input.room -= len(source.text) // 4 + 1  # about its count of tokens
            if self.input.room <= 0:
                self._problem(use, "files are included more often than the limit allows")
                return
        tokens = list(source_tokens(source))
        is_short = re.fullmatch(r"[^\n&]{0,80}", source.uncommented.strip())
        if is_short and not re.search(r"(?i)\\(?:\w*(?:input|def|command)|let|new)", source.text):
            while tokens and tokens[-1].kind in ("space", "par"):
                tokens.pop()
            if tokens:
                self.reading.uses.append((use, "", Macro(tokens[0], "", {}, tokens)))
            tokens = [use.placed(*token[:2]) for token in tokens]
        self._read(source, tokens)

    def _load_styles(self, token: Token, suffix: str) -> None:
        self.input.group("[")
        for name in self._text(self.input.group()).split(","):
            source = self.find(self._paths(token, name.strip() + suffix))
            if source and source.path not in self.open:
                was_in_style, length, room = self.in_style, len(self.out), self.input.room
                self.in_style = True
                self._read_included(token, source)
                self.in_style = was_in_style
                if not was_in_style:
                    self.input.room = room
                del self.out[length:]

    # Switches

    def _define_switch(self, token: Token) -> None:
        name = self.input.name()
        self._set(name, "iffalse")
        for value in ("true", "false"):
            body = [token.placed("macro", each) for each in ("let", name, f"if{value}")]
            self.macros[name.removeprefix("if") + value] = Macro(token, "", {}, body)

    def _is_switch(self, token: Token) -> bool:
        """Whether a command that was just read ends with \\fi. A package's own tests take their branches in braces."""
        name = self.macros.get(token.text, token.text)
        if not isinstance(name, str) or not name.startswith("if") or name == "iff":
            return False
        return name in ("iftrue", "iffalse", "ifmmode") or name.startswith("if@") or self.input.stack[-1].kind != "{"

    def _is_unsure(self) -> bool:
        return any(length is not None for _, length in self.switches)

    def _switch(self, token: Token, name: str) -> None:
        value = None if token.text in self.doubtful else self._test(token, name)
        if value is None:
            self.switches.append((token, len(self.out)))
        elif value or self._skip_branch() == "else":
            self.switches.append((token, None))

    def _test(self, token: Token, name: str) -> bool | None:
        """The value of a switch, or None if it is not known."""
        match name:
            case "iftrue" | "iffalse" | "ifmmode":
                return name != "iffalse"
            case "ifdefined":
                return self.input.name() in self.macros
            case "ifcsname":
                return self._text(self.input.until(token[:2], ("macro", "endcsname"))) in self.macros
            case "ifx":
                meanings = [self.macros.get(each, each) for each in (self.input.name(), self.input.name())]
                left, right = (raw(each.body or []) if isinstance(each, Macro) else None for each in meanings)
                return None if left is None and right is None and not _is_undefined(meanings) else left == right
            case "if":
                return _compare(f"{self._text(self.input.argument())}={self._text(self.input.argument())}")
            case "ifnum" | "ifdim":
                sides = [
                    self.input.take(each) or self.input.argument()
                    for each in (" ?[-.0-9a-z]+", " ?[<=>]", " ?[-.0-9]+ ?")
                ]
                return _compare("".join(map(self._text, sides)))
            case "if@test":
                return _compare(self._text(self.input.argument()))
            case "if@empty":
                return not raw(self.input.argument()).strip("{} ")
            case "if@file":
                paths = self._paths(token, file := self._text(self.input.argument()))
                if not (source := self.find(paths)) and file.endswith(".tex") and not self.in_style:
                    self.reading.includes.append(Include(token.source.path, token.start, token.end, paths[0], False))
                return bool(source)
        return None

    def _skip_branch(self) -> str:
        """Drop the tokens up to the matching \\else or \\fi, and return which it was."""
        opened = self.input.stack[-1]
        depth = 0
        while self.input.stack[-1].kind != "eof":
            token = self.input.stack.pop()
            if token.kind != "macro":
                continue
            if token.text in ("newif", "let"):
                self.input.name()
            elif self._is_switch(token):
                depth += 1
            elif token.text in ("else", "fi") and depth == 0:
                return token.text
            elif token.text == "fi":
                depth -= 1
        self._problem(opened, "a switch hides the rest of the file, as it is never closed")
        return "fi"

    def _end_branch(self, name: str) -> None:
        """Under an unknown switch both branches are read. Their results are dropped, since either may be unprinted."""
        switch, length = self.switches[-1]
        if length is None:
            self.switches.pop()
            if name == "else":
                self._skip_branch()
        elif name == "fi":
            self.switches.pop()
            if (self.documents or self.main.suffix != ".tex") and _RESULT.search(raw(self.out[length:])):
                self._problem(switch, "results stand under a switch whose value is not known")
                del self.out[length:]


def _body(meaning: Macro | str) -> str:
    return meaning if isinstance(meaning, str) else raw(meaning.body or [])


def _is_wrapper(body: str) -> bool:
    """Whether a macro's body may print a table, a file or a stored value."""
    return bool(re.search(r"input\b|\\include\b|\\begin\{(?:tab|longtab)|\\(?:csname|csuse|csdef|@name)[^#]*#", body))


def _is_undefined(meanings: list[Macro | str]) -> bool:
    """Whether \\ifx compares with one of the idioms for an undefined command."""
    return any(each in ("undefined", "@undefined", "relax") for each in meanings)


def _compare(test: str) -> bool | None:
    """The value of `A=B`, `A<B` or `A>B` for whole numbers, and of `A=B` for words. Any other test is not known."""
    if numbers := re.fullmatch(r"\s*(-?[0-9]{1,9})\s*([<=>])\s*(-?[0-9]{1,9})\s*", test):
        return bool(_RELATIONS[numbers[2]](int(numbers[1]), int(numbers[3])))
    words = re.fullmatch(r"([^\\=]*)=([^\\=]*)", test)
    return words[1] == words[2] if words else None
