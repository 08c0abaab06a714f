"""The JSON Schema of a policy file, from the table of options."""

from __future__ import annotations

import json
import re

from plugins.module_utils._options.option import Option
from plugins.module_utils._options.table import VARIABLES

from ..lab.api import Json

_TEMPLATE = {"type": "string", "pattern": r"\{[{%]"}
_SCALARS: dict[str, Json] = {
    "bool": {"anyOf": [{"type": "boolean"}, {"type": "string", "pattern": "^ *([Tt]rue|[Ff]alse|[Yy]es|[Nn]o) *$"}]},
    "int": {"type": ["integer", "string"], "pattern": "^ *-?[0-9]+ *$"},
    "float": {"type": ["number", "string"], "pattern": "^ *[0-9.]+ *%?$"},
    "dict": {"type": "object"},
    "raw": {},
}


def text() -> str:
    """Most options are the same in every module, so each is defined once. One line for each keeps diffs readable."""
    by_identity: dict[int, tuple[str, Json]] = {}
    properties = {}
    for variable, option in VARIABLES.items():
        name, _schema = by_identity.setdefault(id(option), (variable.removeprefix("fleetkeep_"), _of_option(option)))
        properties[variable] = {"$ref": f"#/definitions/{name}"}
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A policy of fleetkeep.k8s",
        "type": "object",
        "patternProperties": {
            "^fleetkeep_protected_namespaces_": properties["fleetkeep_protected_namespaces"],
            "^fleetkeep_awx_": {},
            "^(?!fleetkeep_)": {},
        },
        "additionalProperties": False,
        "properties": properties,
        "definitions": {"template": _TEMPLATE, **dict(by_identity.values())},
    }

    def member(key: str, value: object) -> str:
        if isinstance(value, dict):
            lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(inner)}" for name, inner in value.items())
            return f"{json.dumps(key)}: {{\n{lines}\n}}"
        return f"{json.dumps(key)}: {json.dumps(value)}"

    return "{\n" + ",\n".join(member(key, value) for key, value in schema.items()) + "\n}\n"


def _of_option(option: Option) -> Json:
    said = option.doc if isinstance(option.doc, str) else " ".join(option.doc)
    one = _of_value(option, option.elements or option.type)
    forms = [one]
    if option.elements:
        forms = [{"type": "array", "items": _or_template(one)}]
        forms += [] if option.keys else [{"type": ["string", "number"]}]  # items with commas between them
    if not (option.restraint or option.required) or option.may_be_empty:
        forms.append({"enum": ["", None]})
    default = {} if option.default is None else {"default": option.default}
    return {"description": re.sub(r"\b(?:[BCEOV]|RV)\((.*?)\)", r"\1", said), **default, **_or_template(*forms)}


def _of_value(option: Option, kind: str) -> Json:
    if option.keys:
        keys = {key.name: _of_option(key) for key in option.keys}
        required = [key.name for key in option.keys if key.required]
        return {"type": "object", "properties": keys, "required": required, "additionalProperties": False}
    return {"enum": list(option.choices)} if option.choices else _SCALARS.get(kind, {"type": ["string", "number"]})


def _or_template(*forms: Json) -> Json:
    return {"anyOf": [*forms, {"$ref": "#/definitions/template"}]}
