"""What an object says that could be about a ConfigMap, a Secret or a claim: its words, and its selectors."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from .._common.errors import Failure
from .._common.fields import Json
from .._model.marks import looks_like_ours
from .._model.objects import LAST_APPLIED
from .._model.selectors import Requirement, Selector

_WORDS = re.compile(r"[\w.-]+")
_LONGEST_NAME, _MOST_DOTS = 253, 16
_NAMES_A_SECRET = re.compile(r"secret|credential|configmap", re.IGNORECASE)
_NAMES_A_LABEL = re.compile(r"label|selector", re.IGNORECASE)
_SELECTS_SOMETHING_ELSE = re.compile(r"pod|node|namespace|workload", re.IGNORECASE)
_NOT_REFERENCES = ("managedFields", "annotations", "namespace", "uid", "resourceVersion", "creationTimestamp")


def without_records(raw: Json) -> Json:
    """An object less what Kubernetes, kubectl and we have noted on it."""
    meta = {key: value for key, value in raw["metadata"].items() if key not in _NOT_REFERENCES}
    annotations = (raw["metadata"].get("annotations") or {}).items()
    meta["annotations"] = {key: text for key, text in annotations if key != LAST_APPLIED and not looks_like_ours(key)}
    return {**raw, "apiVersion": None, "kind": None, "metadata": meta}


def words_in(said: Json) -> set[str]:
    """In its keys too, but for those that every object has. A name can also stand between the dots of a word."""
    parts = [*said["metadata"].values(), *(value for key, value in said.items() if key != "metadata")]
    words = set(_WORDS.findall(" ".join(_texts(parts))))
    return words.union(*(_between_dots(word) for word in words if "." in word and len(word) <= 2 * _LONGEST_NAME))


def secret_names(said: Json) -> Iterator[str]:
    for key, value, _parent in _fields(said):
        if _NAMES_A_SECRET.search(key):
            yield from _texts(value)


def selectors_in(said: Json) -> Iterator[Selector]:
    """Of a custom resource. Kubernetes' own kinds select only Pods, volumes and the like."""
    for key, value, parent in _fields(said):
        if "selector" in key.lower() and not _SELECTS_SOMETHING_ELSE.search(key) and "template" not in parent:
            for one in value if isinstance(value, list) else [value]:
                with suppress(Failure, KeyError, TypeError):
                    if (selector := _selector(one)).required_keys:
                        yield selector


def labels_named_in(said: Json) -> Iterator[tuple[Selector, bool]]:
    """By the environment or the arguments of its containers. True for what is plainly a label, of any namespace."""
    for key, value, _parent in _fields(said.get("spec")):
        for number, one in enumerate(value) if key in ("env", "args", "command") and isinstance(value, list) else ():
            if isinstance(one, dict):
                name, text = str(one.get("name")), one.get("value")
            else:
                flag, equals, rest = str(one).partition("=")
                name, text = (flag, rest) if equals and flag.startswith("-") else (str(value[number - 1]), one)
            is_plain = bool(_NAMES_A_LABEL.search(name)) and (key == "env" or name.startswith("-"))
            if isinstance(text, str) and (is_plain or key == "env"):
                yield from ((selector, is_plain) for selector in _keys_in(text))


@lru_cache(maxsize=4096)
def _keys_in(text: str) -> tuple[Selector, ...]:
    with suppress(Failure):
        keys = Selector.parse(text[:1000], "").required_keys
        return tuple(Selector((Requirement(key, "Exists"),)) for key in keys)
    return ()


def _selector(value: Any) -> Selector:
    if isinstance(value, str):
        return Selector.parse(value, "")
    is_whole = isinstance(value, dict) and ("matchLabels" in value or "matchExpressions" in value)
    selector = Selector.of(value if is_whole else {"matchLabels": value})
    hash(selector)  # raises for a mapping that holds more than labels
    return selector


@lru_cache(maxsize=16_384)
def _between_dots(word: str) -> tuple[str, ...]:
    parts = word.split(".")
    spans = ((start, end) for start in range(len(parts)) for end in range(start, min(start + _MOST_DOTS, len(parts))))
    return tuple(".".join(parts[start : end + 1]) for start, end in spans)


def _texts(document: Any) -> list[str]:
    texts, waiting = [], [document]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            texts.append(value)
        elif isinstance(value, dict):
            texts += value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
    return texts


def _fields(document: Any) -> Iterator[tuple[str, Any, Json]]:
    """Each key at any depth, with its value and its mapping."""
    waiting = [document]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            yield from ((key, inner, value) for key, inner in value.items())
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
