"""What one script needs from outside: libraries, and the strings that may name its files."""

import re
from dataclasses import dataclass
from functools import lru_cache

from cred_pipeline.package.code.node import Node
from cred_pipeline.package.code.program import HOLE, Program, as_items, read_program
from cred_pipeline.package.source import Source

_LOADERS = ("library", "require", "p_load", "loadNamespace")
_PROBES = {"requireNamespace", "require", "is_installed"}
_JOINS = {"file.path", "paste", "paste0", "here", "path", "join", "sprintf", "glue", "str_glue", "str_c", "Path"}


@dataclass(frozen=True)
class Literal:
    """A string of a script. `calls` names the calls around it, innermost first."""

    value: str
    calls: tuple[str, ...]


def libraries(source: Source) -> tuple[str, ...]:
    """The libraries without which a script stops, in order of first use.

    One that is only installed, or only used where the script has tested for it, is left out. For Python these are the
    top-level modules, standard and local ones included. A do-file declares none.
    """
    program = read_program(source)
    needed: list[str] = []
    for node in program.nodes:
        if node.kind == "import" and not any(above.name == "try_statement" for above in node.ancestors()):
            needed.append(node.name.partition(".")[0])
        elif source.language != "R" or not (node.library or node.kind == "call"):
            continue
        elif names := [*filter(None, [node.library]), *_loaded(node, program)]:
            needed += [name for name in names if not _is_optional(name, node, program)]
    return tuple(dict.fromkeys(name for name in needed if re.fullmatch(r"[A-Za-z_][\w.]*", name)))


@lru_cache(maxsize=256)
def string_literals(source: Source) -> tuple[Literal, ...]:
    """Every string in a script. Where constants are joined, the result replaces the parts, with HOLE for unknown ones.

    A string built in a loop over constants appears once for each value. In a do-file each word of a command counts.
    """
    program = read_program(source)
    found = []
    stack = [program.trees[source.path]]
    while stack:
        node = stack.pop()
        joins = node.kind == "template" or node.is_call(*_JOINS) or node.kind == "binary" and node.name in "+/%"
        values = program.values(node) if joins or node.kind == "literal" else ()
        texts = [item for value in values for item in as_items(value) if isinstance(item, str) and item.strip(HOLE)]
        if texts:
            calls = tuple(above.name for above in node.ancestors() if above.kind == "call")
            found += [Literal(text, calls) for text in texts]
        if not texts or any(HOLE in text for text in texts):
            stack += [child for child in node.children[::-1] if not texts or child.kind != "literal"]
    return tuple(found)


def _strings(node: Node | None, program: Program) -> list[str]:
    return [item for value in program.values(node) for item in as_items(value) if isinstance(item, str)]


def _loaded(call: Node, program: Program) -> list[str]:
    if call.kind != "call":
        return []
    if any(each.kind == "name" and each.name in _LOADERS for each in call.arguments[1:]):  # lapply(names, library)
        return _strings(call.arguments[0], program)
    if call.name not in _LOADERS:
        return []
    given = call.positional if call.name == "p_load" else [call.argument("package", position=0)]
    by_value = call.name == "loadNamespace" or program.constant(call.argument("character.only"))
    names = [
        name
        for node in filter(None, given)
        for name in ([node.name] if node.kind == "name" and not by_value else _strings(node, program))
    ]
    return names + _strings(call.argument("char"), program)


def _is_optional(name: str, use: Node, program: Program) -> bool:
    """`if (!require(x)) install.packages("x")` needs x; `if (require(x)) ...` and `try(library(x))` do not."""
    for node in (use, *use.ancestors()):
        above = node.parent
        if above is None:
            break
        if above.is_call("try", "tryCatch") and use.is_call(*_LOADERS):
            return True
        if above.kind == "assign" and use.is_call("require"):
            return True
        if above.kind != "if":
            continue
        test = above.children[0]
        installs = test.name == "!" and any(each.name.startswith("install") for each in above.children[1].walk())
        if installs and node is above.children[1] and use.name.startswith("install"):
            return True
        tests = [test, *(found for each in test.walk() if each.kind == "name" for found in program.definitions(each))]
        for probe in (each for tree in tests for each in tree.walk() if each.is_call(*_PROBES) and each.children):
            if not installs and name in (probe.children[0].name, *_strings(probe.children[0], program)):
                return True
    return False
