"""Workspaces for tests, and stand-ins for the controllers around them."""

from dataclasses import dataclass

from tests.support.keeper import Keeper
from tools.lab import crds, objects
from tools.lab.api import Api, ApiError, path_of, wait_until
from tools.lab.objects import WORKSPACE_NAME

MODULE = "workspacekind_sts_metadata"
QUEUE, PRIORITY = "kueue.x-k8s.io/queue-name", "kueue.x-k8s.io/priority-class"


@dataclass
class Lab:
    """A WorkspaceKind, and a namespace of the same name for its Workspaces."""

    api: Api
    keeper: Keeper
    name: str

    @classmethod
    def make(cls, cluster, name, sts_metadata=None, **options):
        cluster.api.create(objects.namespace(name))
        cluster.api.create(objects.workspace_kind(name, sts_metadata))
        return cls(cluster.api, Keeper(cluster, {"name": name, **options}), name)

    @property
    def kind(self):
        return self.api.get(objects.workspace_kind(self.name))

    @property
    def field(self):
        return self.kind["spec"]["podTemplate"].get("statefulSetMetadata")

    def workspace(self, name, *, kind=None, namespace=None, meta=None, **shape):
        """Returns its StatefulSet."""
        owner = self.api.create(objects.workspace(namespace or self.name, name, kind or self.name, **(meta or {})))
        return self.api.create(objects.workspace_stateful_set(owner, **shape))

    def labels(self, stateful_set):
        return own_labels(self.api.get(stateful_set))


def own_labels(stateful_set):
    """Less the controller's, which must be there."""
    labels = dict(stateful_set["metadata"]["labels"])
    del labels[WORKSPACE_NAME]
    return labels


def install_crds(api, *, released):
    crds.install(api, "WorkspaceKind", "Workspace", released=released)
    wait_for_schema(api, has_field=not released)


def wait_for_schema(api, *, has_field):
    def published():
        try:
            schemas = api.request("GET", "/openapi/v3/apis/kubeflow.org/v1beta1")["components"]["schemas"]
        except ApiError:
            return False
        schema = schemas.get("org.kubeflow.v1beta1.WorkspaceKind")
        return schema and ("statefulSetMetadata" in str(schema)) == has_field

    wait_until(published, "the WorkspaceKind's schema")


def install_kueue(api):
    crds.create(api, crds.small("LocalQueue", "kueue.x-k8s.io", ["v1beta2", "v1beta1"]))


def old_controller_update(api, stateful_set, *, dry_run=False):
    """As up to v2.0.0-beta.0: the labels become the controller's one, and the annotations go."""
    current = api.get(stateful_set)
    meta = current["metadata"]
    meta.update(labels={WORKSPACE_NAME: meta["labels"][WORKSPACE_NAME]}, annotations=None)
    return api.request("PUT", path_of(current) + ("?dryRun=All" if dry_run else ""), current)


def after_each_patch(act):
    """A hook for the proxy: a controller that reacts to a StatefulSet's patch before the answer arrives."""

    def hook(request):
        if request.command == "PATCH" and "/statefulsets/" in request.path:
            answer = request.forward()
            act()
            return answer
        return None

    return hook
