"""Takes contexts out of a kubeconfig before AWX stores it, so that no job can reach them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import Any

import yaml
from ansible.errors import AnsibleFilterError


def without_contexts(text: str, patterns: Sequence[str] | str) -> str:
    """The users and clusters that only those contexts need go too. It edits nodes, so no value changes its type."""
    given = patterns.split(",") if isinstance(patterns, str) else patterns
    if not (globs := [str(pattern).strip() for pattern in given if str(pattern).strip()]):
        return text
    try:
        config = next(yaml.compose_all(str(text)))
    except (yaml.YAMLError, StopIteration):
        raise AnsibleFilterError("The kubeconfig is not valid YAML.") from None  # PyYAML's message could quote a token
    every = {_text(entry, "name") for entry in _entries(config, "contexts")}
    names = set(every)
    for glob in globs:
        if not (matching := {name for name in every if name == glob or fnmatchcase(name, glob)}):
            raise AnsibleFilterError(f"In fleetkeep_awx_exclude_contexts, {glob} matches no context of the kubeconfig.")
        names -= matching
    if not names:
        raise AnsibleFilterError("fleetkeep_awx_exclude_contexts leaves no context.")

    _keep(config, "contexts", names)
    contexts = [_node(entry, "context") for entry in _entries(config, "contexts")]
    for key in ("cluster", "user"):
        _keep(config, f"{key}s", {_text(context, key) for context in contexts})
    if _text(config, "current-context") not in names:
        config.value = [(key, value) for key, value in config.value if key.value != "current-context"]
    return str(yaml.serialize(config, allow_unicode=True))


def _node(mapping: Any, key: str) -> Any:
    """None where it is missing. As in kubectl, the last of a key and a `<<` counts."""
    found = None
    for name, value in mapping.value if isinstance(mapping, yaml.MappingNode) else ():
        if name.value == "<<":
            merged = value.value if isinstance(value, yaml.SequenceNode) else [value]
            found = next(filter(None, (_node(each, key) for each in merged)), found)
        elif name.value == key:
            found = value
    return found


def _text(mapping: Any, key: str) -> str:
    return str(getattr(_node(mapping, key), "value", ""))


def _entries(config: Any, key: str) -> list[Any]:
    return found.value if isinstance(found := _node(config, key), yaml.SequenceNode) else []


def _keep(config: Any, key: str, names: set[str]) -> None:
    _entries(config, key)[:] = [entry for entry in _entries(config, key) if _text(entry, "name") in names]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"without_contexts": without_contexts}
