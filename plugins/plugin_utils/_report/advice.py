"""What to do about a failure. It goes by the message, because reports of earlier releases hold nothing else."""

from __future__ import annotations

import re

from ...module_utils._kube.errors import SIGNS_OF_ADMISSION

_STEPS = {
    "|".join(SIGNS_OF_ADMISSION): (
        "An admission webhook or policy stands in the way. Repair it or ask its owner, or mark those objects "
        "`fleetkeep/keep`."
    ),
    r": 401,|credential plugin|auth-provider": (
        "Renew the cluster's credentials. `kubectl auth whoami` with the same kubeconfig and context must work."
    ),
    r": 403,|[Gg]rant `": (
        "Bind the module's ClusterRole from deploy/rbac to the account. If it may work in some namespaces only, give "
        "their plain names in `fleetkeep_namespaces`."
    ),
    r"(?i)certificate|\bTLS\b|\bSSL": "Fetch the cluster's kubeconfig again: its certificates may have been replaced.",
    r"Nothing was changed.*`max_changes`": (
        "Preview the run and approve its plan, or work the backlog off with `fleetkeep_over_limit: defer`."
    ),
    r"Wrong cluster|for another cluster|now leads to": (
        "Check where the host's kubeconfig leads. If the cluster was rebuilt, refresh the inventory and preview again."
    ),
    r": (429|5\d\d),": (
        "The API server is overloaded or unhealthy. Run again later, or with a lower `fleetkeep_max_qps`."
    ),
    r"(?i)^Cannot .* on https?://[^ ]+: (?!\d{3},)|no usable answer": (
        "Check that the cluster is up, and that `kubectl version` reaches it from where Ansible runs. If it is gone "
        "for good, take it out of the inventory."
    ),
    r"interrupted|left no result": "Run it again. Its journal has every write that it may have made.",
    r"`\w+`|kubeconfig": "Correct what the message names, and run again.",
}
_OTHERWISE = "Run this host by itself, with `--limit` and `--check -v`, and read the playbook's output."


def next_step(failure: str) -> str:
    return next((step for sign, step in _STEPS.items() if re.search(sign, failure)), _OTHERWISE)
