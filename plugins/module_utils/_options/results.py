"""What each module returns. A value's type is that of its sample."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from .table import CLUSTER_MODULES


class Returned(NamedTuple):
    name: str
    doc: str | tuple[str, ...]
    sample: Any
    when: str = "always"


_JOB = {"api_version": "batch/v1", "kind": "Job", "namespace": "etl", "name": "invoice-7"}
_JOB["uid"] = "0b6e1d52-6c0e-4d5c-9d0f-3c1f0a3b7e11"
_EXPIRED = {"reason": "ttl_expired", "detail": "completed 2027-01-01T02:10:00Z, default_ttl '7 days'"}
_NOTICE = {key: _JOB[key] for key in ("kind", "namespace", "name")}
_RUN, _FOLDER = "20270108T030001Z-5f1c22ab", "/srv/fleetkeep/20270108T030000Z"
_ACTOR = {"kubernetes_user": "system:serviceaccount:automation:fleetkeep", "local_user": "runner"}
_COUNTS = {"examined": 9310, "changes": 412, "kept": 8895, "attention": 3}
_COUNTS.update(superseded=0, deferred=0, errors=0, unknown=0)
_FREES = {"cpu": 8.0, "memory": 68719476736, "gpu": 4.0, "storage": 0}
_READ = "when the cluster was read"


def _of_every_module(change: dict[str, Any], msg: str) -> tuple[Returned, ...]:
    """`change` is one that the module makes."""
    which = {key: change[key] for key in _JOB}
    return (
        Returned("msg", "What was done, or would be, in one line.", msg),
        Returned(
            "cluster",
            "Where it ran. C(uid) is that of the C(kube-system) Namespace, or null if that may not be read.",
            {
                "server": "https://prod-eu.example.org",
                "uid": "7d1c8a0e-41f3-4b0a-8f55-0a2f6f4f9c01",
                "version": "v1.34.3",
                "context": "prod-eu",
            },
        ),
        Returned("summary", "Exact counts. C(changes) are those that are planned or done.", _COUNTS),
        Returned("reasons", "The decisions, counted by reason.", {change["reason"]: 412, "marked_keep": 7}),
        Returned(
            "changes",
            (
                "Each change. Its C(outcome) is V(planned), V(done), V(superseded), V(deferred), V(error), or "
                "V(unknown) if the write was sent and no answer says whether it took effect.",
                "A write has its C(time), a patch its C(edits), and a deletion says whether it is C(restorable). In a "
                "reaper each names its C(rule) and C(owner), or null, and C(takes_along) counts what goes with it, "
                "which C(takes_along_names) names.",
            ),
            [{**change, "outcome": "planned"}],
        ),
        Returned(
            "attention",
            "What a person should look at.",
            [
                {
                    **which,
                    "reason": "unknown_mark",
                    "detail": "it has the annotation fleetkeep/keeep, which fleetkeep does not know. It stays until "
                    "that is corrected or removed.",
                }
            ],
        ),
        Returned(
            "errors",
            "The changes that failed. Any fails the task.",
            [{**which, "reason": "forbidden", "detail": f"Cannot {change['action']} ...: 403 Forbidden"}],
        ),
        Returned(
            "kept",
            "Each object that stays, why, and when it C(expires).",
            [{**which, "reason": "marked_keep", "detail": "it is marked fleetkeep/keep", "expires": None}],
            "with O(explain)",
        ),
        Returned(
            "frees",
            "What the deletions and stops free together: cores, GPUs, and bytes of memory and of storage. Each change "
            "that frees something has its own C(frees).",
            _FREES,
        ),
        Returned("frees_by_owner", "The same, by owner. What has none is under an empty name.", {"nlp": _FREES}),
        Returned("truncated", "Whether O(result_limit) cut a list short.", False),
        Returned("would_abort", "In check mode, whether a real run would stop at O(max_changes).", False),
        Returned("failure_reason", "A code for why the task failed.", "forbidden", "on failure"),
        Returned("matched_nothing", "The names that C(restore) or C(wake) was given match nothing.", True, "if so"),
        Returned(
            "freeze", "The freeze that holds its changes back.", "until 2027-04-02 (end of quarter)", "during one"
        ),
        Returned("at_cap", "More was due than the cap allows.", True, "if so"),
        Returned("plan_lifts_cap", "A run that is given the plan from O(plan_out) would not abort.", True, "if so"),
        Returned(
            "settings",
            "The value and the source of each option that is not at its default.",
            {"max_changes": {"value": 500, "source": "fleetkeep_max_changes"}},
        ),
        Returned(
            "unmatched_namespaces",
            "The exclusions and protections that match no namespace.",
            {"protected_namespaces": ["vault"]},
            "if there are any",
        ),
        Returned("run", "The run's name in the O(journal).", _RUN, "after a journaled write"),
        Returned("actor", "Who ran the task.", _ACTOR, "after a journaled write"),
        Returned("approval", "Changes are due, and O(approved_plan) has none of them.", "covers_nothing", "if so"),
        Returned(
            "approved_plan_sha256",
            "The hash of that file.",
            "4f0c9b1e7a52d3868c1b0e6f2a9d47c35be8106fd2a7c94e3b5f08d61c7e2a94",
            "with O(approved_plan)",
        ),
    )


_OF_REAPERS = (
    Returned(
        "rules",
        "For each rule, how many objects it matched, and how many changes are about those.",
        {"ci": {"matched": 420, "changes": 412}},
        _READ,
    ),
    Returned(
        "notices",
        "The newly marked objects by owner, whatever O(result_limit) is. Those with no owner are under an empty name.",
        {"data-platform": [{**_NOTICE, "delete_after": "2027-01-11T03:00:00Z", "detail": _EXPIRED["detail"]}]},
        "with O(notice)",
    ),
    Returned("unseen_kinds", "The kinds that could not be searched for dependents.", ["secrets"], _READ),
)
_ASSESSMENT = Returned(
    "assessment",
    "For the report: finished work by age, what holds resources, and whether all could be read.",
    {"finished": [], "claim_bytes": {}, "whole": True},
    "with O(assess)",
)


def _change(action: str, api_version: str, kind: str, name: str, reason: str, detail: str) -> dict[str, Any]:
    named = {"api_version": api_version, "kind": kind, "name": name}
    return {"action": action, **_JOB, **named, "reason": reason, "detail": detail}


_PDB = "policy/v1", "PodDisruptionBudget", "clickstream-driver"
_NOTEBOOK = "patch", "kubeflow.org/v1", "Notebook", "analysis"
_STATEFUL_SET = "patch", "apps/v1", "StatefulSet", "analysis"
_OF_CLUSTERS = {
    "job_reaper": (
        *_of_every_module({"action": "delete", **_JOB, **_EXPIRED}, "would delete 412 of 9,310 Jobs"),
        *_OF_REAPERS,
    ),
    "workload_reaper": (
        *_of_every_module(_change("delete", "v1", "Pod", "train-7", **_EXPIRED), "would delete 412 of 9,310 Pods"),
        *_OF_REAPERS,
    ),
    "resource_reaper": (
        *_of_every_module(
            _change(
                "delete",
                "v1",
                "ConfigMap",
                "pr-7",
                "ttl_expired",
                "created 2027-01-01T02:10:00Z, rule previews's ttl '7 days'",
            ),
            "would delete 412 of 9,310 ConfigMaps",
        ),
        *_OF_REAPERS,
        Returned(
            "held_by_keys",
            "For each key of another tool, how many objects it holds back that nothing refers to.",
            {"hub.jupyter.org/username": 14},
            "with a rule about use",
        ),
    ),
    "workload_stopper": (
        *_of_every_module(
            {
                **_change(*_NOTEBOOK, "off_hours", "it is outside Mon-Fri 07:00-20:00 Europe/Berlin"),
                "to_start": "kubectl annotate notebooks.kubeflow.org/analysis -n etl kubeflow-resource-stopped-",
            },
            "would stop 412 of 9,310 Notebooks",
        ),
        _OF_REAPERS[0],
        _OF_REAPERS[1]._replace(
            sample={"nlp": [{**_NOTICE, "stop_after": "2027-01-11T03:00:00Z", "detail": "running since 2026-12-28"}]}
        ),
        Returned(
            "stopped_by_owner", "What all of its stops that stand after the run have freed.", {"nlp": _FREES}, _READ
        ),
    ),
    "wake": _of_every_module(
        _change(*_NOTEBOOK, "woken", "the rule idle stopped it at 2027-01-08T03:00:02Z"),
        "would wake 412 of 9,310 Notebooks",
    ),
    "notebook_ownerref": _of_every_module(
        _change(*_STATEFUL_SET, "owner_missing", "it belongs to Notebook etl/analysis and has no owner"),
        "would patch 412 StatefulSets",
    ),
    "driver_pdb": _of_every_module(
        _change("create", *_PDB, "opted_in", "protects the driver of SparkApplication etl/clickstream (RUNNING)"),
        "would create 412 PodDisruptionBudgets",
    ),
    "workspacekind_sts_metadata": (
        *_of_every_module(
            _change(
                *_STATEFUL_SET, "out_of_sync", "it differs from WorkspaceKind jupyterlab in example.org/cost-centre"
            ),
            "would patch 411 StatefulSets, 1 WorkspaceKind",
        ),
        Returned(
            "workspace_kinds",
            "Each chosen kind's labels and annotations after the run. C(pod_configs) has those of podConfigs by id.",
            {"jupyterlab": {"labels": {"example.org/cost-centre": "4711"}, "annotations": {}}},
            _READ,
        ),
    ),
    "namespace_leftovers": (
        *_of_every_module(
            _change("delete", "v1", "ConfigMap", "settings", "stranded", "namespace etl is gone"),
            "would delete 412 ConfigMaps",
        ),
        Returned(
            "finalizers",
            "How often each finalizer was found, for O(release_finalizers).",
            {"example.org/cleanup": 12},
            _READ,
        ),
        Returned("scan_complete", "Whether every kind could be listed.", True, _READ),
    ),
    "undo": _of_every_module(
        _change("delete", *_PDB, "undone", "reverts the create for opted_in"),
        f"would delete 412 PodDisruptionBudgets; run {_RUN} of driver_pdb",
    ),
    "restore": _of_every_module(
        _change("create", "batch/v1", "Job", "invoice-7", "restored", "deleted 2027-01-08T03:00:02Z (ttl_expired)"),
        f"would restore 412 Jobs; run {_RUN} of job_reaper",
    ),
}
_REPORT = (
    Returned("report_dir", "The absolute path of the folder.", _FOLDER, "success"),
    Returned(
        "report_url",
        "The address of C(report.html), or an empty string without O(report_url).",
        "https://reports.example.org/20270108T030000Z/report.html",
        "success",
    ),
    Returned(
        "files",
        "The report's files, and after an assessment C(suggested.yml).",
        [f"{_FOLDER}/{name}" for name in ("report.html", "report.json", "report.md", "metrics.prom")],
        "success",
    ),
    Returned("table", "The summary that was printed.", "Preview: nothing was changed. ...", "success"),
    Returned(
        "failed_clusters", "The hosts on which anything failed, or that were interrupted.", ["prod-us"], "success"
    ),
    Returned("not_reached", "The hosts that a rollout stopped before.", ["prod-ap"], "success"),
    Returned(
        "clusters",
        "For each host its status, mode and counts, and each module's number of changes.",
        {
            "prod-eu": {
                "status": "ok",
                "mode": "preview",
                **_COUNTS,
                "planned": 412,
                "done": 0,
                "modules": {"job_reaper": 412},
            }
        },
        "success",
    ),
    Returned(
        "drifted",
        "For each host that has what O(fail_on) names, a message.",
        {"prod-eu": "`fleetkeep_fail_on` found 412 changes"},
    ),
    Returned(
        "removed", "The folders that were removed for O(retention).", ["/srv/fleetkeep/20261008T030000Z"], "success"
    ),
    Returned(
        "webhook",
        "V(sent), V(failed), V(none) if there is no URL, V(skipped) for O(webhook_on), or V(postponed) if another "
        "slice of the AWX job is still running, and will post.",
        "sent",
        "success",
    ),
)
_WRITE = {
    "time": "2027-01-08T03:00:02Z",
    "host": "prod-eu",
    "server": "https://prod-eu.example.org",
    "action": "delete",
}
_BACK = {"fleetkeep_restore_dir": _FOLDER, "fleetkeep_restore_run": _RUN, "fleetkeep_restore_names": ["etl/invoice-7"]}
_HISTORY = (
    Returned("msg", "What was searched.", "Writes to etl/invoice-7: 1. Journals under /srv/fleetkeep: 168."),
    Returned(
        "writes",
        "The writes, the oldest first.",
        [
            {
                **_WRITE,
                **_JOB,
                "outcome": "done",
                "module": "job_reaper",
                **_EXPIRED,
                "rule": None,
                "actor": _ACTOR,
                "approved_plan_sha256": None,
                "run": _RUN,
                "report_dir": _FOLDER,
                "restore": f"ansible-playbook fleetkeep.k8s.restore --limit prod-eu -e '{json.dumps(_BACK)}'",
            }
        ],
        "success",
    ),
    Returned("found", "How many writes there are, whatever O(limit) is.", 1, "success"),
    Returned("damaged", "A message for each journal or folder that could not be read to its end.", [], "success"),
)
_VERDICT = {"module": "job_reaper", "action": "delete", **_EXPIRED}
RESULTS = {
    **{name: (*rows, *[_ASSESSMENT] * ("assess" in CLUSTER_MODULES[name])) for name, rows in _OF_CLUSTERS.items()},
    "report": _REPORT,
    "history": _HISTORY,
    "why": (
        Returned("msg", "What was asked.", "Objects named etl/invoice-7: 1."),
        Returned(
            "objects",
            "Each object, with the C(verdicts) of the modules that look at it, and the C(sentences) that were printed.",
            [
                {
                    **_JOB,
                    "verdicts": [_VERDICT],
                    "sentences": [f"The next run of job_reaper deletes it: {_EXPIRED['detail']}."],
                }
            ],
        ),
        Returned("writes", "If there is no such object, its past as M(fleetkeep.k8s.history) gives it.", []),
    ),
    "validate": (
        Returned("msg", "The verdict, in one line.", "The settings of prod-eu have 1 mistake."),
        Returned(
            "mistakes",
            "Each mistake, with its variable.",
            [
                "`fleetkeep_notise` is not a variable of fleetkeep. Did you mean `fleetkeep_notice`? If it is your "
                "own, rename it."
            ],
        ),
        Returned("modules", "The modules that C(cleanup) would run.", ["job_reaper", "notebook_ownerref"]),
    ),
    "role": (
        Returned("msg", "The module's line of output. All its other values are here too.", "deleted 2 of 9 Jobs"),
        Returned(
            "earlier", "The results of this role's earlier calls for the host, as in a loop.", [], "after another"
        ),
        Returned("modules", "Each module's result.", {"job_reaper": {"msg": "deleted 2 of 9 Jobs"}}, "for V(cleanup)"),
    ),
    "rollout": (
        Returned(
            "handle",
            "What the later steps need.",
            {"report_dir": _FOLDER, "modules": ["job_reaper"], "job": None},
            "from V(begin)",
        ),
    ),
}
