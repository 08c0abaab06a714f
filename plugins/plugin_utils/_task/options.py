"""Makes options, as people and surveys spell them, into what a module's argument spec asks for."""

from __future__ import annotations

import difflib
import json
import os
import re
from collections.abc import Mapping
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json
from ...module_utils._common.yaml_limits import load_yaml
from ...module_utils._engine.options import Spec
from ...module_utils._kube.target import ALIASES, CONNECTION_OPTIONS


def is_blank(value: Any) -> bool:
    """What an unanswered question, a failed lookup or a commented-out item leaves. `[]` is written on purpose."""
    if isinstance(value, list):
        return bool(value) and all(map(is_blank, value))
    return value is None or (isinstance(value, str) and not value.strip())


def tidy(spec: Spec, options: Mapping[str, Any], module: str) -> Json:
    """Refuse unknown options, mend case and spacing, and leave out what is unset."""
    tidied = {}
    for given, value in options.items():
        name = ALIASES.get(given, given)
        if name not in spec and value is not None:
            nearest = difflib.get_close_matches(str(name), spec, n=1)
            advice = f"Did you mean `{nearest[0]}`?" if nearest else f"See: ansible-doc fleetkeep.k8s.{module}"
            raise Failure(f"{module} has no option `{name}`. {advice}")
        if value is not None and not (is_blank(value) and _blank_is_unset(name, spec[name])):
            tidied[name] = _tidy_value(name, spec[name], value)
    kubeconfig = tidied.get("kubeconfig")
    if isinstance(kubeconfig, list):
        tidied["kubeconfig"] = os.pathsep.join(map(str, kubeconfig))
    elif isinstance(kubeconfig, dict) or "\n" in str(kubeconfig).strip() or str(kubeconfig).lstrip().startswith("{"):
        # Kept from logs as one string. Masking each value of a mapping would garble results.
        tidied["kubeconfig_content"] = _as_text(tidied.pop("kubeconfig"))
    return tidied


def validate(spec: Spec, options: Mapping[str, Any]) -> Json:
    """Convert types and apply defaults. Paths stay as they are, since they may be another machine's."""
    as_text = {name: {**rule, "type": "str"} for name, rule in spec.items() if rule.get("type") == "path"}
    checked = ArgumentSpecValidator({**spec, **as_text}).validate(options)
    if checked.error_messages:
        raise Failure(f"Bad options: {'; '.join(checked.error_messages)}")
    return dict(checked.validated_parameters)


def _blank_is_unset(name: str, rule: Mapping[str, Any]) -> bool:
    """Otherwise it means something: an empty TTL is none, empty `namespaces` are none, an empty selector is all."""
    if name in (*CONNECTION_OPTIONS, "label_selectors", "group_by_label", "gitops_markers", "run", "webhook_url"):
        return True
    typed = rule.get("type", "str") not in ("str", "list") or "choices" in rule or rule.get("elements") == "dict"
    return typed or ("default" in rule and name != "namespace_selector")


def _tidy_value(name: str, rule: Mapping[str, Any], value: Any) -> Any:
    kind = rule.get("type", "str")
    if rule.get("elements") == "dict":
        return _mappings(name, value)
    if kind == "list" and isinstance(value, list):
        value = [item for item in value if not is_blank(item)]
    if isinstance(value, str) and (kind in ("bool", "int", "float", "path") or "default" in rule):
        value = value.strip()
    if "choices" in rule:
        spellings = {choice.lower(): choice for choice in rule["choices"]}
        given = value.split(",") if kind == "list" and isinstance(value, str) else value
        if isinstance(given, list):
            return [spellings.get(str(item).strip().lower(), item) for item in given]
        return spellings.get(str(given).strip().lower(), given)
    if kind in ("str", "path"):
        if isinstance(value, (dict, list)) and name != "kubeconfig_content":
            raise Failure(f"`{name}` takes text, not {type(value).__name__}.")
        return _as_text(value)
    return value


def _mappings(name: str, value: Any) -> list[Any]:
    if isinstance(value, str):  # a survey's answer, or `-e name=value`
        value = json.loads(json.dumps(load_yaml(value, f"`{name}`"), default=str, skipkeys=True))
    items = value if isinstance(value, list) else [value]
    for number, item in enumerate(items, 1):
        if not (isinstance(item, dict) or is_blank(item) or re.search(r"=|^\{", str(item))):  # Ansible reads k=v
            raise Failure(f"In `{name}`, entry {number}: it must be a mapping.")
    return [item for item in items if not is_blank(item)]


def _as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, (dict, bool)) else str(value)
