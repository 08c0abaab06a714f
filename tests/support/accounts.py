"""Users with limited permissions."""

import itertools
import json

from tools.lab import objects
from tools.lab.api import wait_until

_RBAC = "rbac.authorization.k8s.io/v1"
_numbers = itertools.count()


def rule(verbs, *resources):
    """`rule("get list", "jobs.batch")`. The resources share the first one's group."""
    names = [resource.partition(".")[0] for resource in resources]
    return {"apiGroups": [resources[0].partition(".")[2]], "resources": names, "verbs": verbs.split()}


SEES_DEPENDENTS = rule("list", "pods", "persistentvolumeclaims")


def limited_user(cluster, rules, within=None):
    """The kubeconfig of a user with these cluster-wide rules, and those of `within`, a mapping by namespace."""
    api, name = cluster.api, f"limited-{next(_numbers)}"
    account = api.create(objects.manifest("v1", "ServiceAccount", "default", name))
    subjects = [{"kind": "ServiceAccount", "namespace": "default", "name": name}]
    for namespace, granted in {None: rules, **(within or {})}.items():
        if granted:
            kind = "Role" if namespace else "ClusterRole"
            api.create(objects.manifest(_RBAC, kind, namespace, name, {"rules": granted}))
            link = {
                "subjects": subjects,
                "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": kind, "name": name},
            }
            api.create(objects.manifest(_RBAC, f"{kind}Binding", namespace, name, link))
            wait_until(lambda: _may(api, name, namespace, granted[0]), "RBAC to take effect")  # noqa: B023
    token = api.request("POST", f"/api/v1/namespaces/default/serviceaccounts/{account['metadata']['name']}/token", {})
    path = cluster.folder / name
    path.write_text(json.dumps(cluster.config({"token": token["status"]["token"]})))
    return path


def _may(api, name, namespace, granted):
    asked = {"group": granted["apiGroups"][0], "resource": granted["resources"][0], "verb": granted["verbs"][0]}
    asked.update(namespace=namespace or "", name=granted.get("resourceNames", [""])[0])
    review = {"spec": {"user": f"system:serviceaccount:default:{name}", "resourceAttributes": asked}}
    return api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)["status"]["allowed"]
