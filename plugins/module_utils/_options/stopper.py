"""The options of workload_stopper and wake, and the keys of the stopper's rules."""

from __future__ import annotations

from dataclasses import replace

from .every_module import EVERY_MODULE, HELD_BY_A_FREEZE
from .option import Option, Restraint, between, by_name
from .reapers import JOB_REAPER, RESOURCE_RULE

_OF_REAPERS, _OF_THEIR_RULES = by_name(*JOB_REAPER), by_name(*RESOURCE_RULE)
LIMITS = {"gpu_below": between(0.001, 100), "cpu_below": between(0.001, 16)}

STOP_RULE = (
    *(
        _OF_THEIR_RULES[key]
        for key in ("name", "kinds", "namespaces", "namespace_selector", "label_selectors", "names", "where", "notice")
    ),
    Option("idle", "str", "Stop it once it has been idle for this long, which is at least 10 minutes."),
    Option("max_runtime", "str", "Stop it once its oldest Pod has run for this long."),
    Option("awake", "list[str]", "Stop it outside these hours, such as V(Mon-Fri 07:00-20:00 UTC), and wake it."),
    Option("exempt", "bool", "Never stop it."),
    Option("gpu_below", "float", "In place of the task's."),
    Option("cpu_below", "float", "In place of the task's."),
)

WORKLOAD_STOPPER = (
    *HELD_BY_A_FREEZE,
    *(
        _OF_REAPERS[name]
        for name in ("assess", "gitops_markers", "owner_keys", "notice_routes", "notice_webhook_url", "as_of")
    ),
    replace(
        _OF_REAPERS["rules"],
        doc="What to stop. A rule matches an object if all its keys hold, and the first that matches decides.",
        keys=STOP_RULE,
        added=None,
        switches_on=True,
        every_reaper_reads=False,
    ),
    replace(_OF_REAPERS["min_age"], doc="Nothing is stopped that was created more recently than this."),
    replace(
        _OF_REAPERS["notice"],
        doc=(
            "Warn for this long before a stop for C(idle) or C(max_runtime). A real run needs it. V(0) is no notice.",
            "The object gets the annotation C(fleetkeep/stop-after) and a Warning Event. If it becomes busy, the "
            "mark goes.",
        ),
    ),
    replace(
        _OF_REAPERS["include_gitops"],
        doc="Also stop what Argo CD, Flux or the like manages. Tell that tool to ignore the field first.",
    ),
    Option(
        "gpu_below",
        "float",
        "A GPU is idle while it stays under this many percent.",
        2,
        check=LIMITS["gpu_below"],
        restraint=Restraint.LOWER,
    ),
    Option(
        "cpu_below",
        "float",
        "A Pod is idle while it stays under this many cores, without its sidecars. Unset, it is 0.05, and 0.3 for Ray.",
        check=LIMITS["cpu_below"],
        restraint=Restraint.LOWER,
    ),
    Option(
        "prometheus_url",
        "str",
        "Prometheus, Thanos or the like. It may hold a user and a password, which are in no result.",
    ),
    Option("prometheus_token", "str", "A bearer token for it. The cluster's own is never sent there.", secret=True),
    Option("prometheus_ca_cert", "path", "The authority that signed its certificate, in PEM."),
    Option(
        "prometheus_service",
        "str",
        (
            "In place of O(prometheus_url), a Service as V(namespace/name:port), or V(namespace/https:name:port).",
            "It is reached through the API server, which needs C(get) on C(services/proxy) there.",
        ),
    ),
    Option(
        "prometheus_labels",
        "dict",
        "The labels that pick this cluster's series in a central store. Series of several C(cluster)s fail the task.",
        restraint=Restraint.CHOICE,
    ),
)

WAKE = (
    *EVERY_MODULE,
    Option(
        "names",
        "list[str]",
        "Globs for names, such as V(web-*), or with a namespace, such as V(dev-1/*). They are needed.",
        restraint=Restraint.CHOICE,
    ),
    Option(
        "kinds",
        "list[str]",
        "Kinds, such as V(deployments.apps) or V(Deployment). Unset means all that the account may list.",
        restraint=Restraint.CHOICE,
    ),
)
