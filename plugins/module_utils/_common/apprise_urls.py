"""Sends through Apprise, which is imported only here. A URL is a secret, so no error or log repeats any part of it."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .errors import Failure, missing_libraries

_MOST_CHARACTERS = 30_000
Compose = Callable[[int], str]
"""Makes a text that fits into about that many characters."""


def check(name: str, url: str) -> None:
    with _quietly():
        _service(name, url, None)


def send(name: str, url: str, title: str, compose: Compose, address: str | None = None) -> None:
    """`address` takes the place of a mail's recipients. The text is sent as code, so that nothing in it is markup."""
    with _quietly():
        import apprise

        service, sender = _service(name, url, address), apprise.Apprise()
        is_mail = url.lower().startswith("mailto")
        text = compose(min(service.body_maxlen, _MOST_CHARACTERS) - len(title) - 100)
        sender.add(service)
        body, form = (text, "text") if is_mail else (f"```\n{text}\n```", "markdown")
        if not sender.notify(body, title, body_format=form):
            raise Failure(f"{service.service_name} did not take it. Try the URL with: apprise -vv -b test URL")


def _service(name: str, url: str, address: str | None) -> Any:
    import apprise
    from apprise.plugins import url_to_dict

    settings = url_to_dict(url.strip())  # type: ignore[no-untyped-call]
    if settings and address:
        settings["targets"] = [address]
    asset = apprise.AppriseAsset(async_mode=False, app_id="fleetkeep", app_desc="fleetkeep", http_redirects=False)
    if (service := apprise.Apprise.instantiate(settings, asset=asset) if settings else None) is None:
        raise Failure(f"`{name}` is no URL that Apprise can use. Try it with: apprise -vv --dry-run URL")
    return service


@contextmanager
def _quietly() -> Iterator[None]:
    """Ansible's log file takes the records of every library."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except Failure:
        raise
    except ImportError:
        raise missing_libraries("apprise") from None
    except Exception as error:  # whatever it is, its own text may hold the URL
        raise Failure(f"Apprise failed with a {type(error).__name__}") from None
    finally:
        logging.disable(before)
