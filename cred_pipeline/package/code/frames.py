"""Data frames in scripts: what defines their columns, and the steps by which one reaches a model."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from cred_pipeline.package.code.node import Node
from cred_pipeline.package.code.program import HOLE, Program

MAX_STEPS = 400

_MAKERS = {"mutate", "transmute", "transform", "summarise", "summarize", "assign", ":=", "let", "."}
_FILTERS = {"filter", "subset", "keep", "drop"}
_READS = re.compile(r"readRDS|fread|read[._]\w+")
_WRITES = ("saveRDS", "fwrite", "write_csv", "write.csv", "write_rds", "write_parquet", "write_dta", "to_csv")


@dataclass(frozen=True, eq=False)
class Column:
    """One definition of a column. `node` spans the name too, where the two are one assignment."""

    name: str
    value: Node
    node: Node


def columns(program: Program) -> list[Column]:
    """Every `mutate(x = ...)`, `d$x <- ...`, `d[, x := ...]`, `d["x"] = ...` and `generate x = ...`."""
    found = []
    for node in program.nodes:
        if node.kind == "assign":
            target, value = node.children
            is_column = node.name == ":=" or target.kind != "name" or node.source.language == "Stata"
            if is_column and target.column:
                found.append(Column(target.column, value, node))
        elif node.kind == "call" and node.name in _MAKERS:
            found += [Column(each.key, each, each) for each in node.arguments if each.key and each.key[0] != "."]
    return found


def row_condition(step: Node) -> list[Node]:
    """The conditions by which a call or an index selects rows. Stata's `drop if` gives that of the rows dropped."""
    if step.kind == "call" and step.source.language == "Stata":
        return [each for each in step.children if each.key == "if" and step.name not in {"generate", "replace", "egen"}]
    if step.kind == "call":
        named = [each for each in step.arguments if each.key == "subset"]
        return named + (step.positional[1:] if step.name in _FILTERS else [])
    if step.kind != "index" or step.name != "[" or not step.positional:
        return []
    assigns = any(each.name == ":=" for each in step.arguments)
    is_target = step.parent is not None and step.parent.kind == "assign" and step.parent.children[0] is step
    first = step.positional[0]
    is_test = first.kind in {"binary", "unary"} or first.is_call("which", "between", "isin")
    return [first] if is_test and first.name not in {":", "-", "+"} and not assigns and not is_target else []


class Lineage:
    """Follows a data frame back through assignments, pipes and saved files, along the left side of each join."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._written: dict[str, list[Node]] = defaultdict(list)
        for call in program.calls(*_WRITES):
            for name in self._file_names(call):
                self._written[name].append(call.children[0])

    def steps(self, frame: Node | None) -> list[Node]:
        """The calls and indexings that a frame went through, the latest first. Stacked frames end the trail."""
        seen: dict[Node, None] = {}
        stack = [frame] if frame else []
        while stack and len(seen) < MAX_STEPS:
            if (node := stack.pop()) not in seen:
                seen[node] = None
                stack += self._before(node)
        return [node for node in seen if node.kind in {"call", "index"}]

    def stata_steps(self, command: Node) -> list[Node]:
        """A command and the `keep` and `drop` commands since the last `use`, without those undone by `restore`."""
        steps, undone = [command], False
        earlier = command.parent.children[: command.parent.children.index(command)] if command.parent else []
        for each in reversed(earlier[-MAX_STEPS:]):
            undone = each.name == "restore" or undone and each.name != "preserve"
            if each.name == "use" and not undone:
                break
            steps += [each] if each.name in {"keep", "drop"} and not undone else []
        return steps

    def _before(self, node: Node) -> list[Node]:
        if node.kind == "name":
            bindings = self._program.definitions(node)[:1]
            passed = [given for each in bindings if each.kind == "parameter" for given in self._program.passed(each)]
            return [each.children[1] for each in bindings if each.kind == "assign"] + passed[:1]
        if node.kind == "call" and _READS.fullmatch(node.name):
            written = [frame for name in self._file_names(node) for frame in self._written.get(name, ())]
            return written if len(written) == 1 else []
        if node.is_call("bind_rows", "rbind", "rbindlist", "concat", "full_join"):
            return []
        return node.children[:1] if node.kind in {"call", "index", "member"} else []

    def _file_names(self, call: Node) -> Iterator[str]:
        for value in (value for each in call.arguments for value in self._program.values(each)):
            if isinstance(value, str) and (name := re.search(rf"[^/\\{HOLE}]+\.\w+\Z", value)):
                yield name[0]
