"""Turns tree-sitter's trees for R and Python into Nodes, without recursion."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

from tree_sitter_language_pack import get_parser

from cred_pipeline.package.code.node import Node
from cred_pipeline.package.source import Source

MAX_DEPTH = 400  # what lies deeper is not read, so that looking upwards from any node is cheap

_parser = cache(get_parser)
_SKIPPED = {"comment", "comma", "line_continuation", "string_start", "string_end", "format_specifier", "type"}
_CONSTANTS = {"true": True, "false": False, "null": None, "na": None, "nan": None, "none": None, "inf": float("inf")}
_PIPES = {"|>", "%>%", "%<>%", "%T>%", "%$%"}
_OPERATORS = {"&&": "&", "||": "|", "and": "&", "or": "|", "in": "%in%", "**": "^"}
_ESCAPES = {"n": "\n", "t": "\t", "\\": "\\", '"': '"', "'": "'"}


def parse_r(source: Source) -> Node:
    return _convert(source, "r", _from_r)


def parse_python(source: Source) -> Node:
    return _convert(source, "python", _from_python)


def _convert(source: Source, grammar: Any, shape: Callable[[Node, Any], Node | None]) -> Node:
    """`shape` gets each inner node with its children done, and gives what stands for it in the tree."""
    text = source.text
    data = text.encode(errors="replace")
    at: Sequence[int] = range(len(data) + 1)
    if len(data) != len(text):
        at = [0, *accumulate((byte & 0xC0) != 0x80 for byte in data)]
    root = _parser(grammar).parse(data).root_node
    done: list[Node] = []
    stack = [(root, iter(root.named_children), done)]
    while stack:
        raw, rest, children = stack[-1]
        for child in rest:
            kind = child.type
            if kind in {"identifier", "return"}:
                start, end = at[child.start_byte], at[child.end_byte]
                children.append(Node(source, "name", start, end, text[start:end].strip("`")))
            elif kind not in _SKIPPED and len(stack) < MAX_DEPTH:
                stack.append((child, iter(child.named_children), []))
                break
        else:
            stack.pop()
            if stack:
                node = Node(source, "other", at[raw.start_byte], at[raw.end_byte], raw.type).adopt(children)
                if shaped := _common(node) or shape(node, raw):
                    stack[-1][2].append(shaped)
    return Node(source, "block", 0, len(text)).adopt(done)


def _become(node: Node, kind: str, name: str = "", children: list[Node] | None = None) -> Node:
    node.kind, node.name = kind, name
    return node if children is None else node.adopt(children)


def _literal(node: Node, value: str | float | bool | None) -> Node:
    node.value = value
    return _become(node, "literal", children=[])


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), text) if "\\" in text else text


def _common(node: Node) -> Node | None:
    if node.name in {"float", "integer"}:
        try:
            return _literal(node, float(node.text.rstrip("L")))
        except ValueError:
            return node
    if node.name in _CONSTANTS:
        return _literal(node, _CONSTANTS[node.name])
    if node.name in {"parenthesized_expression", "expression_statement"} and len(node.children) == 1:
        return node.children[0]
    if node.name in {"braced_expression", "block"}:
        return _become(node, "block")
    return None


def _operator(raw: Any) -> str:
    token = raw.child_by_field_name("operator")
    return token.text.decode() if token else ""


def _unary(node: Node, operator: str) -> Node:
    operand = node.children[0]
    if operator == "-" and isinstance(operand.value, float):
        return _literal(node, -operand.value)
    return _become(node, "unary", operator)


def _call(node: Node, callee: Node, arguments: list[Node]) -> Node:
    if callee.kind == "name":
        node.library = callee.library
        return _become(node, "call", callee.name, arguments)
    node.has_receiver = True
    if callee.kind == "member":
        return _become(node, "call", callee.name, [callee.children[0], *arguments])
    return _become(node, "call", "", [callee, *arguments])


def _keyed(key: Node, value: Node) -> Node:
    value.key = key.value if isinstance(key.value, str) else key.name or key.text
    return value


def _from_r(node: Node, raw: Any) -> Node | None:
    parts = node.children
    match node.name, len(parts):
        case "argument", 2:
            return _keyed(*parts)
        case "argument", 1:
            return parts[0] if raw.child_by_field_name("value") else None
        case "string", _:
            quoted = node.text
            return _literal(node, _unescape(quoted[1:-1]) if quoted[:1] in "\"'" else quoted[2:-1].strip("-")[1:-1])
        case "call", 2:
            return _call(node, parts[0], parts[1].children)
        case "subset" | "subset2", 2:
            node.has_receiver = True
            return _become(node, "index", "[" if node.name == "subset" else "[[", [parts[0], *parts[1].children])
        case "extract_operator", 2:
            node.has_receiver = True
            return _become(node, "member", parts[1].name or str(parts[1].value), parts[:1])
        case "namespace_operator", 2:
            node.library = parts[0].name or str(parts[0].value)
            return _become(node, "name", parts[1].name, [])
        case "binary_operator", 2:
            return _r_binary(node, _operator(raw))
        case "unary_operator", 1:
            return _unary(node, _operator(raw))
        case "function_definition", 2:
            return _become(node, "function", "", [*parts[0].children, parts[1]])
        case "parameter", 1 | 2:
            return _become(node, "parameter", parts[0].text, parts[1:])
        case ("for_statement", 3) | ("if_statement", 2 | 3):
            return _become(node, node.name.removesuffix("_statement"))
    return node


def _r_binary(node: Node, operator: str) -> Node:
    left, right = node.children
    if operator in {"<-", "<<-", "=", ":="}:
        return _become(node, "assign", ":=" if operator == ":=" else "=")
    if operator in {"->", "->>"}:
        return _become(node, "assign", "=", [right, left])
    if operator not in _PIPES or right.kind not in {"call", "name"}:
        return _become(node, "binary", _OPERATORS.get(operator, operator))
    arguments = list(right.children)
    slot = next((i for i, each in enumerate(arguments) if each.kind == "name" and each.name in {".", "_"}), None)
    if slot is None:
        arguments.insert(right.has_receiver, left)
    else:
        left.key, arguments[slot] = arguments[slot].key, left
    _become(right, "call", right.name, arguments)
    if operator == "%<>%":
        return _become(node, "assign", "=", [Node(node.source, "name", left.start, left.end, left.name), right])
    return right


def _from_python(node: Node, raw: Any) -> Node | None:
    parts = node.children
    match node.name, len(parts):
        case "keyword_argument" | "pair", 2:
            return _keyed(*parts)
        case "string_content", _:
            return _literal(node, node.text)
        case "interpolation", 1 | 2:
            return parts[0]
        case "string" | "concatenated_string", _:
            return _python_string(node)
        case "call", 2:
            return _call(node, parts[0], parts[1].children if parts[1].name == "argument_list" else parts[1:])
        case "attribute", 2:
            node.has_receiver = True
            return _become(node, "member", parts[1].name, parts[:1])
        case "subscript", count if count > 1:
            node.has_receiver = True
            return _become(node, "index", "[")
        case "assignment" | "augmented_assignment" | "named_expression", 2:
            return _become(node, "assign", _operator(raw) or "=")
        case "binary_operator" | "boolean_operator", 2:
            return _become(node, "binary", _OPERATORS.get(_operator(raw), _operator(raw)))
        case "unary_operator" | "not_operator", 1:
            return _unary(node, _operator(raw).replace("~", "!") or "!")
        case "list_splat" | "dictionary_splat", 1:
            return _become(node, "unary", "*" if node.name == "list_splat" else "**")
        case "list" | "tuple" | "set" | "dictionary" | "expression_list" | "pattern_list" | "tuple_pattern", _:
            return _become(node, "list")
        case "conditional_expression", 3:
            return _become(node, "if", "", [parts[1], parts[0], parts[2]])
        case "if_statement" | "elif_clause", count if count > 1:
            rest = [Node(node.source, "block", parts[2].start, node.end).adopt(parts[2:])] if count > 2 else []
            return _become(node, "if", "", [*parts[:2], *rest])
        case "for_statement", 3:
            return _become(node, "for")
        case "list_comprehension" | "set_comprehension" | "generator_expression", 2 if len(parts[1].children) == 2:
            return _become(node, "for", "", [*parts[1].children, parts[0]])
        case "lambda", 1 | 2:
            return _become(node, "function", "", [*_parameters(parts[:-1]), parts[-1]])
        case "function_definition", 3:
            function = Node(node.source, "function", node.start, node.end).adopt([*_parameters(parts[1:2]), parts[2]])
            return _become(node, "assign", "=", [parts[0], function])
        case "import_statement", _:
            return _become(node, "block", "", [_import(part, "") for part in parts])
        case "import_from_statement", count if count > 1:
            return _become(node, "block", "", [_import(part, f"{parts[0].text}.") for part in parts[1:]])
    return node


def _python_string(node: Node) -> Node:
    if node.name == "string" and not re.match(r"[fFbB]?[rR]", node.text):
        for part in node.children:
            part.value = _unescape(part.value) if isinstance(part.value, str) else part.value
    if all(isinstance(part.value, str) for part in node.children):
        return _literal(node, "".join(str(part.value) for part in node.children))
    return _become(node, "template")


def _parameters(lists: list[Node]) -> list[Node]:
    return [
        _become(each, "parameter", each.children[0].text if each.children else each.name, each.children[1:])
        for each in (lists[0].children if lists else [])
    ]


def _import(node: Node, prefix: str) -> Node:
    module, _, alias = " ".join(node.text.split()).partition(" as ")
    node.value = alias or module
    return _become(node, "import", prefix + module, [])
