"""Labels and annotations, and what a task asks to have done to them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from ..._common.errors import Failure, Malformed
from ..._common.fields import Json, field
from ..._common.names import annotation_key_problem, key_problem, value_problem
from ..._model.decisions import Edit

WORKSPACE_NAME = "notebooks.kubeflow.org/workspace-name"
MAPS = ("labels", "annotations")
MAX_ANNOTATION_BYTES = 256 * 1024

Metadata = dict[str, dict[str, str]]
"""Always has both of MAPS."""


def read_metadata(holder: Json, *path: str) -> Metadata:
    """Missing, null and empty are the same."""
    found = {name: dict(field(dict, holder, *path, name) or {}) for name in MAPS}
    if not all(isinstance(value, str) for values in found.values() for value in values.values()):
        raise Malformed("its labels and annotations should be strings")
    return found


def no_keys() -> Metadata:
    return read_metadata({})


def overlay(*layers: Metadata) -> Metadata:
    return {name: {key: value for layer in layers for key, value in layer[name].items()} for name in MAPS}


def edited_keys(edits: list[Edit]) -> str:
    return ", ".join(edit.path[-1] for edit in edits)


def problem_with(metadata: Metadata) -> str | None:
    """What the API server would refuse."""
    for name, check in (("labels", key_problem), ("annotations", annotation_key_problem)):
        for key, value in metadata[name].items():
            if problem := check(key):
                return f"in `{name}`, the key {key[:80]!r} {problem}"
            if name == "labels" and (problem := value_problem(value)):
                return f"in `labels`, the value {value[:80]!r} of {key} {problem}"
            if re.search(r"[\ud800-\udfff]", value):
                return f"in `{name}`, the value of {key} is not valid Unicode"
    size = sum(len((key + value).encode()) for key, value in metadata["annotations"].items())
    return (
        f"the annotations take {size:,} bytes, and Kubernetes allows 256 KiB" if size > MAX_ANNOTATION_BYTES else None
    )


class RequestedKeys:
    """The options `labels`, `annotations`, `state` and `exclusive`. False if neither map is given."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._absent, self._exclusive = options["state"] == "absent", options["exclusive"]
        self._given = {name: self._strings(name, options[name]) for name in MAPS if options[name] is not None}
        if self._exclusive and not self._given:
            raise Failure("`exclusive` needs `labels` or `annotations`. To remove every label, give `labels: {}`.")
        if self._exclusive and self._absent:
            raise Failure("`exclusive` keeps only the given keys, and `state: absent` removes them. Choose one.")
        if self._absent and not self._given:
            raise Failure("`state: absent` needs the keys to remove, in `labels` or `annotations`.")
        if WORKSPACE_NAME in self._given.get("labels", ()) or WORKSPACE_NAME in self._given.get("annotations", ()):
            raise Failure(f"{WORKSPACE_NAME} belongs to the Workspace controller, and cannot be set or removed.")
        if not self._absent and (problem := problem_with(read_metadata(self._given))):
            raise Failure(f"Nothing was changed: {problem}.")

    def __bool__(self) -> bool:
        return bool(self._given)

    def applied_to(self, current: Metadata) -> Metadata:
        result = dict(current)
        for name, given in self._given.items():
            if self._absent:
                result[name] = {key: value for key, value in current[name].items() if key not in given}
            else:
                result[name] = dict(given) if self._exclusive else {**current[name], **given}
        return result

    def _strings(self, name: str, given: Mapping[Any, Any]) -> dict[str, str]:
        for key, value in given.items():
            if not isinstance(key, str):
                raise Failure(f"In `{name}`, YAML read a key as {key!r}, not as text. Put it in quotes.")
            if not isinstance(value, str) and not self._absent:
                # Converting would be a guess: YAML has already turned 010 into 8, 1.10 into 1.1 and `no` into False.
                advice = (
                    'write "" for an empty value' if value is None else "put the value in quotes, or add `| string`"
                )
                raise Failure(f"In `{name}`, YAML read the value of {key} as {str(value)[:80]}, not as text: {advice}.")
        return {key: "" if self._absent else value for key, value in given.items()}
