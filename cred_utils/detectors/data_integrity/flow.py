"""Follows data through assignments, pipes, joins, functions and saved files to the models and exhibits."""

import heapq
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from cred_utils.detectors.data_integrity.syntax import root_name, strings
from cred_utils.package.code import HOLE, Node, Program

_READS = re.compile(r"readRDS|fread|qread|vroom|import|read[._]\w+")
WRITES = re.compile(r"saveRDS|fwrite|qsave|write[._]\w+|to_(?:csv|parquet|pickle|stata|feather|excel|latex)")
_COMBINES = re.compile(
    r"(?:left|right|inner|full|st)_join|merge|join|bind_(?:rows|cols)|[rc]bind|rbindlist|concat|list|c|do\.call|Reduce"
    r"|data\.frame|data\.table|tibble|DataFrame|tryCatch|rows_\w+|[lsm]apply|p?map\w*|Map|with|svydesign"
)
_COUNTS = {"nrow", "ncol", "length", "len", "n_distinct", "uniqueN", "names", "colnames"}


class Flow:
    """A graph over the nodes of a program. Branches are all taken, and a function's calls are not told apart."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._order = {node: index for index, node in enumerate(program.nodes)}
        self._inputs: dict[Node, list[Node]] = {}
        self._updates: dict[tuple[Node, str], list[Node]] = defaultdict(list)
        self._written: dict[str, list[Node]] = defaultdict(list)
        self._named: dict[str, list[Node]] = defaultdict(list)
        self._previous: dict[Node, Node] = {}
        for node in program.nodes:
            if node.source.language == "Stata":
                self._note_command(node)
            elif name := _updated(node):
                self._updates[_scope(node), name.name].append(node)
            elif node.kind == "call" and WRITES.fullmatch(node.name) and node.children:
                for file in self.files(node):
                    self._written[file].append(node.children[0])
            elif node.kind == "function" and node.parent and node.parent.kind == "assign":
                self._named[node.parent.children[0].name].append(node)
        for updates in self._updates.values():
            updates.sort(key=_end)

    def upstream(self, ends: Iterable[Iterable[Node]]) -> dict[Node, int]:
        """For each node that feeds any of `ends`, a set of bits: bit i says that it feeds the i-th."""
        bits: dict[Node, int] = defaultdict(int)
        for index, nodes in enumerate(ends):
            for node in nodes:
                bits[node] |= 1 << index
        waiting = {self._order[node] for node in bits if node in self._order}
        queue = sorted(-index for index in waiting)
        while queue:
            waiting.remove(index := -heapq.heappop(queue))
            node = self._program.nodes[index]
            for earlier in self.inputs(node):
                if bits[node] & ~bits[earlier]:
                    bits[earlier] |= bits[node]
                    if (position := self._order[earlier]) not in waiting:
                        waiting.add(position)
                        heapq.heappush(queue, -position)
        return dict(bits)

    def inputs(self, node: Node) -> list[Node]:
        """The nodes whose rows or elements `node` may hold."""
        if node not in self._inputs:
            self._inputs[node] = list(self._find_inputs(node))
        return self._inputs[node]

    @cached_property
    def reads(self) -> list[Node]:
        calls = (node for node in self._program.nodes if node.kind == "call")
        return [call for call in calls if _READS.fullmatch(call.name) or call.name == "use"]

    def outside_reads(self) -> list[Node]:
        """The calls that read a file which no script is seen to write."""
        return [call for call in self.reads if not any(file in self._written for file in self.files(call))]

    def functions(self, call: Node) -> list[Node]:
        """The package's own functions that a call may be of."""
        functions = self._named.get(call.name, [])
        return ([each for each in functions if each.source is call.source] or functions)[-3:]

    def _find_inputs(self, node: Node) -> Iterator[Node]:
        if node.source.language == "Stata":
            yield from filter(None, [self._previous.get(node)])
            if node.is_call("use", "merge", "append", "joinby"):
                yield from self._saved(node)
            return
        match node.kind:
            case "name":
                yield from self._states(node)
            case "assign":
                target, value = node.children
                yield from [value] if target.kind == "name" else filter(None, [root_name(target), value])
            case "parameter":
                mapper = node.parent.parent if node.parent else None
                yield from mapper.children[:1] if mapper and mapper.kind == "call" else self._program.passed(node)
            case "for":
                yield node.children[1]
            case "function":
                returns = (each for each in node.walk() if each.name in {"return", "return_statement"})
                yield from (node.children[-1], *returns)
            case "block":
                yield from node.children[-1:]
            case "if":
                yield from node.children[1:]
            case "index" | "member":
                yield from node.children[: 2 if node.argument("on") else 1]
            case "call" if _READS.fullmatch(node.name):
                yield from self._saved(node)
            case "call" if own := self.functions(node):
                yield from own
            case "call" if node.name not in _COUNTS:
                yield from node.children if _COMBINES.fullmatch(node.name) else node.children[:1]
                yield from filter(None, [node.argument("data")])
            case "binary" | "unary" | "list" | "other" | "template":
                yield from node.children

    def _states(self, name: Node) -> Iterator[Node]:
        """The assignments that set a name, or the last statement since then that changed a part of it."""
        for definition in self._program.definitions(name):
            updates = self._updates.get((_scope(definition), name.name), [])
            count = bisect_right(updates, name.start, key=_end) if definition.source is name.source else len(updates)
            yield updates[count - 1] if count and updates[count - 1].end > definition.start else definition

    def _saved(self, read: Node) -> Iterator[Node]:
        """What was last written to the files of a call. A file that is written only later may be a cache."""
        for file in self.files(read):
            frames = self._written.get(file, [])
            count = bisect_right(frames, self._order[read], key=self._order.__getitem__)
            is_ours = count and frames[count - 1].source is read.source
            yield from frames[count - 1 : count] if is_ours else (frames[:count] or frames)[-5:]

    def files(self, call: Node) -> Iterator[str]:
        """The names of the files that a call mentions, in lower case and without their folders."""
        is_stata = call.source.language == "Stata"
        for text in (text for each in call.arguments for text in strings(each, self._program)):
            text = f"{text.removesuffix('.dta')}.dta" if is_stata and text else text
            if name := re.search(rf"[^/\\{HOLE}]*\.\w+\Z", text):
                yield name[0].lower()

    def _note_command(self, node: Node) -> None:
        if node.is_call("save", "saveold"):
            for file in self.files(node):
                self._written[file].append(node)
        elif node.parent is None:
            last = kept = None
            for command in node.children:
                last = kept if command.name == "restore" else None if command.name in {"use", "clear"} else last
                if last:
                    self._previous[command] = last
                last = command
                kept = command if command.name == "preserve" else kept


def set_bits(bits: int) -> Iterator[int]:
    """The positions in a set of bits that `Flow.upstream` gives, from the lowest."""
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def _updated(node: Node) -> Node | None:
    """The object that a statement changes in place."""
    if node.kind == "assign" and node.name != ":=" and node.children[0].kind != "name":
        return root_name(node.children[0])
    in_place = node.kind == "index" and any(each.name == ":=" for each in node.children)
    if in_place or node.kind == "call" and (node.name in {"set", "setnames", "append"} or node.argument("inplace")):
        return root_name(node) if node.parent and node.parent.kind in {"block", "if", "for"} else None
    return None


def _scope(node: Node) -> Node:
    return next(above for above in node.ancestors() if above.kind == "function" or above.parent is None)


def _end(node: Node) -> int:
    return node.end
