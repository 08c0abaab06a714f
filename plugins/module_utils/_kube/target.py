"""Chooses the cluster and credentials from layers of options, with no silent precedence."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._common.errors import Failure
from .._common.fields import truth
from .._options.every_module import CONNECTION

Options = Mapping[str, Any]

ALIASES = {option.alias: option.name for option in CONNECTION if option.alias}
CONNECTION_OPTIONS = tuple(option.name for option in CONNECTION)
CREDENTIALS = ("api_key", "username", "password", "client_cert", "client_key")
_ROUTES = (("kubeconfig", "kubeconfig_content", "context"), ("host",), ("in_cluster",))
NAMING = tuple(key for route in _ROUTES for key in route)
"""The options that say which cluster it is."""
BOUND_TO_CLUSTER = (*NAMING, *CREDENTIALS, "ca_cert", "validate_certs")


def names_a_cluster(options: Options) -> bool:
    return bool(_routes(options))


def merge(*layers: Options) -> dict[str, Any]:
    """Merge options, the strongest first. A weaker layer that names another cluster lends it no credentials."""
    merged: dict[str, Any] = {}
    for layer in filter(None, layers):
        given = {key: value for key, value in layer.items() if value is not None}
        dropped: tuple[str, ...] = ()
        if _name_different_clusters(merged, given):
            dropped = BOUND_TO_CLUSTER
        elif "kubeconfig" in merged or "kubeconfig_content" in merged:
            dropped = ("kubeconfig", "kubeconfig_content")
        merged = {**{key: value for key, value in given.items() if key not in dropped}, **merged}
    return merged


def choose(options: Options, environ: Mapping[str, str]) -> dict[str, Any]:
    """The connection options: the task's, then those of the K8S_AUTH_* variables."""
    given = merge({key: options.get(key) for key in CONNECTION_OPTIONS})
    ambient = from_environment(environ)
    file_options = [f"`{key}`" for key in _ROUTES[0] if key in given]
    if "host" in ambient and "host" not in given and not given.get("in_cluster"):
        file_options += [f"K8S_AUTH_{key.upper()}" for key in _ROUTES[0] if key in ambient]
        if file_options:
            raise _ambiguous("K8S_AUTH_HOST", file_options)
    if "host" in given and file_options and any(key in given for key in CREDENTIALS):
        raise _ambiguous("`host`", file_options)
    if given.get("in_cluster") and (others := file_options + ["`host`"] * ("host" in given)):
        raise _ambiguous("`in_cluster`", others)
    if "kubeconfig" in given and "kubeconfig_content" in given:
        raise _ambiguous("`kubeconfig`", ["`kubeconfig_content`"])
    return merge(given, ambient)


def from_environment(environ: Mapping[str, str]) -> dict[str, Any]:
    """kubernetes.core's variables, as options."""
    found: dict[str, Any] = {}
    for name in (*CONNECTION_OPTIONS, *ALIASES):
        variable, key = f"K8S_AUTH_{name.upper()}", ALIASES.get(name, name)
        value = environ.get(variable, "").strip()
        if not value or key in found or key in ("in_cluster", "kubeconfig_content", "proxy_headers"):
            continue
        if key in ("validate_certs", "persist_config"):
            if truth(value) is None:
                raise Failure(f"{variable} must be true or false, not {value!r}.")
            found[key] = truth(value)
        else:
            found[key] = [group.strip() for group in value.split(",") if group.strip()] if "groups" in key else value
    headers = {
        key: header
        for key in ("proxy_basic_auth", "basic_auth", "user_agent")
        if (header := environ.get(f"K8S_AUTH_PROXY_HEADERS_{key.upper()}"))
    }
    return {**found, "proxy_headers": headers} if headers else found


def _routes(options: Options) -> set[tuple[str, ...]]:
    return {route for route in _ROUTES if any(_is_set(key, options.get(key)) for key in route)}


def _is_set(key: str, value: object) -> bool:
    return bool(truth(str(value)) if key == "in_cluster" else value)


def _name_different_clusters(stronger: Options, weaker: Options) -> bool:
    if not _routes(stronger) or not _routes(weaker):
        return False
    hosts = {str(options.get("host", "")).strip().rstrip("/") for options in (stronger, weaker)}
    return _routes(stronger) != _routes(weaker) or len(hosts) > 1


def _ambiguous(one: str, others: list[str]) -> Failure:
    return Failure(
        f"{one} names a cluster, and so does {' with '.join(others)}. "
        "Remove one of them: choosing silently could clean the wrong cluster."
    )
