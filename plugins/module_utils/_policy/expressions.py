"""JMESPath, with its traps guarded. In it a misspelt field is null, and null equals null."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions
from jmespath.visitor import TreeInterpreter

from .._common.errors import Failure, Malformed
from .._common.fields import Json

MAX_LENGTH = 4096
# The first child of each of these gives the value that the others work on.
_CHAINS = ("subexpression", "index_expression", "projection", "filter_projection", "value_projection", "pipe")


class Expression:
    def __init__(self, text: str, key: str) -> None:
        self.key = key
        if len(text) > MAX_LENGTH:
            raise Failure(f"`{key}` is longer than the limit of {MAX_LENGTH:,} characters.")
        try:
            self._tree: Any = jmespath.compile(text).parsed
            self.roots = frozenset(_roots(self._tree))
            """The top-level fields that it reads. `@` is the whole object."""
            nodes = list(_nodes(self._tree))
        except (JMESPathError, ValueError, RecursionError) as error:
            raise Failure(f"`{key}` is not a JMESPath expression: {' '.join(str(error).split())[:300]}") from None
        for node in nodes:
            if node["type"] == "function_expression" and node["value"] not in Functions.FUNCTION_TABLE:
                raise Failure(f"`{key}` calls {node['value']}(), which JMESPath does not have.")
        self._interpreter = _Guarded()

    def on(self, document: Json) -> Any:
        try:
            return self._interpreter.visit(self._tree, document)
        except JMESPathError as error:
            # Without the value, which the library would quote, and which may be confidential.
            cause = f"{error.function_name}() was given the wrong arguments" if hasattr(error, "function_name") else ""
            raise Malformed(f"`{self.key}` fails on it: {cause or type(error).__name__}") from None
        except (TypeError, ValueError, RecursionError) as error:
            raise Malformed(f"`{self.key}` fails on it: {error}") from None

    def fields_never_found(self) -> list[str]:
        """Those that were looked for, and that no object had."""
        return sorted(
            {name for place, name in self._interpreter.missed.items() if place not in self._interpreter.found}
        )


class _Guarded(TreeInterpreter):
    def __init__(self) -> None:
        super().__init__()
        self.found: set[int] = set()
        self.missed: dict[int, str] = {}

    def visit_field(self, node: Any, value: Any) -> Any:
        if isinstance(value, dict) and node["value"] in value:
            self.found.add(id(node))
            return value[node["value"]]
        self.missed[id(node)] = node["value"]
        return None

    def visit_comparator(self, node: Any, value: Any) -> Any:
        operands = node["children"]
        if all(operand["type"] != "literal" for operand in operands):
            missing = [operand for operand in operands if self.visit(operand, value) is None]
            # `env != "prod"` is true even where env is prod, so one bare name that is missing is a slip too.
            if len(missing) == 2 or (missing and missing[0]["type"] == "field"):
                raise Malformed(f"its expression compares a field that it does not have{_spelling(missing)}")
        return super().visit_comparator(node, value)

    def visit_function_expression(self, node: Any, value: Any) -> Any:
        sought = node["children"][1:] if node["value"] in ("contains", "starts_with", "ends_with") else []
        if any(argument["type"] == "field" and self.visit(argument, value) is None for argument in sought):
            raise Malformed(f"its expression looks for a field that it does not have{_spelling(sought)}")
        return super().visit_function_expression(node, value)


def _spelling(missing: list[Any]) -> str:
    names = [node["value"] for node in missing if node["type"] == "field"]
    if not names:
        return " with another. Check that one is there first: a.b && a.b == c.d"
    word = names[-1]
    return f". With double quotes or none, {word} names a field. Write '{word}' for text, and `true` or `3` for a value"


def _children(node: Any) -> list[Any]:
    return [child for child in node["children"] if isinstance(child, dict)]  # a slice's are numbers


def _nodes(node: Any) -> Iterator[Any]:
    yield node
    for child in _children(node):
        yield from _nodes(child)


def _roots(node: Any) -> Iterator[str]:
    if node["type"] in ("field", "current", "identity"):
        yield node.get("value", "@")
    elif node["type"] != "expref":
        for child in _children(node)[: 1 if node["type"] in _CHAINS else None]:
            yield from _roots(child)
