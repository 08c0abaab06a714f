"""Makes a value, as people and surveys spell it, into what its option takes."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping
from typing import Any

from ansible.module_utils.common import validation

from ...module_utils._common.errors import Failure
from ...module_utils._common.yaml_limits import load_yaml
from ...module_utils._options.option import Option

_TYPES: dict[str, tuple[Callable[[Any], Any], str]] = {
    "bool": (validation.check_type_bool, "true or false"),
    "int": (validation.check_type_int, "a whole number"),
    "float": (validation.check_type_float, "a number"),
    "dict": (validation.check_type_dict, "a mapping"),
}


def is_blank(value: Any) -> bool:
    """What an unanswered question, a failed lookup or a commented-out item leaves. `[]` is written on purpose."""
    if isinstance(value, list):
        return bool(value) and all(map(is_blank, value))
    return value is None or (isinstance(value, str) and not value.strip(", \t\r\n"))


def converted(option: Option, value: Any, place: str) -> Any:
    """None if it is unset. `place` names it in a failure."""
    if option.elements == "dict" and isinstance(value, str) and not is_blank(value):  # as from a survey, or `-e`
        value = _from_yaml(option, value, place)
    if option.may_be_empty and (value == "" or (isinstance(value, str) and is_blank(value) and not option.restraint)):
        return [] if option.elements else ""
    if option.restraint and (is_blank(value) or (isinstance(value, list) and any(map(is_blank, value)))):
        nothing = ", or write `[]` for a list with nothing in it" if option.elements else ""
        raise Failure(
            f"{place} {'is set, but empty' if is_blank(value) else 'has an empty item'}. An empty restraint is not an "
            f"absent one: fill it in, or leave it out, as `omit` does{nothing}."
        )
    if is_blank(value):
        return None
    if not option.elements:
        return _one(option, option.type, value, place)
    items = value if isinstance(value, list) else value.split(",") if isinstance(value, str) else [value]
    if option.elements == "dict" and isinstance(value, str):
        items = [value]
    found = [
        _one(option, option.elements, item, f"In {place}, entry {number}: it")
        for number, item in enumerate(items, 1)
        if not is_blank(item)
    ]
    if option.holds_a_secret and option.check:  # before Ansible's own check of a module's options, which quotes them
        option.check(place.strip("`"), found)
        return [{str(key).strip().lower(): inner for key, inner in one.items()} for one in found]
    return found


def _from_yaml(option: Option, text: str, place: str) -> Any:
    try:
        return json.loads(json.dumps(load_yaml(text, place), default=str, skipkeys=True))
    except Failure:
        if option.holds_a_secret:  # the parser's message can quote it
            raise Failure(f"{place} is not valid YAML.") from None
        raise


def kubeconfig_as_option(value: Any) -> dict[str, str]:
    """A kubeconfig's content is kept from logs as one string. Masking each value of a mapping would garble results."""
    text = os.pathsep.join(map(str, value)) if isinstance(value, list) else _as_text(value)
    return {"kubeconfig_content" if "\n" in text.strip() or text.lstrip().startswith("{") else "kubeconfig": text}


def _one(option: Option, kind: str, value: Any, place: str) -> Any:
    if kind in _TYPES:
        return _typed(option, kind, value.strip() if isinstance(value, str) else value, place)
    if kind == "raw":
        return value
    if option.name == "kubeconfig_content":
        return _as_text(value)
    if isinstance(value, (dict, list)):
        raise Failure(f"{place} takes text, not {type(value).__name__}.")
    text = _as_text(value) if option.name == "password" else _as_text(value).strip()
    spellings = {choice.lower(): choice for choice in option.choices}
    if spellings and text.lower() not in spellings:
        raise Failure(f"{place} must be one of {', '.join(option.choices)}, not {text[:80]!r}.")
    return spellings.get(text.lower(), text)


def _typed(option: Option, kind: str, value: Any, place: str) -> Any:
    convert, wanted = _TYPES[kind]
    try:
        # Ansible would read a URL as key=value, and the key would then be quoted.
        if (isinstance(value, bool) and kind != "bool") or (option.holds_a_secret and isinstance(value, str)):
            raise TypeError
        result = convert(value)
    except (TypeError, ValueError, ArithmeticError):
        raise Failure(f"{place} must be {wanted}{'' if kind == 'dict' else f', not {str(value)[:80]!r}'}.") from None
    known = [key.name for key in option.keys]
    if option.keys and not option.elements and not set(result) <= set(known):
        raise Failure(f"{place} has an unknown key. The keys are {', '.join(known)}.")
    return dict(result) if isinstance(result, Mapping) else result


def _as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, (dict, bool)) else str(value)
