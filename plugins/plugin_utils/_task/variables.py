"""Reads a play's variables as plain Python values."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import date
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

from ...module_utils._common.errors import Failure


class Variables:
    def __init__(self, raw: Mapping[str, Any], render: Callable[[Any], Any]) -> None:
        self.raw = raw
        self._render = render
        self._values: dict[str, Any] = {}

    def __contains__(self, name: str) -> bool:
        return name in self.raw

    def replacing(self, values: Mapping[str, Any], *, without: Collection[str] = ()) -> Variables:
        """A copy with other values, which are not templated again."""
        copy = Variables({**{k: v for k, v in self.raw.items() if k not in without}, **values}, self._render)
        copy._values = dict(values)
        return copy

    def template(self, value: Any) -> Any:
        return self.plain(value if _is_literal(value) else self._render(value))

    def get(self, name: str) -> Any:
        """None if it is not defined. If it refers to something undefined, the task fails."""
        return self.among([name]).get(name)

    def among(self, names: Iterable[str]) -> dict[str, Any]:
        """Those that are defined, null ones included. One that is `omit` is not."""
        wanted = [name for name in names if name in self.raw]
        if new := {name: self.raw[name] for name in wanted if name not in self._values}:
            self._values.update(self.template(new))
        return {name: self._values[name] for name in wanted if name in self._values}

    def is_literal(self, name: str) -> bool:
        """Whether its value is plain text, which no template or vault hides."""
        return _is_literal(self.raw[name])

    def text(self, name: str) -> str:
        value = self.get(name)
        return "" if value is None else str(value).strip()

    def flag(self, name: str) -> bool:
        """A boolean, or the string that a survey or `-e` makes of one. An empty one is neither."""
        value = self.among([name]).get(name, False)
        try:
            return bool(boolean(value.strip() if isinstance(value, str) else value))
        except TypeError:
            raise Failure(f"`{name}` must be true or false, not {value!r}.") from None

    def unless_empty(self, name: str, advice: str) -> Any:
        """The value of a variable that limits a run. A lost answer must not pass for "no limit"."""
        if self.among([name]) and self.text(name) in ("", "[]"):
            raise Failure(f"`{name}` is set, but empty. {advice}, or do not set it.")
        return self.get(name)

    def plain(self, value: Any) -> Any:
        """Without Ansible's tags, vault wrappers and lazy containers."""
        omit = self.raw.get("omit")  # a marker string, before ansible-core 2.19
        if isinstance(value, Mapping):
            return {self.plain(k): self.plain(v) for k, v in value.items() if not (isinstance(omit, str) and v == omit)}
        if isinstance(value, (list, tuple)):
            return [self.plain(item) for item in value]
        if value is None or isinstance(value, bool):
            return value
        for kind in (int, float):
            if isinstance(value, kind):
                return kind(value)
        return value.isoformat() if isinstance(value, date) else "".join(str(value))


def _is_literal(value: Any) -> bool:
    """Whether templating, which is slow even then, would leave it as it is. `#jinja2:` can set other delimiters."""
    if type(value) is dict:
        return all(map(_is_literal, (*value, *value.values())))
    return isinstance(value, bool) or (isinstance(value, str) and "{" not in value and not value.startswith("#"))
