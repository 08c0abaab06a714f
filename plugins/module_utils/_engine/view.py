"""The View of a real cluster."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any, TypeVar

from .._common.errors import Unreadable
from .._common.fields import Json
from .._kube import endpoint, prometheus
from .._kube.client import Client
from .._kube.discovery import Discovery, Overview
from .._kube.errors import ApiError
from .._kube.parallel import parallel
from .._kube.reads import get_object, list_objects
from .._model.objects import NAMESPACES, Obj, Resource
from .._model.prometheus import Prometheus, Series
from .._model.scope import Scope, Selection
from .._model.selectors import Selector
from .._model.view import Catalog, Cluster, Query, read
from .connect import server_version

Facts = TypeVar("Facts")
_Listed = list[Obj[Any]] | Unreadable

# With more namespaces than this, one list of the whole cluster is tried first.
_FEW_NAMESPACES = 8
_CLOCKS_MAY_DIFFER = timedelta(minutes=5)


class LiveView:
    def __init__(
        self,
        client: Client,
        cluster: Cluster,
        selection: Selection,
        keep: Callable[[Resource, Json], None] | None = None,
        within: list[str] | None = None,
        overview: Overview | None = None,
        environ: Mapping[str, str] = os.environ,
    ) -> None:
        """`keep` is shown each object that a rule may delete, whole. `within` are the only namespaces to read."""
        self.deletable: dict[tuple[str, str], Query[Any]] = {}
        """The queries for what the rules may delete, by group and kind."""
        self._names = selection.plain_names if within is None else within
        self.cluster = cluster
        self.own_namespace = endpoint.own_namespace()
        self._keep, self._environ = keep, environ
        self._client = client
        self._selection = selection
        self._discovery = Discovery(client, overview)
        self.clock_warning: str | None = None
        self.refresh()

    def refresh(self) -> None:
        """Read the time, the namespaces and the kinds again. Objects are never cached."""
        self.now = self._client.server_time()
        ahead = self._client.clock_difference
        if abs(ahead) > _CLOCKS_MAY_DIFFER:
            # A proxy in front of the server may set the Date. With the earlier clock, nothing expires too soon.
            self.now -= max(ahead, timedelta())
            self.clock_warning = (
                f"The clock of {self._client.server} is {abs(ahead).total_seconds() / 60:,.0f} minutes "
                f"{'ahead of' if ahead > timedelta() else 'behind'} this machine's. Ages are judged by the earlier."
            )
        self.scope = Scope(self._selection, self._namespaces())
        self._catalog: Catalog | None = None

    def out_of_turn(self) -> LiveView:
        """For the reads that waiting writes depend on."""
        view = copy.copy(self)
        view._client = self._client.out_of_turn()  # noqa: SLF001
        return view

    def find(self, kind: str, *api_versions: str) -> Resource | None:
        return self._discovery.find(kind, api_versions)

    def catalog(self) -> Catalog:
        self._catalog = self._catalog or self._discovery.catalog()
        return self._catalog

    def schema(self, resource: Resource) -> Json:
        return self._discovery.schema(resource)

    def get(self, objects: Sequence[Obj[Any]], facts: Callable[[Json], Facts] | None = None) -> list[Obj[Facts] | None]:
        def fetch(obj: Obj[Any]) -> Obj[Facts] | None:
            raw = get_object(self._client, obj.resource, obj.namespace, obj.name, metadata_only=facts is None)
            return Obj.read(obj.resource, raw, facts) if raw else None

        return parallel(fetch, objects, self._client.concurrency)

    def metrics(self, source: Prometheus, queries: Sequence[str], at: datetime) -> list[list[Series]]:
        return prometheus.query(source, queries, at, self._client, self._environ)

    def survey(self, queries: Sequence[Query[Any]]) -> list[_Listed]:
        self.deletable.update((query.resource.group_kind, query) for query in queries if query.deletable)
        # Most lists are empty, and a new connection costs both ends as much as several of those.
        return parallel(self._attempt, queries, self._client.concurrency, sparingly=True)

    def _namespaces(self) -> list[Obj[None]]:
        names, self._by_name = self._names, False
        if names is None or len(names) > _FEW_NAMESPACES:
            try:
                return read(self, Query(NAMESPACES))
            except ApiError as error:
                if error.code != 403:
                    raise
                if names is None:
                    raise Unreadable(
                        f"{error} If the account may work in some namespaces only, give `namespaces` as plain names.",
                        reason=error.reason,
                    ) from None
        self._by_name = True  # the account may have no right to list them
        found: list[Obj[None] | None] = self.get([Obj(NAMESPACES, None, name) for name in names])
        return [namespace for namespace in found if namespace]

    def _attempt(self, query: Query[Any]) -> _Listed:
        try:
            return self._run(query)
        except ApiError as error:
            if error.code in (0, 401):
                server_version(self._client)  # raises if the trouble is the server's, and not this kind's
            return error

    def _run(self, query: Query[Any]) -> list[Obj[Any]]:
        if query.resource == NAMESPACES and query.deletable and self._by_name:
            found = parallel(partial(self._namespace, query), list(self.scope.selected), self._client.concurrency)
            return [one for one in found if one]
        if not query.resource.namespaced or query.everywhere or query.namespace:
            return self._list(query, query.namespace, None)
        wanted = query.where or self.scope.selected.__contains__
        names = self._names
        if names is None:
            return self._list(query, None, wanted) if query.where or self.scope.selected else []
        names = [name for name in names if wanted(name)]
        if len(names) > _FEW_NAMESPACES:
            try:
                return self._list(query, None, frozenset(names).__contains__)
            except ApiError as error:
                if error.code != 403:
                    raise
        return [obj for name in names for obj in self._list(query, name, None)]

    def _namespace(self, query: Query[Any], name: str) -> Obj[Any] | None:
        raw = get_object(self._client, NAMESPACES, None, name)
        matches = raw and Selector.parse(query.selector, "").matches(raw["metadata"].get("labels") or {})
        is_wanted = raw and matches and (not query.only or query.only(raw))
        return Obj.read(NAMESPACES, raw, query.facts, query.keys) if raw and is_wanted else None

    def _list(self, query: Query[Any], namespace: str | None, wanted: Callable[[str], bool] | None) -> list[Obj[Any]]:
        metadata_only = query.metadata_only or query.facts is None

        def reduce(raw: Json) -> Obj[Any] | None:
            if wanted and not wanted(raw["metadata"]["namespace"]):
                return None
            if query.only and not query.only(raw):
                return None
            if self._keep and query.deletable and not metadata_only:
                self._keep(query.resource, raw)
            return Obj.read(query.resource, raw, query.facts, query.keys)

        return list_objects(
            self._client,
            query.resource,
            namespace,
            reduce,
            selector=query.selector,
            field_selector=query.field_selector,
            metadata_only=metadata_only,
        )
