"""A kubeconfig's YAML, as kubectl's parser takes it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from .._common.errors import Failure
from .._common.yaml_limits import check_size

_NULLS = ("", "~", "null", "Null", "NULL")


def parse(text: str | bytes, path: str) -> object:
    """The first document. Scalars stay text, where YAML 1.1 would convert a context named `no` or `010`."""
    import yaml

    try:
        check_size(text, f"The kubeconfig {path}")
        node = next(yaml.compose_all(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)), None)
        return (node and _value(node, typed=False)) or {}
    except (yaml.YAMLError, UnicodeError, RecursionError, TypeError) as error:
        # PyYAML's own message quotes the line, which may hold a token.
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise Failure(f"The kubeconfig {path} is not valid YAML{place}.") from None


def with_new_values(text: bytes, key: str, old: str, values: Mapping[str, str]) -> str:
    """The text, with `values` set in each mapping whose `key` is `old`. All else stays, but for comments."""
    import yaml

    document = next(yaml.compose_all(text))
    for mapping in list(_mappings(document)):
        if any((name.value, value.value) == (key, old) for name, value in mapping.value):
            new = [
                tuple(yaml.ScalarNode("tag:yaml.org,2002:str", part, style='"') for part in pair)
                for pair in values.items()
            ]
            mapping.value = [*(pair for pair in mapping.value if pair[0].value not in values), *new]
    # On one line and with its quotes, what was JSON is JSON again.
    return str(yaml.serialize(document, allow_unicode=True, width=len(text) * 100))


def _value(node: Any, *, typed: bool) -> Any:
    if node.id == "sequence":
        return [_value(item, typed=typed) for item in node.value]
    if node.id == "scalar":
        if node.style:
            return node.value
        return None if node.value in _NULLS else _typed(node.value) if typed else node.value
    mapping: dict[str, Any] = {}
    for key, item in node.value:
        # An extension is passed on to a credential plugin, which expects its numbers and booleans.
        value = _value(item, typed=typed or key.value == "extension")
        if key.value == "<<" and not key.style:
            # Against YAML's rule, and as in kubectl, a merge also replaces the keys that stand before it.
            for merged in reversed(value) if isinstance(value, list) else [value]:
                mapping.update({**merged})
        elif typed or value not in (None, ""):
            mapping[key.value] = value
        else:
            mapping.pop(key.value, None)
    return mapping


def _typed(text: str) -> object:
    import yaml

    with suppress(yaml.YAMLError, ValueError):
        if isinstance(value := yaml.safe_load(text), (bool, int, float)):
            return value
    return text


def _mappings(node: Any) -> Iterator[Any]:
    if node.id == "mapping":
        yield node
    for child in () if node.id == "scalar" else node.value:
        yield from _mappings(child[1] if node.id == "mapping" else child)
