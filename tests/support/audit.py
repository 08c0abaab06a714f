"""What the API server says that it was asked."""

import json
import secrets
from contextlib import contextmanager
from typing import NamedTuple

from tools.lab.api import Api, wait_until


class Request(NamedTuple):
    verb: str
    resource: str
    namespace: str
    name: str
    code: int
    uri: str
    user: str


class Audit(list):
    @property
    def writes(self):
        """A SelfSubjectReview only asks who the user is, and a dry run whether a mark would be taken."""
        others = (one for one in self if one.resource != "selfsubjectreviews" and "&dryRun=All" not in one.uri)
        return [request for request in others if request.verb not in ("get", "list", "watch")]

    @property
    def effective_writes(self):
        return [request for request in self.writes if request.code < 300]

    @property
    def lists(self):
        return [request for request in self if request.verb == "list"]


@contextmanager
def audited(cluster):
    """Yields a list that, after the block, holds the requests made during it by anyone but `cluster.api`."""
    requests, start = Audit(), _mark(cluster)
    yield requests
    end = _mark(cluster)
    with open(cluster.audit_log, "rb") as log:
        log.seek(start)
        events = [json.loads(line) for line in log.read(end - start).splitlines()]
    for event in events:
        if "auditMarker" not in event["requestURI"]:
            about = event.get("objectRef", {})
            names = (about.get(key, "") for key in ("resource", "namespace", "name"))
            user = event.get("impersonatedUser", event["user"]).get("username", "")
            requests.append(Request(event["verb"], *names, event["responseStatus"]["code"], event["requestURI"], user))


def _mark(cluster):
    """The log's position after a request of our own. A line is written only after its answer has been sent."""
    marker = secrets.token_hex(8).encode()
    start = cluster.audit_log.stat().st_size
    Api(cluster.server, str(cluster.ca_cert), cluster.token).request("GET", f"/version?auditMarker={marker.decode()}")

    def logged():
        with open(cluster.audit_log, "rb") as log:
            log.seek(start)
            tail = log.read()
        return start + tail.rindex(b"\n") + 1 if marker in tail and tail.endswith(b"\n") else None

    return wait_until(logged, "the audit log")
