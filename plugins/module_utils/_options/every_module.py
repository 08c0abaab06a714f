"""The options of every module that works on a cluster."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .freezes import FREEZE
from .option import Option, Restraint, between, namespaces, selector

DEFAULT_MAX_CHANGES = 1000
FILE_OPTIONS = ("approved_plan", "plan_out", "journal", "result_file")
_YEAR = 365 * 24 * 3600

_PROXY_HEADERS = (
    Option("proxy_basic_auth", "str", "C(user:password), for the header C(Proxy-Authorization).", secret=True),
    Option("basic_auth", "str", "C(user:password), for the header C(Authorization).", secret=True),
    Option("user_agent", "str", "The header C(User-Agent)."),
)
# Their names are those of kubernetes.core, whose `module_defaults` and K8S_AUTH_* variables count too.
_CONNECTION = (
    Option(
        "kubeconfig",
        "raw",
        (
            "The path of a kubeconfig, which may be encrypted with Ansible Vault, or a list of paths to merge.",
            "A mapping is taken as O(kubeconfig_content). Unset means E(KUBECONFIG), or else C(~/.kube/config).",
        ),
    ),
    Option("kubeconfig_content", "str", "The text of a kubeconfig, for example from a vault.", secret=True),
    Option("context", "str", "The kubeconfig's context. Unset means its current one."),
    Option("host", "str", "The API server's URL."),
    Option("in_cluster", "bool", "Use the pod's service account. Without this option it is never used.", False),
    Option("api_key", "str", "A bearer token.", secret=True),
    Option("username", "str", "The user for basic authentication.", secret=True),
    Option("password", "str", "The password for basic authentication.", secret=True),
    Option("client_cert", "path", "A client certificate, in PEM.", alias="cert_file"),
    Option("client_key", "path", "That certificate's key, in PEM.", alias="key_file"),
    Option("ca_cert", "path", "The authority that signed the server's certificate, in PEM.", alias="ssl_ca_cert"),
    Option("validate_certs", "bool", "Whether to verify the server's certificate.", alias="verify_ssl"),
    Option("proxy", "str", "The URL of an HTTP or SOCKS proxy."),
    Option("no_proxy", "str", "Hosts, domains and networks that are reached directly, with commas between them."),
    Option("proxy_headers", "dict", "Headers for the proxy.", keys=_PROXY_HEADERS),
    Option("persist_config", "bool", "Whether refreshed OIDC tokens are saved to the kubeconfig. Unset, they are."),
    Option("impersonate_user", "str", "The user to act as.", restraint=Restraint.CHOICE),
    Option("impersonate_groups", "list[str]", "The groups to act as. They need O(impersonate_user)."),
)
CONNECTION = tuple(replace(option, shared=True) for option in _CONNECTION)
NAMESPACE_SELECTOR = Option(
    "namespace_selector",
    "str",
    "A label selector for namespaces. If none matches, the task warns and changes nothing.",
    check=selector,
    restraint=Restraint.CHOICE,
)
SCOPE = (
    Option(
        "cluster_uid",
        "str",
        "Fail before any write unless the C(kube-system) Namespace has this UID.",
        shared=True,
        restraint=Restraint.CHOICE,
    ),
    Option(
        "namespaces",
        "list[str]",
        (
            "Names or shell globs of the namespaces to work in. Unset means all, and an empty list means none.",
            "C(kube-system) is left alone unless it is named here exactly.",
            "With plain names, permissions within those namespaces are enough, including C(get) on each Namespace.",
        ),
        check=namespaces,
        shared=True,
        restraint=Restraint.CHOICE,
    ),
    Option(
        "exclude_namespaces",
        "list[str]",
        "Names or shell globs of namespaces to leave out. It wins over O(namespaces).",
        check=namespaces,
        shared=True,
        restraint=Restraint.ADDS_UP,
    ),
    Option(
        "protected_namespaces",
        "list[str]",
        (
            "Names or shell globs of namespaces to treat as if they were marked C(fleetkeep/keep).",
            "Every variable whose name starts with C(fleetkeep_protected_namespaces_) adds to them.",
        ),
        check=namespaces,
        added="1.1.0",
        shared=True,
        restraint=Restraint.ADDS_UP,
    ),
    NAMESPACE_SELECTOR,
    Option(
        "label_selectors",
        "list[str]",
        "Label selectors that objects of the module's main kind must all match.",
        check=selector,
        restraint=Restraint.CHOICE,
    ),
)
PACE = (
    Option("concurrency", "int", "Requests in flight at once, from 1 to 128.", 16, check=between(1, 128), shared=True),
    Option(
        "max_qps",
        "float",
        "The most requests a second. Unset means no limit.",
        check=between(0.001),
        shared=True,
        restraint=Restraint.LOWER,
    ),
    Option(
        "request_timeout",
        "float",
        "Seconds for each attempt at a request, to the last byte of its answer, and for a credential plugin.",
        30,
        check=between(0.001, _YEAR),
        shared=True,
    ),
    Option(
        "deadline",
        "float",
        "Seconds from the module's start after which no write starts, and no request is tried again. The rest is "
        "C(deferred).",
        check=between(0, _YEAR),
        shared=True,
        restraint=Restraint.LOWER,
    ),
)
JOURNAL = Option(
    "journal",
    "path",
    (
        "Append each write to this JSON Lines file before it is sent, and its outcome after.",
        "If it cannot be written, nothing else is. It has mode 0600, because it holds deleted manifests.",
    ),
    restraint=Restraint.POLICY,
)
EVERY_MODULE = (
    *CONNECTION,
    *SCOPE,
    *PACE,
    Option(
        "max_changes",
        "int",
        (
            "The most deletions, stops and removals of finalizers in a run. V(-1) is no cap.",
            f"Unset, the cap is {DEFAULT_MAX_CHANGES}, or none with O(approved_plan).",
            "The variable C(fleetkeep_max_changes) is a ceiling: where both are set, the lower counts.",
        ),
        check=between(-1),
        shared=True,
        restraint=Restraint.LOWER,
    ),
    Option(
        "over_limit",
        "str",
        "What to do when there are more such changes than O(max_changes).",
        "abort",
        {
            "abort": "Fail before the first write. In check mode, warn and return the whole plan.",
            "defer": "Do the oldest, and leave the rest for the next run. For each change that the server refuses, "
            "the next oldest is done, of up to 1000.",
        },
        shared=True,
    ),
    Option(
        "events",
        "bool",
        (
            "Record a Kubernetes Event for each change. It needs C(create) on C(events).",
            "Events about cluster-scoped objects, and about objects in a deleted namespace, go to C(default).",
        ),
        False,
        shared=True,
    ),
    Option("explain", "bool", "Also return RV(kept), which says why each object stays.", False, shared=True),
    Option(
        "result_limit",
        "int",
        "The most entries in each returned list and in the diff. Counts are exact, and files hold every entry.",
        200,
        check=between(0),
        shared=True,
    ),
    Option("result_file", "path", "Write the whole result to this file as JSON, in check mode and on failure too."),
    JOURNAL,
    Option("plan_out", "path", "Write the whole plan to this file, in check mode too, for use as O(approved_plan)."),
    Option(
        "approved_plan",
        "path",
        (
            "Do only what is both in this run's own plan and in this file from O(plan_out). The rest is C(deferred).",
            "A plan of another cluster or module, or a damaged one, is refused.",
        ),
        restraint=Restraint.CHOICE,
    ),
)
HELD_BY_A_FREEZE = (
    *EVERY_MODULE,
    Option(
        "freeze",
        "list[dict]",
        (
            "Times during which nothing is deleted, stopped, marked or repaired. Those changes are C(deferred).",
            "So is the time until the annotation C(fleetkeep/freeze-until) on the Namespace C(kube-system). A value "
            "that cannot be read freezes.",
        ),
        keys=FREEZE,
        added="2.0.0",
        shared=True,
        restraint=Restraint.ADDS_UP,
    ),
)

ASSESS = Option(
    "assess",
    "bool",
    (
        "Also return RV(assessment), which the report turns into a summary of what a cluster holds.",
        "A kind that the account may not list is then a warning, and not a failure.",
    ),
    False,
    added="2.0.0",
    preview_only=True,
)


def cap_of(values: Mapping[str, Any]) -> int | None:
    """None is no cap."""
    cap: int | None = values.get("max_changes")
    if cap is None:
        return None if values.get("approved_plan") else DEFAULT_MAX_CHANGES
    return None if cap == -1 else cap
