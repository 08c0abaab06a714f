"""The argument specs that the reapers share. plugins/doc_fragments/reaper.py documents them."""

from __future__ import annotations

from typing import Any

from .assessment import ASSESS

OF_EVERY_REAPER: dict[str, dict[str, Any]] = {
    **ASSESS,
    "rules": {"type": "list", "elements": "dict"},
    "min_age": {"type": "str", "default": "5 minutes"},
    "include_owned": {"type": "bool", "default": False},
    "delete_data": {"type": "bool", "default": False},
    "include_hooks": {"type": "bool", "default": False},
    "include_gitops": {"type": "bool", "default": False},
    "gitops_markers": {"type": "list", "elements": "str"},
    "propagation_policy": {"type": "str", "choices": ["Background", "Foreground"], "default": "Background"},
    "notice": {"type": "str"},
    "owner_keys": {
        "type": "list",
        "elements": "str",
        "default": ["fleetkeep/owner", "notebooks.kubeflow.org/creator", "owner"],
        "no_log": False,
    },
    "notice_webhook_url": {"type": "str", "no_log": True},
    "as_of": {"type": "str"},
}
OF_FINISHED_WORK: dict[str, dict[str, Any]] = {
    **OF_EVERY_REAPER,
    "default_ttl": {"type": "str"},
    "default_ttl_failed": {"type": "str"},
    "ttl_precedence": {"type": "str", "choices": ["annotation", "shortest"], "default": "annotation"},
    "failed_ttl_from": {"type": "str", "choices": ["failure", "creation"], "default": "failure"},
    "keep_last": {"type": "int", "default": 0},
    "group_by_label": {"type": "str"},
}
NEVER_EMPTY = ("rules", "notice", "notice_webhook_url")
RESTRAINTS = (*NEVER_EMPTY, "min_age", "gitops_markers")
RESTRAINTS_OF_FINISHED_WORK = (*RESTRAINTS, "keep_last", "group_by_label")
