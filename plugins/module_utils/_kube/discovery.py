"""Which kinds a cluster serves. Only the API versions that are asked about are read, so a broken one stops no other."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .._common.errors import Unreadable
from .._common.fields import Json, lookup
from .._model.objects import Resource
from .._model.view import Catalog
from .client import JSON, Client
from .errors import ApiCall, ApiError, api_path
from .parallel import parallel

_AGGREGATED = ",".join(
    [*(f"{JSON};g=apidiscovery.k8s.io;v={version};as=APIGroupDiscoveryList" for version in ("v2", "v2beta1")), JSON]
)
_Kinds = list[tuple[Resource, list[str]]]
"""With their verbs."""
_Listing = tuple[str, _Kinds | None]
"""None for an API version that does not answer."""


class Overview:
    """All API versions, from one request. That is cheaper for several modules than asking about each version."""

    def __init__(self) -> None:
        self._versions: dict[str, _Kinds | None] = {}

    def kinds_of(self, client: Client, api_version: str) -> _Kinds | None:
        """None where that version itself must be asked."""
        if not self._versions:
            document = client.request(ApiCall("get", "/apis"), accept=_AGGREGATED)
            listed = dict.fromkeys(_versions(document)) if "groups" in document else dict(_aggregated(document))
            self._versions = {"v1": None, **listed}
        return self._versions.get(api_version, [])


class Discovery:
    def __init__(self, client: Client, overview: Overview | None = None) -> None:
        self._client, self._overview = client, overview
        self._kinds: dict[str, _Kinds] = {}

    def find(self, kind: str, api_versions: Iterable[str]) -> Resource | None:
        served = (resource for api_version in api_versions for resource, _verbs in self._known(api_version))
        return next((resource for resource in served if resource.kind.lower() == kind.lower()), None)

    def catalog(self) -> Catalog:
        resources: dict[str, Resource] = {}
        unavailable = []
        for api_version, kinds in [("v1", self._served("v1")), *self._groups()]:
            if kinds is None:
                unavailable.append(api_version)
            for resource, verbs in kinds or ():
                if "list" in verbs and "delete" in verbs:
                    resources.setdefault(resource.name, resource)
        namespaced, others = ([one for one in resources.values() if one.namespaced is is_it] for is_it in (True, False))
        return Catalog(namespaced, unavailable, others)

    def schema(self, resource: Resource) -> Json:
        document = self._client.request(ApiCall("get", f"/openapi/v3{api_path(resource.api_version)}"))
        for schema in (lookup(document, ("components", "schemas")) or {}).values():
            if any(entry["kind"] == resource.kind for entry in schema.get("x-kubernetes-group-version-kind", ())):
                return dict(schema)
        raise Unreadable(f"{self._client.server} publishes no schema for {resource.name} yet. Try again in a moment.")

    def _known(self, api_version: str) -> _Kinds:
        kinds = self._overview.kinds_of(self._client, api_version) if self._overview else None
        return self._served(api_version) if kinds is None else kinds

    def _served(self, api_version: str) -> _Kinds:
        if api_version not in self._kinds:
            try:
                listed = self._client.request(ApiCall("get", api_path(api_version))).get("resources") or ()
            except ApiError as error:
                if error.code != 404:
                    raise
                listed = ()
            self._kinds[api_version] = [
                (Resource(api_version, item["kind"], item["name"], item["namespaced"]), item.get("verbs") or [])
                for item in listed
                if "/" not in item["name"]
            ]
        return self._kinds[api_version]

    def _groups(self) -> Iterable[_Listing]:
        """Every version of every named group, the preferred first."""
        document = self._client.request(ApiCall("get", "/apis"), accept=_AGGREGATED)
        if "groups" not in document:
            return _aggregated(document)
        return parallel(self._listing, _versions(document), self._client.concurrency)

    def _listing(self, api_version: str) -> _Listing:
        try:
            return api_version, self._served(api_version)
        except ApiError as error:
            if not error.code:
                raise
            return api_version, None


def _versions(document: Json) -> list[str]:
    return [version["groupVersion"] for group in document["groups"] for version in group["versions"]]


def _aggregated(document: Json) -> Iterator[_Listing]:
    for group in document["items"]:
        for version in group.get("versions") or ():
            api_version = f"{group['metadata']['name']}/{version['version']}"
            kinds = [
                (Resource(api_version, kind, item["resource"], item["scope"] == "Namespaced"), item.get("verbs") or [])
                for item in version.get("resources") or ()
                if (kind := lookup(item, ("responseKind", "kind")))
            ]
            yield api_version, None if version.get("freshness") == "Stale" else kinds
