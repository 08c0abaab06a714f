"""Makes text from users and clusters fit to show."""

from __future__ import annotations

import re
from collections.abc import Sequence


def printable(text: str) -> str:
    """Text from a cluster must not move the cursor, or pass for a line of ours."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def without_password(address: str) -> str:
    """An address, with or without its scheme, less the user and password in it."""
    return re.sub(r"^(\w+://)?.*@", r"\1", address)


def first_of(names: Sequence[object], most: int) -> str:
    """`a, b, c and 4 more`."""
    return ", ".join(map(str, names[:most])) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def some(names: Sequence[str], limit: int = 3) -> str:
    """Never ends in "and 1 more", which would take the room of the name that it hides."""
    return first_of(names, limit if len(names) <= limit else limit - 1)


# What chat programs and mail readers make into a link, a mention or markup, even within code.
_ARMED = {"@": "(at)", "&": "+", "`": "'", "\\": "/", **dict.fromkeys("<[", "("), **dict.fromkeys(">]", ")")}
IN_A_DOMAIN = re.compile(r"(?<=\w)[.\u3002\uff0e\uff61](?=[^\W\d_]{2})")


def disarmed(text: str) -> str:
    """Text that anyone can write, for a message to people."""
    plain = printable(text).translate(str.maketrans(_ARMED))
    return IN_A_DOMAIN.sub("(.)", re.sub(r":(?=//)|(?<=mailto):", "(:)", plain, flags=re.IGNORECASE))
