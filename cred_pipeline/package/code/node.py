"""One node of a script's syntax tree, the same in every language."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from cred_pipeline.package.source import Source
from cred_utils.codebook import Place


@dataclass(slots=True, eq=False, repr=False)
class Node:
    """Offsets count characters of `source.text`. Comments and parentheses leave no node. Never change one.

    ========= ============================= ==========================================================
    kind      name                          children
    ========= ============================= ==========================================================
    name      the identifier
    literal                                 (`value` is a str, float, bool, or None for NULL and NA)
    template                                the parts of an f-string
    call      function or method, bare      [receiver], arguments; a piped value is the first argument
    index     "[" or "[["                   receiver, arguments
    member    what follows `$`, `@` or `.`  receiver
    assign    "=", ":=", "+="...            target, value (`<-`, `<<-` and `->` are all "=")
    binary    "+", "&", "~", "%in%"...      left, right (`and` is "&", `or` is "|", `in` is "%in%")
    unary     "-", "!", "~", "*", "**"      operand
    list                                    the items of a Python list, tuple, set or dict
    function                                parameters, body
    parameter its name                      [default]
    for                                     variable, sequence, body (comprehensions too)
    if                                      condition, then, [else]
    block                                   statements
    import    the dotted module             (`value` is the local name)
    other     the grammar's own term        whatever it holds
    ========= ============================= ==========================================================

    `key` is the name under which a node is an argument or dict entry, and `library` the part before `::`.
    """

    source: Source
    kind: str
    start: int
    end: int
    name: str = ""
    value: str | float | bool | None = None
    key: str | None = None
    library: str | None = None
    has_receiver: bool = False
    children: list["Node"] = field(default_factory=list)
    parent: "Node | None" = None

    def __repr__(self) -> str:
        return f"Node({self.kind}, {self.text[:60]!r})"

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def place(self) -> Place:
        return self.source.place(self.start, self.end)

    @property
    def receiver(self) -> "Node | None":
        """The `x` of `x.f()`, `x[i]` and `x$y`."""
        return self.children[0] if self.has_receiver else None

    @property
    def arguments(self) -> list["Node"]:
        return self.children[self.has_receiver :]

    @property
    def positional(self) -> list["Node"]:
        return [node for node in self.arguments if node.key is None]

    def argument(self, *keys: str, position: int | None = None) -> "Node | None":
        """The argument under one of `keys`, or else the unnamed one at `position`."""
        for node in self.children:
            if node.key in keys:
                return node
        unnamed = self.positional if position is not None else []
        return unnamed[position] if position is not None and position < len(unnamed) else None

    def bind(self, *parameters: str) -> dict[str, "Node"]:
        """Arguments by name, with the unnamed ones filling the `parameters` that are left."""
        named = {node.key: node for node in self.arguments if node.key}
        return dict(zip((name for name in parameters if name not in named), self.positional, strict=False)) | named

    def is_call(self, *names: str) -> bool:
        return self.kind == "call" and self.name in names

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, parents first."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += node.children[::-1]

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def adopt(self, children: list["Node"]) -> "Node":
        """Used while the tree is built."""
        self.children = children
        for child in children:
            child.parent = self
        return self
