"""What a JMESPath expression shows to be wrong before it meets any object."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from jmespath.functions import Functions

from .._common.errors import Failure

Node = dict[str, Any]

MAX_COPIES = 256
# The first child of each of these gives the value that the others work on.
CHAINS = ("subexpression", "index_expression", "projection", "filter_projection", "value_projection", "pipe")
_LOGIC = {"or_expression": "||", "and_expression": "&&"}
_OF_OBJECTS = ("metadata", "spec", "status", "data", "binaryData", "immutable", "type", "rules", "subjects", "secrets")


def children(node: Node) -> list[Node]:
    return [child for child in node["children"] if isinstance(child, dict)]  # a slice's are numbers


def nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in children(node):
        yield from nodes(child)


def refuse(tree: Node, key: str, *, is_condition: bool) -> None:
    if _copies(tree) > MAX_COPIES:
        raise Failure(f"`{key}` makes more copies of an object's fields than the limit of {MAX_COPIES}.")
    slips = [*_of_condition(tree, on_object=True)] if is_condition else []
    for node in nodes(tree):
        slips += _of_node(node)
    if slips:
        raise Failure(f"`{key}` {slips[0]}.")


def _of_node(node: Node) -> Iterator[str]:
    kind, parts = node["type"], children(node)
    if kind == "function_expression":
        if node["value"] not in Functions.FUNCTION_TABLE:
            yield f"calls {node['value']}(), which JMESPath does not have"
        elif (takes := Functions.FUNCTION_TABLE[node["value"]]["signature"]) and not takes[-1].get("variadic"):
            if len(parts) != len(takes):
                yield f"gives {node['value']}() the wrong arguments: it takes {len(takes)}"
            elif node["value"] in ("contains", "starts_with", "ends_with") and all(map(_is_literal, parts)):
                yield f"gives {node['value']}() no field, so it says the same of every object. Text is in single quotes"
    elif kind == "comparator" and all(map(_is_literal, parts)):
        yield "compares two values, so it says the same of every object. A field has no single quotes"
    elif kind in CHAINS and kind != "pipe" and parts[0]["type"] == "not_expression":
        yield "has `!` before a path, where it applies to the first field alone. Write !(a.b)"
    elif kind == "filter_projection":
        yield from _of_condition(parts[2], on_object=False)


def _of_condition(node: Node, *, on_object: bool) -> Iterator[str]:
    if node["type"] == "not_expression":
        yield from _of_condition(node["children"][0], on_object=on_object)
    elif on_object and node["type"] == "field" and node["value"].lower() in ("true", "false"):
        yield f"has {node['value']}, which names a field. Write `{node['value'].lower()}` with its backticks"
    elif sign := _LOGIC.get(node["type"]):
        terms = list(_terms(node, node["type"]))
        compares = any(term["type"] == "comparator" for term in terms)
        for term in terms:
            is_word = on_object and compares and term["type"] == "field" and term["value"] not in _OF_OBJECTS
            is_value = _is_literal(term) and term["value"] is not None and term["value"] is not (sign == "&&")
            if is_value or (is_word and sign == "||"):
                outcome = "is always true" if is_value and term["value"] else "tests nothing"
                word = repr(str(term["value"])[:40])
                yield f"has {word} alone beside {sign}, which {outcome}. Write a == 'x' {sign} a == 'y'"
            yield from _of_condition(term, on_object=on_object)
        operator = "ne" if sign == "||" else "eq"
        tests = [
            sorted(t["children"], key=_is_literal)
            for t in terms
            if (t["type"], t.get("value")) == ("comparator", operator)
        ]
        for (field, value), (other_field, other) in combinations(tests, 2):
            if field == other_field and _is_literal(value) and _is_literal(other) and value != other:
                yield (
                    "has a != 'x' || a != 'y', which is always true. Write &&"
                    if sign == "||"
                    else "has a == 'x' && a == 'y', which is never true. Write ||"
                )


def _terms(node: Node, kind: str) -> Iterator[Node]:
    if node["type"] == kind:
        for child in node["children"]:
            yield from _terms(child, kind)
    else:
        yield node


def _is_literal(node: Node) -> bool:
    return bool(node["type"] == "literal")


def _copies(node: Node) -> int:
    """At most how many times the result holds a part of the input."""
    parts = [child for child in children(node) if not _is_literal(child)]
    if node["type"] in ("multi_select_list", "multi_select_dict"):
        return max(sum(map(_copies, parts)), 1)
    if node["type"] in CHAINS or any(part["type"] == "expref" for part in parts):
        return math.prod(map(_copies, parts))
    return max(map(_copies, parts), default=1)
