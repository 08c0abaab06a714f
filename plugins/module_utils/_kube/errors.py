"""A request, and the ways in which it fails. Errors keep the server's Status and name the verb and resource."""

from __future__ import annotations

from typing import NamedTuple
from urllib.parse import quote

from .._common.errors import Unreadable
from .._common.fields import Json, lookup
from .._common.text import printable
from .._model.objects import Resource

_SIGNS_OF_ADMISSION = ("failed calling webhook", "admission webhook", "AdmissionPolicy '")
_METHODS = {"get": "GET", "list": "GET", "create": "POST", "patch": "PATCH", "delete": "DELETE"}


class ApiCall(NamedTuple):
    verb: str
    path: str
    resource: Resource | None = None
    namespace: str | None = None
    name: str | None = None

    @classmethod
    def on(
        cls, verb: str, resource: Resource, namespace: str | None, name: str | None = None, query: str = ""
    ) -> ApiCall:
        path = api_path(resource.api_version)
        if namespace:
            path += f"/namespaces/{quote(namespace, safe='')}"
        path += f"/{resource.plural}"
        if name:
            path += f"/{quote(name, safe='')}"
        return cls(verb, f"{path}?{query}" if query else path, resource, namespace, name)

    @property
    def method(self) -> str:
        return _METHODS[self.verb]

    @property
    def place(self) -> str:
        return f"in namespace {self.namespace}" if self.namespace else "cluster-wide"

    def __str__(self) -> str:
        if self.resource is None:
            return f"{self.verb} {self.path}"
        if self.name:
            return f"{self.verb} {self.resource.name} {self.namespace + '/' if self.namespace else ''}{self.name}"
        return f"{self.verb} {self.resource.name} {self.place}"


def api_path(api_version: str) -> str:
    return f"/{'apis' if '/' in api_version else 'api'}/{quote(api_version)}"


class ApiError(Unreadable):
    def __init__(self, call: ApiCall, server: str, code: int, status: Json, cause: str = "", reason: str = "") -> None:
        self.call, self.attempt = call, f"{call} on {server}"
        self.code = code
        self.status = status
        self.message = printable(str(status.get("message") or cause)[:1000]).rstrip(".")
        self.may_have_acted = False
        """An earlier attempt got no clear answer."""
        said = f"{code}, {self.message}" if code else self.message
        super().__init__(f"Cannot {call} on {server}: {said}.{self._advice()}", reason=reason or self._reason())

    def past_deadline(self) -> ApiError:
        self.args = (f"{self} It was not tried again, because the `deadline` passed.",)
        return self

    @property
    def object_is_missing(self) -> bool:
        """A 404 can also be about the object's namespace or kind, or come from a proxy."""
        about = lookup(self.status, ("details", "kind")), lookup(self.status, ("details", "name"))
        resource = self.call.resource
        return self.code == 404 and resource is not None and about == (resource.plural, self.call.name)

    @property
    def namespace_is_going(self) -> bool:
        causes = lookup(self.status, ("details", "causes")) or ()
        missing = self.code == 404 and lookup(self.status, ("details", "kind")) == "namespaces"
        return missing or any(lookup(cause, ("reason",)) == "NamespaceTerminating" for cause in causes)

    @property
    def from_admission(self) -> bool:
        return any(sign in self.message for sign in _SIGNS_OF_ADMISSION)

    @property
    def server_is_unusable(self) -> bool:
        return self.code in (0, 401, 429) or (self.code >= 500 and not self.from_admission)

    @property
    def reason_of_a_write(self) -> str:
        """It does not tell a server that is not reached from one that is unwell."""
        return "unavailable" if self.server_is_unusable and self.code != 401 else self.reason

    def _reason(self) -> str:
        if self.from_admission:
            return "blocked_by_admission"
        if self.namespace_is_going:
            return "namespace_gone"
        if self.code in (401, 403):
            return "unauthorized" if self.code == 401 else "forbidden"
        return "unavailable" if self.server_is_unusable else "rejected"

    def _advice(self) -> str:
        call = self.call
        if self.code == 401:
            return " The server does not accept the credentials: log in again, or renew the token."
        if self.code == 403 and call.resource and f"cannot {call.verb} resource" in self.message:
            could_be_narrower = call.verb == "list" and call.resource.namespaced and not call.namespace
            narrower = " If the account may work in some namespaces only, give `namespaces` as plain names."
            return f" Grant `{call.verb}` on `{call.resource.name}` {call.place}.{narrower * could_be_narrower}"
        return ""
