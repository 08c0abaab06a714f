"""The options that every module shares."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from .._common.errors import Failure
from .._model.scope import Selection
from . import webhook

try:
    from ansible_collections.kubernetes.core.plugins.module_utils.args_common import AUTH_ARG_SPEC
except ImportError:
    AUTH_ARG_SPEC = None

Spec = dict[str, dict[str, Any]]

DEFAULT_MAX_CHANGES = 1000
MAX_CONCURRENCY = 128
FILE_OPTIONS = ("approved_plan", "plan_out", "journal", "result_file")
ENGINE_SPEC: Spec = {
    # The action plugin moves a kubeconfig given as a mapping to `kubeconfig_content`, so this one is only ever a path.
    "kubeconfig": {"type": "raw", "no_log": False},
    "kubeconfig_content": {"type": "str", "no_log": True},
    "in_cluster": {"type": "bool", "default": False},
    "cluster_uid": {"type": "str"},
    "namespaces": {"type": "list", "elements": "str"},
    "exclude_namespaces": {"type": "list", "elements": "str", "default": ["kube-system"]},
    "protected_namespaces": {"type": "list", "elements": "str"},
    "namespace_selector": {"type": "str"},
    "label_selectors": {"type": "list", "elements": "str"},
    "max_changes": {"type": "int"},
    "over_limit": {"type": "str", "choices": ["abort", "defer"], "default": "abort"},
    "concurrency": {"type": "int", "default": 16},
    "max_qps": {"type": "float"},
    "request_timeout": {"type": "float", "default": 30},
    "deadline": {"type": "float"},
    "events": {"type": "bool", "default": False},
    "explain": {"type": "bool", "default": False},
    "result_limit": {"type": "int", "default": 200},
    **{name: {"type": "path"} for name in FILE_OPTIONS},
}
RESTRAINTS = (
    *("namespaces", "exclude_namespaces", "protected_namespaces", "namespace_selector", "label_selectors"),
    *("cluster_uid", "approved_plan", "max_changes", "max_qps", "deadline"),
)
_YEAR = 365 * 24 * 3600
_RANGES = {
    "max_changes": (-1, math.inf),
    "concurrency": (1, MAX_CONCURRENCY),
    "max_qps": (0.001, math.inf),
    "request_timeout": (0.001, _YEAR),
    "deadline": (0, _YEAR),
    "result_limit": (0, math.inf),
}


def shared_spec() -> Spec:
    if AUTH_ARG_SPEC is None:
        raise Failure("The collection kubernetes.core is missing: ansible-galaxy collection install kubernetes.core")
    return {**AUTH_ARG_SPEC, **ENGINE_SPEC}


@dataclass(frozen=True)
class SharedOptions:
    selection: Selection
    cluster_uid: str | None
    max_changes: int | None
    """None is no cap."""
    cap_is_default: bool
    over_limit: str
    concurrency: int
    max_qps: float | None
    request_timeout: float
    deadline: float | None
    events: bool
    approved_plan: str | None
    plan_out: str | None
    journal: str | None
    notice_webhook_url: str | None = field(repr=False)
    """Only the reapers have it."""

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> SharedOptions:
        _check_ranges(options)
        _check_files_differ(options)
        cap = options["max_changes"]
        if cap is None:
            cap = -1 if options["approved_plan"] else DEFAULT_MAX_CHANGES
        return cls(
            selection=Selection.of(options),
            cluster_uid=(options["cluster_uid"] or "").strip().lower() or None,
            max_changes=None if cap == -1 else cap,
            cap_is_default=options["max_changes"] is None,
            over_limit=options["over_limit"],
            concurrency=options["concurrency"],
            max_qps=options["max_qps"],
            request_timeout=options["request_timeout"],
            deadline=options["deadline"],
            events=options["events"],
            approved_plan=options["approved_plan"],
            plan_out=options["plan_out"],
            journal=options["journal"],
            notice_webhook_url=_webhook(options.get("notice_webhook_url")),
        )


def _webhook(url: str | None) -> str | None:
    if url and not webhook.is_address(url.strip()):
        raise Failure("`notice_webhook_url` must start with https:// or http://.")
    return url and url.strip()


def _check_ranges(options: Mapping[str, Any]) -> None:
    for name, (least, most) in _RANGES.items():
        value = options[name]
        if value is not None and (isinstance(value, bool) or not least <= value <= most):
            bounds = f"at least {least}" if most == math.inf else f"from {least} to {most:,}"
            raise Failure(f"`{name}` must be a number, {bounds}, not {value}.")


def same_files(options: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Pairs of options that name one file."""
    names = [name for name in (*FILE_OPTIONS, "kubeconfig", "janitor_rules_file") if options.get(name)]
    paths = [(name, os.path.realpath(str(options[name]))) for name in names]
    paths += {("from_journals", os.path.realpath(path)) for path in options.get("from_journals") or () if path}
    return [(one[0], other[0]) for one, other in combinations(paths, 2) if one[1] == other[1]]


def _check_files_differ(options: Mapping[str, Any]) -> None:
    for one, other in same_files(options):
        raise Failure(f"`{one}` and `{other}` are the same file, {options[one]}. One would overwrite the other.")
