"""Reads a play's variables as plain Python values."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from datetime import date
from typing import Any

import yaml
from ansible.module_utils.parsing.convert_bool import boolean

from ...module_utils._common.errors import Failure


class Variables:
    def __init__(self, templar: Any, task_vars: Mapping[str, Any]) -> None:
        self.raw = task_vars
        self._templar = templar

    def template(self, value: Any) -> Any:
        return self.plain(self._templar.template(value))

    def get(self, name: str) -> Any:
        """None if it is not defined. If it refers to something undefined, the task fails."""
        return self.template({name: self.raw[name]}).get(name) if name in self.raw else None

    def text(self, name: str) -> str:
        value = self.get(name)
        return "" if value is None else str(value).strip()

    def mapping(self, name: str) -> dict[str, Any]:
        value = self.get(name) or {}
        if isinstance(value, str):  # a survey's answer, or `-e name=value`
            with contextlib.suppress(yaml.YAMLError):
                value = self.plain(yaml.safe_load(value)) or {}
        if not isinstance(value, dict):
            raise Failure(f"`{name}` must be a mapping of options, not {type(value).__name__}.")
        return value

    def flag(self, name: str) -> bool:
        """A boolean, or the string that a survey or `-e` makes of one."""
        value = self.get(name)
        try:
            return bool(boolean(value.strip() or False if isinstance(value, str) else value or False))
        except TypeError:
            raise Failure(f"`{name}` must be true or false, not {value!r}.") from None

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
