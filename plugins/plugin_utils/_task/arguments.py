"""Makes options, as people and surveys spell them, into a module's arguments."""

from __future__ import annotations

import difflib
import json
import os
from collections.abc import Mapping
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from ...module_utils._common.errors import Failure
from ...module_utils._engine.options import Spec
from ...module_utils._kube.kubeconfig import split_paths


def tidy(spec: Spec, options: Mapping[str, Any], module: str) -> dict[str, Any]:
    """Refuse unknown options, and mend case, spacing and empty answers."""
    tidied = {}
    for name, value in options.items():
        if name not in spec:
            nearest = difflib.get_close_matches(str(name), spec, n=1)
            advice = f"Did you mean `{nearest[0]}`?" if nearest else f"See: ansible-doc fleetkeep.k8s.{module}"
            raise Failure(f"{module} has no option `{name}`. {advice}")
        if (value := _tidy_value(name, spec[name], value)) is not None:
            tidied[name] = value
    kubeconfig = tidied.get("kubeconfig")
    if isinstance(kubeconfig, list):
        tidied["kubeconfig"] = os.pathsep.join(map(str, kubeconfig))
    elif isinstance(kubeconfig, dict) or "\n" in str(kubeconfig).strip() or str(kubeconfig).lstrip().startswith("{"):
        # Kept from logs as one string. Masking each value of a mapping would garble results.
        del tidied["kubeconfig"]
        tidied["kubeconfig_content"] = _as_text(kubeconfig)
    return tidied


def validate(spec: Spec, options: Mapping[str, Any]) -> dict[str, Any]:
    """Convert types and apply defaults, as AnsibleModule does."""
    checked = ArgumentSpecValidator(spec).validate(options)
    if checked.error_messages:
        raise Failure(f"Bad options: {'; '.join(checked.error_messages)}")
    return dict(checked.validated_parameters)


def anchor_paths(spec: Spec, options: Mapping[str, Any], folder: str) -> dict[str, Any]:
    """Make paths absolute: from `folder`, unless the file is only found in the working directory."""

    def absolute(path: str) -> str:
        path = os.path.expanduser(os.path.expandvars(path))
        anchored = os.path.join(folder, path)
        return os.path.abspath(path if os.path.exists(path) and not os.path.exists(anchored) else anchored)

    anchored = {name: absolute(str(value)) for name, value in options.items() if spec[name].get("type") == "path"}
    if "kubeconfig" in options:
        anchored["kubeconfig"] = os.pathsep.join(map(absolute, split_paths(str(options["kubeconfig"]))))
    return {**options, **anchored}


def _tidy_value(name: str, rule: Mapping[str, Any], value: Any) -> Any:
    kind = rule.get("type", "str")
    # An unanswered survey question is an empty string. Only a selector means something by it that is not the default.
    has_default = "default" in rule and name != "namespace_selector"
    if isinstance(value, str) and (
        kind in ("bool", "int", "float", "path", "dict") or "choices" in rule or has_default
    ):
        value = value.strip()
        if not value:
            return None
    if "choices" in rule:
        spellings = {choice.lower(): choice for choice in rule["choices"]}
        given = value.split(",") if kind == "list" and isinstance(value, str) else value
        if isinstance(given, list):
            return [spellings.get(str(item).strip().lower(), item) for item in given]
        return spellings.get(str(given).lower(), given)
    if kind == "str" and value is not None:
        return _as_text(value)
    return value


def _as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, (dict, list, bool)) else str(value)
