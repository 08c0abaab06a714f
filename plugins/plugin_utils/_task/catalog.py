"""Finds the collection's clean-ups, so that a new module needs no entry anywhere."""

from __future__ import annotations

import importlib
import os

from ...module_utils._common.errors import Failure
from ...module_utils._engine.cleanup import Cleanup


def _load() -> dict[str, Cleanup]:
    folder = os.path.join(os.path.dirname(__file__), os.pardir, os.pardir, "modules")
    names = (name.removesuffix(".py") for name in sorted(os.listdir(folder)) if name.endswith(".py"))
    modules = (importlib.import_module(f"...modules.{name}", __package__) for name in names if not name.startswith("_"))
    return {module.CLEANUP.name: module.CLEANUP for module in modules if hasattr(module, "CLEANUP")}


# Loaded once, before Ansible forks a worker for each host.
CLEANUPS = _load()


def cleanup_named(name: str) -> Cleanup:
    if name not in CLEANUPS:
        raise Failure(f"There is no module {name!r}. There are: {', '.join(CLEANUPS)}.")
    return CLEANUPS[name]
