"""What to do about a failure, by its code."""

from __future__ import annotations

_STEPS = {
    "blocked_by_admission": (
        "An admission webhook or policy stands in the way. Repair it or ask its owner, or mark those objects "
        "`fleetkeep/keep`."
    ),
    "unauthorized": (
        "Renew the cluster's credentials. `kubectl auth whoami` with the same kubeconfig and context must work."
    ),
    "forbidden": (
        "Bind the module's ClusterRole from deploy/rbac to the account. If it may work in some namespaces only, give "
        "their plain names in `fleetkeep_namespaces`."
    ),
    "bad_certificate": "Fetch the cluster's kubeconfig again: its certificates may have been replaced.",
    "over_cap": "Preview the run and approve its plan, or work the backlog off with `fleetkeep_over_limit: defer`.",
    "wrong_cluster": (
        "Check where the host's kubeconfig leads. If the cluster was rebuilt, refresh the inventory and preview again."
    ),
    "unavailable": "The API server is overloaded or unhealthy. Run again later, or with a lower `fleetkeep_max_qps`.",
    "unreachable": (
        "Check that the cluster is up, and that `kubectl version` reaches it from where Ansible runs. If it is gone "
        "for good, take it out of the inventory."
    ),
    "no_metrics": "Check the options `prometheus_*` of workload_stopper, and that Prometheus is healthy.",
    "store_failed": (
        "Check the bucket, the environment's `AWS_*` variables, and that the account may get, put and list there."
    ),
    "no_plan": "Preview this cluster, and approve that run.",
    "interrupted": "Run it again. Its journal has every write that it may have made.",
    "invalid": "Correct what the message names, and run again.",
}
_OTHERWISE = "Run this host by itself, with `--limit` and `--check -v`, and read the playbook's output."


def next_step(reason: str) -> str:
    return _STEPS.get(reason, _OTHERWISE)
