"""Finds the collection's clean-ups, so that a new module needs no entry anywhere."""

from __future__ import annotations

import importlib
import os

from ...module_utils._common.errors import Failure
from ...module_utils._engine.cleanup import Cleanup

_FOLDER = os.path.join(os.path.dirname(__file__), os.pardir, os.pardir, "modules")
MODULES = [name.removesuffix(".py") for name in sorted(os.listdir(_FOLDER)) if name.endswith(".py") and name[0] != "_"]
REAPERS = [name for name in MODULES if name.endswith("_reaper")]


def find_cleanup(name: str) -> Cleanup | None:
    """Each is loaded when it is asked for, because Ansible compiles a collection's source anew in every run."""
    module = importlib.import_module(f"...modules.{name}", __package__) if name in MODULES else None
    return getattr(module, "CLEANUP", None)


def all_cleanups() -> dict[str, Cleanup]:
    return {name: cleanup for name in MODULES if (cleanup := find_cleanup(name))}


def cleanup_named(name: str) -> Cleanup:
    if not (cleanup := find_cleanup(name)):
        raise Failure(f"There is no module {name!r}. There are: {', '.join(all_cleanups())}.")
    return cleanup
