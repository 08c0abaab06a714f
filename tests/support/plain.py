"""A View of plain objects, for testing rules in milliseconds. It stands in for the engine, not for an API server."""

from datetime import datetime, timezone

from plugins.module_utils._engine.caller import Caller
from plugins.module_utils._engine.checks import checked_rules
from plugins.module_utils._engine.plan import Plan
from plugins.module_utils._model.objects import NAMESPACES, Obj, Resource
from plugins.module_utils._model.scope import Scope, Selection
from plugins.module_utils._model.selectors import Selector
from plugins.module_utils._model.view import Catalog, Cluster
from tests.support.engine import cleanup_of, validated
from tools.lab import crds, objects
from tools.lab.api import collection_path, path_of

_CLUSTER_SCOPED = ("Namespace", "Node", "WorkspaceKind", "ClusterRole", "ClusterIssuer", "Profile", "PersistentVolume")


def resource_of(api_version, kind):
    return Resource(api_version, kind, collection_path("v1", kind).rpartition("/")[2], kind not in _CLUSTER_SCOPED)


def stored(raw, **meta):
    """The manifest with what the server would add. Its UID is its path."""
    filled = {"uid": path_of(raw), "resourceVersion": "1", "creationTimestamp": objects.ago(days=400)}
    return {**raw, "status": raw.get("status") or {}, "metadata": {**filled, **raw["metadata"], **meta}}


class PlainView:
    cluster = Cluster("https://plain.invalid", "uid", "v1.34.3")
    own_namespace = None

    def __init__(self, manifests, selection, now=None):
        self._raw = [stored(raw) for raw in manifests]
        self.now = now or datetime.now(timezone.utc)
        self.scope = Scope(selection, [Obj.read(NAMESPACES, raw, None) for raw in self._of(NAMESPACES)])

    def find(self, kind, *api_versions):
        """A kind is served if there is an object of it."""
        served = (raw for raw in self._raw if raw["kind"] == kind and raw["apiVersion"] in api_versions)
        return next((resource_of(raw["apiVersion"], kind) for raw in served), None)

    def catalog(self):
        kinds = {resource_of(raw["apiVersion"], raw["kind"]) for raw in self._raw}
        return Catalog(
            sorted(kind for kind in kinds if kind.namespaced), [], sorted(k for k in kinds if not k.namespaced)
        )

    def schema(self, resource):
        return crds.definition(resource.kind)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]

    def survey(self, queries):
        return [self._run(query) for query in queries]

    def get(self, wanted, facts=None):
        def one(obj):
            found = (Obj.read(obj.resource, raw, facts) for raw in self._of(obj.resource))
            return next((candidate for candidate in found if candidate.address == obj.address), None)

        return [one(obj) for obj in wanted]

    def _of(self, resource):
        return [raw for raw in self._raw if resource_of(raw["apiVersion"], raw["kind"]).name == resource.name]

    def _run(self, query):
        selector, where = Selector.parse(query.selector, "selector"), query.where or self.scope.selected.__contains__
        return [
            Obj.read(query.resource, raw, query.facts, query.keys)
            for raw in self._of(query.resource)
            if selector.matches(raw["metadata"].get("labels", {}))
            and (not query.only or query.only(raw))
            and query.namespace in (None, raw["metadata"].get("namespace"))
            and (query.everywhere or not query.resource.namespaced or where(raw["metadata"]["namespace"]))
        ]


def plan_for(module, manifests, now=None, other_reapers=None, **options):
    """What the module's rules, behind the engine's own filter, plan for these objects (their Namespaces included)."""
    options = validated(module, options)
    rules = checked_rules(cleanup_of(module), options, Caller(other_reapers=other_reapers or {}), check_mode=True)
    return Plan.make(rules, PlainView(manifests, Selection.of(options), now))


def verdicts(plan):
    """Each object's reason, by name."""
    decided = (*plan.kept, *plan.attention, *(entry.change for entry in plan.entries))
    return {verdict.obj.name: verdict.reason for verdict in decided}
