"""The scripts of a package together: where a name gets its value, and what that value can be."""

import operator
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice, product
from typing import Any

from cred_pipeline.package.code.node import Node
from cred_pipeline.package.code.trees import parse
from cred_pipeline.package.source import Source

HOLE = "\N{OBJECT REPLACEMENT CHARACTER}"  # stands for the part of a string that is not known
MAX_VALUES = 24
MAX_LENGTH = 3000
MAX_DEPTH = 40

Value = str | float | bool | tuple[Any, ...]

_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if b else float("nan"),
}
_UNCHANGED = {
    *("as.Date", "ymd", "as.numeric", "as.integer", "as.character", "unlist", "I"),
    *("str", "int", "float", "Path", "Timestamp", "to_datetime", "normalizePath", "unique", "as.IDate"),
}
_MAPS = {"lapply", "sapply", "vapply", "mclapply", "map", "map_df", "map_dfr", "map_dbl", "map_chr", "walk"}


class Program:
    """Scripts are taken to run in the order given. A name that its own script does not set is sought in the others."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.trees = {source.path: parse(source) for source in sources}
        self.nodes = [node for tree in self.trees.values() for node in tree.walk()]
        self._calls: dict[str, list[Node]] = defaultdict(list)
        self._bindings: dict[tuple[Node, str], list[Node]] = defaultdict(list)
        self._globals: dict[str, dict[str, Node]] = defaultdict(dict)
        self._values: dict[Node, tuple[Value, ...]] = {}
        self._depth = 0
        for node in self.nodes:
            if node.kind == "call":
                self._calls[node.name].append(node)
            elif node.kind == "parameter" and node.parent:
                self._bindings[node.parent, node.name].append(node)
            elif node.kind in {"assign", "for"} and node.name != ":=":
                target, scope = node.children[0], _scope(node)
                for name in target.children if target.kind == "list" else [target]:
                    if name.kind == "name":
                        self._bindings[scope, name.name].append(node)
                        if scope.parent is None and node.kind == "assign":
                            self._globals[name.name][node.source.path] = node
        for bindings in self._bindings.values():
            bindings.sort(key=_takes_effect)

    def calls(self, *names: str) -> list[Node]:
        return [call for name in names for call in self._calls.get(name, ())]

    def definitions(self, name: Node) -> list[Node]:
        """The `assign`, `for` and `parameter` nodes that may have set a name where it is used, the latest first."""
        above = list(name.ancestors())
        for loop in above:
            if loop.kind == "for" and loop.children[0].name == name.name and name.end < loop.children[0].start:
                return [loop]  # a comprehension, whose variable is written after its use
        scopes = [node for node in above if node.kind == "function" or node.parent is None]
        for scope in scopes:
            bindings = self._bindings.get((scope, name.name), [])
            before = bisect_right(bindings, name.start, key=_takes_effect)
            found = []
            for binding in reversed(bindings[max(0, before - MAX_VALUES) : before]):
                found.append(binding)
                branch = next((node for node in (binding, *binding.ancestors()) if _is_branch(node)), None)
                if branch is None or branch in above:
                    break
            if found or (bindings and scope is not scopes[0]):
                return found or bindings[-1:]
        elsewhere = self._globals.get(name.name, {})
        return [node for path, node in islice(elsewhere.items(), MAX_VALUES) if path != name.source.path][::-1]

    def passed(self, parameter: Node) -> list[Node]:
        """The argument, or else the default, that each call of its function by name gives to a parameter."""
        function = parameter.parent
        owner = function.parent if function else None
        if not function or not owner or owner.kind != "assign":
            return []
        names = [each.name for each in function.children[:-1]]
        given = [call.bind(*names).get(parameter.name) for call in self.calls(owner.children[0].name)[:100]]
        return [node for node in given if node] + (parameter.children if None in given or not given else [])

    def constant(self, node: Node | None) -> Value | None:
        """The one value that an expression has, or None if it has several or any part is unknown."""
        values = self.values(node)
        return values[0] if len(values) == 1 and HOLE not in str(values[0]) else None

    def values(self, node: Node | None) -> tuple[Value, ...]:
        """What an expression can be, over loops, branches and calls. HOLE marks what is unknown, in whole or part.

        A vector is a tuple, and a number is a float.
        """
        if node is None or self._depth > MAX_DEPTH:
            return (HOLE,)
        if node not in self._values:
            self._values[node] = (HOLE,)
            self._depth += 1
            found = list(dict.fromkeys(islice(self._evaluate(node), MAX_VALUES + 1)))
            self._depth -= 1
            if len(found) > MAX_VALUES:
                found[-1] = HOLE
            self._values[node] = tuple(HOLE if _too_long(value) else value for value in found) or (HOLE,)
        return self._values[node]

    def _combinations(self, nodes: Iterable[Node]) -> Iterable[tuple[Value, ...]]:
        return product(*map(self.values, nodes))

    def _evaluate(self, node: Node) -> Iterable[Value]:
        match node.kind:
            case "literal":
                return [() if node.value is None else node.value]
            case "name" if node.name in {"T", "F"} and not self.definitions(node):
                return [node.name == "T"]
            case "name":
                return (value for binding in self.definitions(node) for value in self._bound(binding))
            case "binary":
                return (_operate(node.name, *pair) for pair in self._combinations(node.children))
            case "unary" if node.name == "-":
                return (_operate("-", 0.0, value) for value in self.values(node.children[0]))
            case "template":
                return ("".join(map(as_text, parts)) for parts in self._combinations(node.children))
            case "list":
                return map(_flat, self._combinations(node.children))
            case "if":
                return (value for branch in node.children[1:] for value in self.values(branch))
            case "block" if node.children:
                return self.values(node.children[-1])
            case "index" if len(node.children) == 2:
                first = 0 if node.source.language == "Python" else 1
                return (item for x, i in self._combinations(node.children) for item in _pick(x, i, first))
            case "call":
                return self._call(node)
        return []

    def _bound(self, binding: Node) -> Iterable[Value]:
        if binding.kind == "parameter":
            mapper = binding.parent.parent if binding.parent else None
            if mapper and mapper.is_call(*_MAPS):
                return [item for value in self.values(mapper.children[0]) for item in as_items(value)]
            return [value for node in self.passed(binding) for value in self.values(node)] or [HOLE]
        if binding.children[0].kind != "name" or binding.name not in {"", "="}:
            return [HOLE]
        values = self.values(binding.children[1])
        return [item for value in values for item in as_items(value)] if binding.kind == "for" else values

    def _call(self, call: Node) -> Iterable[Value]:
        name, given = call.name, call.positional
        if name in _UNCHANGED and given:
            return self.values(given[0])
        if name in {"c", "list"}:
            return map(_flat, self._combinations(call.arguments))
        if name in {"paste", "paste0", "str_c", "file.path", "here", "path"}:
            default = {"paste": " ", "paste0": "", "str_c": ""}.get(name, "/")
            sep, collapse = (self.constant(call.argument(key)) for key in ("sep", "collapse"))
            return (_paste(parts, default if sep is None else sep, collapse) for parts in self._combinations(given))
        if name == "join" and call.receiver:
            sep = "/" if call.receiver.name == "path" else self.values(call.receiver)[0]
            return (as_text(sep).join(map(as_text, _flat(parts))) for parts in self._combinations(given))
        if name == "sprintf" and given:
            return (_operate("%", parts[0], parts[1:]) for parts in self._combinations(given))
        if name in {"glue", "str_glue"} and given:
            return (text for parts in self._combinations(given) for text in self._fill(_paste(parts, "", None), call))
        if name in {"seq", "range"} and len(call.arguments) == 2 and (name == "seq") == (call.source.language == "R"):
            ends = self._combinations(call.arguments)
            return (_operate(":", low, _operate("-", high, float(name == "range"))) for low, high in ends)
        return []

    def _fill(self, text: Value, where: Node) -> Iterable[str]:
        """`text` with each slot replaced by a value of the variable that it names, as seen from `where`."""
        pieces = re.split(r"\{([^{}]*)\}", as_text(text))
        names = [Node(where.source, "name", where.start, where.end, name, parent=where) for name in pieces[1::2]]
        for values in islice(self._combinations(names), MAX_VALUES):
            pieces[1::2] = map(as_text, values)
            yield "".join(pieces)


@lru_cache(maxsize=256)
def read_program(script: Source) -> Program:
    """The Program of one script alone, shared between those who ask."""
    return Program([script])


def as_items(value: Value) -> tuple[Value, ...]:
    return value if isinstance(value, tuple) else (value,)


def as_text(value: Value) -> str:
    """A number as R would paste it, and a vector as its items."""
    if isinstance(value, tuple):
        return " + ".join(map(as_text, value))
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _scope(node: Node) -> Node:
    return next(above for above in node.ancestors() if above.kind == "function" or above.parent is None)


def _takes_effect(binding: Node) -> int:
    return binding.children[1].end if binding.kind == "for" else binding.end


def _is_branch(node: Node) -> bool:
    return node.parent is not None and node.parent.kind == "if"


def _too_long(value: Value) -> bool:
    return isinstance(value, str | tuple) and len(value) > MAX_LENGTH


def _flat(values: Iterable[Value]) -> tuple[Value, ...]:
    return tuple(item for value in values for item in as_items(value))


def _pick(vector: Value, index: Value, first: int) -> tuple[Value, ...]:
    if isinstance(vector, tuple) and isinstance(index, float) and first <= index < len(vector) + first:
        return (vector[int(index) - first],)
    return (*vector, HOLE) if isinstance(vector, tuple) and isinstance(index, str) else (HOLE,)


def _paste(parts: tuple[Value, ...], sep: Value, collapse: Value | None) -> Value:
    columns = [as_items(part) for part in parts if part != ()]
    count = max(map(len, columns), default=1)
    rows = [as_text(sep).join(as_text(column[i % len(column)]) for column in columns) for i in range(count)]
    if isinstance(collapse, str):
        return collapse.join(rows)
    return rows[0] if count == 1 else tuple(HOLE if _too_long(row) else row for row in rows)


def _operate(symbol: str, left: Value, right: Value) -> Value:
    if isinstance(left, float) and isinstance(right, float):
        if symbol == ":" and abs(right - left) < MAX_LENGTH:
            step = 1 if right >= left else -1
            return tuple(left + step * i for i in range(int(abs(right - left)) + 1))
        return _ARITHMETIC[symbol](left, right) if symbol in _ARITHMETIC else HOLE
    if symbol == "%" and isinstance(left, str):
        items = iter(as_items(right))
        return re.sub(r"%[-+ 0-9.]*[sdfgi]", lambda _: as_text(next(items, HOLE)), left)
    if symbol == "+" and isinstance(left, tuple):
        return left + as_items(right)
    if symbol in {"+", "/"} and isinstance(left, str) and isinstance(right, str) and {left, right} != {HOLE}:
        return left + ("/" if symbol == "/" else "") + right
    return HOLE
