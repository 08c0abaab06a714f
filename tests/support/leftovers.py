"""What namespace_leftovers' tests share."""

from tests.support.keeper import Keeper
from tools.lab import objects
from tools.lab.api import ApiError, in_parallel, wait_until
from tools.lab.situations import make_stuck

MODULE = "namespace_leftovers"
OURS, THEIRS = "a.example/x", "b.example/y"
REPAIR = {"delete_stranded": True, "recreate_namespace": True, "release_finalizers": [OURS]}


def keeper_of(cluster, *namespaces):
    return Keeper(cluster, {"namespaces": namespaces, "min_age": "0"})


def claim(namespace, name, **meta):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return objects.manifest("v1", "PersistentVolumeClaim", namespace, name, {"spec": spec}, **meta)


def secret(namespace, name, text="hunter2", **meta):
    return objects.manifest("v1", "Secret", namespace, name, {"stringData": {"password": text}}, **meta)


def held(namespace, name="held", finalizers=(OURS,), **meta):
    return objects.config_map(namespace, name, finalizers=list(finalizers), **meta)


def fill(api, namespace, *contents, **meta):
    api.create(objects.namespace(namespace, **meta))
    return in_parallel(api.create, contents)


def all_stuck(api, *namespaces):
    """The namespace controller waits five seconds for each, so they wait together."""
    for name in namespaces:
        api.delete(objects.namespace(name))
    for name in namespaces:
        make_stuck(api, name)


def webhook(name, operations, *, rule=None, **more):
    """For the ConfigMaps labelled `hook: <name>`. Its Service does not exist, so nothing is ever called."""
    rules = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"], "operations": operations}
    hook = {
        "name": f"{name}.example.org",
        "clientConfig": {"service": {"namespace": "default", "name": "uninstalled"}},
        "rules": [{**rules, **(rule or {})}],
        "objectSelector": {"matchLabels": {"hook": name}},
        "sideEffects": "None",
        "admissionReviewVersions": ["v1"],
        **more,
    }
    kind = "ValidatingWebhookConfiguration"
    return objects.manifest("admissionregistration.k8s.io/v1", kind, None, name, {"webhooks": [hook]})


def refused(api, method, path, body):
    """The status with which the server refuses a dry run, or None."""
    try:
        api.request(method, f"{path}?dryRun=All", {**body, "dryRun": ["All"]} if method == "DELETE" else body)
    except ApiError as error:
        return error.status
    return None


def wait_refused(api, method, path):
    return wait_until(lambda: refused(api, method, path, {}), "the webhook to take effect")


def causes(result):
    return sorted(entry["reason"] for entry in result["attention"])


def cause(result, reason):
    (entry,) = (entry for entry in result["attention"] if entry["reason"] == reason)
    return entry


def finalizers(api, obj):
    return api.get(obj)["metadata"].get("finalizers", [])
