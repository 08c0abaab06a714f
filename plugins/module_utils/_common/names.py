"""Kubernetes' rules for names, label keys and label values. A problem is what is wrong, or None."""

from __future__ import annotations

import re

from .errors import Failure

_WORD = re.compile(r"[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?")
_DNS_LABEL = re.compile(r"[a-z0-9]([-a-z0-9]*[a-z0-9])?")
_WORD_RULE = "hold only letters, digits, '-', '_' and '.', and start and end with a letter or digit"


def subdomain_problem(name: str) -> str | None:
    if len(name) > 253:
        return "is longer than 253 characters"
    if not all(_DNS_LABEL.fullmatch(part) for part in name.split(".")):
        return "must hold only lower-case letters, digits, '-' and '.', and start and end with a letter or digit"
    return None


def value_problem(value: str) -> str | None:
    if len(value) > 63:
        return "is longer than 63 characters"
    if value and not _WORD.fullmatch(value):
        return f"must {_WORD_RULE}"
    return None


def key_problem(key: str) -> str | None:
    prefix, slash, name = key.rpartition("/")
    if slash and (problem := subdomain_problem(prefix)):
        return f"has a prefix that {problem}"
    return value_problem(name) if name else "has no name"


def annotation_key_problem(key: str) -> str | None:
    """As for labels, but the prefix may have capitals. Go lowers each character by itself, so İ becomes i."""
    return key_problem("".join(character.lower()[0] for character in key))


def metadata_key(option: str, key: str) -> str:
    """The key of a label or an annotation."""
    if problem := annotation_key_problem(key.strip()):
        raise Failure(f"`{option}`: the key {key[:80]!r} {problem}.")
    return key.strip()
