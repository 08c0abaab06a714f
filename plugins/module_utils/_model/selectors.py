"""Label selectors, in kubectl's text form and in the form that objects hold."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from .._common.errors import Failure, Malformed
from .._common.fields import Json, field
from .._common.names import key_problem, value_problem

MAX_LENGTH = 16_384
_TOKEN = r"[^\s!=<>(),]"
_TERM = re.compile(
    rf"(?P<absent>!\s*)?(?P<key>{_TOKEN}+)"
    rf"(?:\s*(?P<sign>==|=|!=|<|>)\s*(?P<value>{_TOKEN}*)|\s+(?P<word>(?a:in|notin))\s*\((?P<values>[^()]*)\))?",
    re.IGNORECASE,
)
_OPERATORS = {"=": "In", "==": "In", "in": "In", "!=": "NotIn", "notin": "NotIn", ">": ">", "<": "<"}


class Requirement(NamedTuple):
    key: str
    operator: str
    values: tuple[str, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        value = labels.get(self.key)
        if self.operator in ("In", "NotIn"):
            return (value in self.values) == (self.operator == "In")
        if self.operator in ("Exists", "DoesNotExist"):
            return (value is not None) == (self.operator == "Exists")
        if value is None or not _is_number(value):
            return False
        return int(value) > int(self.values[0]) if self.operator == ">" else int(value) < int(self.values[0])

    def __str__(self) -> str:
        if self.operator in ("Exists", "DoesNotExist"):
            return self.key if self.operator == "Exists" else f"!{self.key}"
        if len(self.values) > 1:
            # The server's parser wants an empty value first.
            return f"{self.key} {self.operator.lower()} ({','.join(sorted(self.values))})"
        return self.key + {"In": "=", "NotIn": "!="}.get(self.operator, self.operator) + self.values[0]


@dataclass(frozen=True)
class Selector:
    """With no requirements it matches everything, and is false."""

    requirements: tuple[Requirement, ...] = ()

    @classmethod
    def parse(cls, text: str, option: str) -> Selector:
        if len(text) > MAX_LENGTH:
            raise Failure(f"`{option}` is longer than the limit of {MAX_LENGTH:,} characters.")
        if not text.strip():
            return cls()
        try:
            return cls(tuple(_requirement(term.strip()) for term in re.split(r",(?![^()]*\))", text)))
        except ValueError as error:
            raise Failure(f"`{option}` is not a label selector: {error}.") from None

    @classmethod
    def of(cls, spec: Json) -> Selector:
        """From `matchLabels` and `matchExpressions`."""
        found = [Requirement(key, "In", (value,)) for key, value in (field(dict, spec, "matchLabels") or {}).items()]
        for term in field(list, spec, "matchExpressions") or ():
            operator = field(str, term, "operator")
            if operator not in ("In", "NotIn", "Exists", "DoesNotExist"):
                raise Malformed(f"its selector has the unknown operator {operator!r}")
            found.append(Requirement(term["key"], operator, tuple(field(list, term, "values") or ())))
        return cls(tuple(found))

    def matches(self, labels: Mapping[str, str]) -> bool:
        return all(requirement.matches(labels) for requirement in self.requirements)

    @property
    def required_keys(self) -> list[str]:
        """Those that an object must have to match."""
        return [term.key for term in self.requirements if term.operator not in ("NotIn", "DoesNotExist")]

    def __bool__(self) -> bool:
        return bool(self.requirements)

    def __str__(self) -> str:
        return ",".join(map(str, self.requirements))


def by_name(name: str) -> str:
    """The field selector for one object. Such a list needs no `get` permission."""
    return "metadata.name=" + re.sub(r"[\\,=]", r"\\\g<0>", name)


def _is_number(value: str) -> bool:
    return value.isascii() and value.isdigit()


def _requirement(term: str) -> Requirement:
    match = _TERM.fullmatch(term)
    sign = match and (match["sign"] or match["word"])
    if not match or (sign and match["absent"]):
        raise ValueError(
            f"cannot read {term!r}. Write key=value, key!=value, key in (a,b), key notin (a,b), key or !key"
        )
    if problem := key_problem(match["key"]):
        raise ValueError(f"the key {match['key']!r} {problem}")
    if not sign:
        return Requirement(match["key"], "DoesNotExist" if match["absent"] else "Exists")
    values = tuple(dict.fromkeys(value.strip() for value in (match["value"] or match["values"] or "").split(",")))
    for value in values:
        if problem := value_problem(value):
            raise ValueError(f"the value {value!r} {problem}")
        if sign in "<>" and not _is_number(value):
            raise ValueError(f"{term!r} must compare with a whole number")
    return Requirement(match["key"], _OPERATORS[sign.lower()], values)
