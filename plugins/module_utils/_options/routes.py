"""Where each owner's notice goes: the option `notice_routes`, and after it `notice_webhook_url`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from .._common import apprise_urls
from .._common.errors import Failure, Mistakes
from .._model.scope import matches_any
from .entries import Entry, read_entries
from .option import Option, namespaces

ROUTE = (
    Option("url", "str", "Any URL of Apprise's.", required=True, secret=True),
    Option("owners", "list[str]", "Names or globs of owners."),
    Option("namespaces", "list[str]", "Names or globs of namespaces."),
    Option("to_owner", "bool", "Mail the owner's own address. C(owners) must fix its domain."),
)
_DOMAIN = r"[a-z0-9][-a-z0-9]*(\.[a-z0-9][-a-z0-9]*)+"
_ONE_ADDRESS = re.compile(rf"[a-z0-9][-a-z0-9._+]{{0,63}}@{_DOMAIN}", re.IGNORECASE | re.ASCII)
_IN_ONE_DOMAIN = re.compile(rf"[^@]+@(\*\.)?{_DOMAIN}")


class Destination(NamedTuple):
    name: str
    """For messages, which never hold the URL."""
    url: str
    is_webhook: bool = False
    address: str | None = None


class Route(NamedTuple):
    url: str
    owners: tuple[str, ...] | None
    namespaces: tuple[str, ...] | None
    to_owner: bool

    def takes(self, owner: str | None, namespace: str | None) -> bool:
        chosen = ((self.owners, (owner or "").lower()), (self.namespaces, namespace))
        matches = all(globs is None or (name and matches_any(name, globs)) for globs, name in chosen)
        return matches and (not self.to_owner or bool(_ONE_ADDRESS.fullmatch(owner or "")))


class Routes:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._routes = read_routes("notice_routes", options.get("notice_routes") or ())
        self._webhook = (options.get("notice_webhook_url") or "").strip()

    def __bool__(self) -> bool:
        return bool(self._routes or self._webhook)

    def destination(self, owner: str | None, namespace: str | None) -> Destination | None:
        for number, route in enumerate(self._routes, 1):
            if route.takes(owner, namespace):
                return Destination(_name(number), route.url, address=owner if route.to_owner else None)
        return Destination("`notice_webhook_url`", self._webhook, is_webhook=True) if self._webhook else None

    def check_urls(self) -> None:
        """It takes a second to load Apprise, so a run does this only when it has a notice to give."""
        with Mistakes() as mistakes:
            for number, route in enumerate(self._routes, 1):
                with mistakes.noted(f"In `notice_routes`, entry {number}: "):
                    apprise_urls.check("url", route.url)


def read_routes(option: str, given: Iterable[Any]) -> list[Route]:
    routes = read_entries(given, option, "", ROUTE, _route)
    for number, route in enumerate(routes[:-1], 1):
        if route.owners is None and route.namespaces is None:
            raise Failure(f"In `{option}`, entry {number} takes everything, so it must be the last.", option=option)
    return routes


def _name(number: int) -> str:
    return f"route {number} of `notice_routes`"


def _route(entry: Entry) -> Route | None:
    owners = entry.many(
        "owners", lambda _key, texts: tuple(one.strip().lower() for text in texts for one in text.split(","))
    )
    route = Route(entry.text("url") or "", owners, entry.many("namespaces", namespaces), bool(entry.flag("to_owner")))
    if not entry.is_sound:
        return None
    if not re.fullmatch(r"[a-z][a-z0-9+]*://.+", route.url, re.IGNORECASE):
        raise Failure("`url` must be one of Apprise's, such as slack://... or mailtos://...")
    if route.to_owner and not route.url.lower().startswith(("mailto://", "mailtos://")):
        raise Failure("`to_owner` needs a `url` that starts with mailtos://.")
    if route.to_owner and not (owners and all(map(_IN_ONE_DOMAIN.fullmatch, owners))):
        raise Failure(
            "anyone can name any address as an object's owner, so `to_owner` needs `owners` that fix the domain, such "
            "as *@example.org."
        )
    return route
