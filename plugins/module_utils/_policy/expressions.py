"""JMESPath, with its traps guarded. A misspelt field is null, any text is true, and text never equals a number."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterator
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions
from jmespath.visitor import TreeInterpreter

from .._common.errors import Failure, Malformed
from .._common.fields import Json, truth
from . import expression_slips
from .expression_slips import CHAINS, Node, children, nodes
from .near_misses import Look, Word

MAX_LENGTH = 4096
MAX_TEXT = 4_000_000
_TYPES = {str: "text", bool: "a boolean", int: "a number", float: "a number", list: "a list", dict: "a mapping"}
_ORDERS = {"lt": operator.lt, "lte": operator.le, "gt": operator.gt, "gte": operator.ge}
_FUNCTIONS = Functions()


class Expression:
    def __init__(self, text: str, key: str) -> None:
        """`key` is `where`, `since`, or kube-janitor's `jmespath`."""
        self.key = key
        if len(text) > MAX_LENGTH:
            raise Failure(f"`{key}` is longer than the limit of {MAX_LENGTH:,} characters.")
        try:
            self._tree = _with_null(jmespath.compile(text).parsed)
            self.roots = frozenset(_roots(self._tree))
            """The top-level fields that it reads. `@` is the whole object."""
            expression_slips.refuse(self._tree, key, is_condition=key != "since")
        except (JMESPathError, ValueError, RecursionError) as error:
            raise Failure(f"`{key}` is not a JMESPath expression: {' '.join(str(error).split())[:300]}") from None

    def on(self, document: Json, look: Look, *, keeps: bool = False) -> Any:
        """`keeps` says that what matches stays."""
        try:
            return _Guarded(self, look, keeps).visit(self._tree, document)
        except JMESPathError as error:
            # Without the value, which the library would quote, and which may be confidential.
            cause = f"{error.function_name}() was given the wrong arguments" if hasattr(error, "function_name") else ""
            raise Malformed(f"`{self.key}` fails on it: {cause or type(error).__name__}") from None
        except (TypeError, ValueError, RecursionError) as error:
            raise Malformed(f"`{self.key}` fails on it: {error}") from None

    def holds(self, document: Json, look: Look, *, keeps: bool) -> bool:
        """kube-janitor takes whatever is not empty for true, and its files rely on that."""
        result = self.on(document, look, keeps=keeps)
        if result is None or isinstance(result, bool) or (self.key == "jmespath" and not _says_no(result)):
            return bool(result)
        raise Malformed(
            f"`{self.key}` gives {_type(result)}, and not true or false. Compare it, as in a.b == 'true' or a.b != null"
        )


class _Guarded(TreeInterpreter):
    def __init__(self, expression: Expression, look: Look, keeps: bool) -> None:
        super().__init__()
        self._expression, self._look, self._keeps = expression, look, keeps

    def visit_field(self, node: Any, value: Any) -> Any:
        fields = value if isinstance(value, dict) else {}
        self._look(Word((self._expression, id(node)), node["value"], is_key=True), fields)
        return fields.get(node["value"])

    def visit_and_expression(self, node: Any, value: Any) -> Any:
        left, right = node["children"]
        first = self.visit(left, value)
        if first is None or first is False or first in ("", [], {}):  # in JMESPath, 0 is true
            return False
        tested = left["children"][1] if left["type"] == "and_expression" else left
        if _says_no(first) and tested not in nodes(right):  # else it only asks whether the field is there
            raise Malformed(f"its expression takes the text {first!r} for true. Write a.b == 'true' or a.b != null")
        return self.visit(right, value)

    def visit_comparator(self, node: Any, value: Any) -> Any:
        operands = node["children"]
        left, right = values = [self.visit(operand, value) for operand in operands]
        if all(operand["type"] != "literal" for operand in operands):
            missing = [operand for operand, found in zip(operands, values, strict=True) if found is None]
            # `env != "prod"` is true even where env is prod, so one bare name that is missing is a slip too.
            if len(missing) == 2 or (missing and missing[0]["type"] == "field"):
                raise Malformed(f"its expression compares a field that it does not have{_spelling(missing)}")
        _refuse_other_types(node, left, right)
        if node["value"] in _ORDERS:
            return _ORDERS[node["value"]](left, right) if {_type(left), _type(right)} <= {"text", "a number"} else None
        if node["value"] == ("eq" if self._keeps else "ne") and isinstance(left, str) and isinstance(right, str):
            for operand, sought, found in ((operands[0], left, right), (operands[1], right, left)):
                if operand["type"] == "literal":
                    self._look(Word((self._expression, id(node)), sought), [found])
        return (left == right) == (node["value"] == "eq")

    def visit_function_expression(self, node: Any, value: Any) -> Any:
        name, arguments = node["value"], [self.visit(argument, value) for argument in node["children"]]
        if name in ("contains", "starts_with", "ends_with"):
            among, sought = arguments
            if sought is None and node["children"][1]["type"] == "field":
                raise Malformed(
                    f"its expression looks for a field that it does not have{_spelling(node['children'][1:])}"
                )
            if isinstance(among, list) and among and all(_type(item) != _type(sought) for item in among):
                _refuse_other_types(node, among[0], sought)
        if name == "join" and all(isinstance(argument, (str, list)) for argument in arguments):
            self._within_limit(len(arguments[0]) * len(arguments[1]))
        result = _FUNCTIONS.call_function(name, arguments)
        self._within_limit(len(result) if isinstance(result, str) else 0)
        return result

    def _within_limit(self, characters: int) -> None:
        """This fails the task. Finding it out anew for each object would take minutes."""
        if characters > MAX_TEXT:
            raise Failure(f"`{self._expression.key}` makes more text than the limit of {MAX_TEXT:,} characters.")


def _refuse_other_types(node: Node, left: Any, right: Any) -> None:
    if left is None or right is None or _type(left) == _type(right):
        return
    if {_type(left), _type(right)} == {"text", "a number"}:  # a port or a quantity can be either
        text = left if isinstance(left, str) else right
        of_label = any(part.get("value") in ("labels", "annotations") for part in nodes(node))
        if not (of_label or re.fullmatch(r"-?[0-9.]+", text)):
            return
    raise Malformed(
        f"its expression compares {_type(left)} with {_type(right)}, which are never equal. A label or an annotation "
        "is always text, as in 'true' or '3'"
    )


def _type(value: Any) -> str:
    return _TYPES.get(type(value), "null")


def _says_no(value: Any) -> bool:
    return isinstance(value, str) and bool(value) and truth(value) is False


def _spelling(missing: list[Node]) -> str:
    names = [node["value"] for node in missing if node["type"] == "field"]
    if not names:
        return " with another. Check that one is there first: a.b && a.b == c.d"
    word = names[-1]
    return f". With double quotes or none, {word} names a field. Write '{word}' for text, and `true` or `3` for a value"


def _with_null(node: Any) -> Any:
    """To JMESPath, the `null` of `x == null` is a field that nothing has. It is what people take it for."""
    if not isinstance(node, dict):
        return node
    parts = [_with_null(child) for child in node["children"]]
    if node["type"] == "comparator":
        null: Node = {"type": "literal", "value": None, "children": []}
        parts = [null if (part["type"], part.get("value")) == ("field", "null") else part for part in parts]
    return {**node, "children": parts}


def _roots(node: Node) -> Iterator[str]:
    if node["type"] in ("field", "current", "identity"):
        yield node.get("value", "@")
    elif node["type"] != "expref":
        for child in children(node)[: 1 if node["type"] in CHAINS else None]:
            yield from _roots(child)
