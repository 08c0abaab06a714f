"""Loads the clean-up of each module in the table of options."""

from __future__ import annotations

import importlib

from ...module_utils._common.errors import Failure
from ...module_utils._engine.cleanup import Cleanup
from ...module_utils._options.table import CLUSTER_MODULES


def cleanup_named(name: str) -> Cleanup:
    """Each is loaded when it is asked for, because Ansible compiles a collection's source anew in every run."""
    if name not in CLUSTER_MODULES:
        raise Failure(f"There is no module {name!r}. There are: {', '.join(CLUSTER_MODULES)}.")
    cleanup: Cleanup = importlib.import_module(f"...modules.{name}", __package__).CLEANUP
    return cleanup


def all_cleanups() -> dict[str, Cleanup]:
    return {name: cleanup_named(name) for name in CLUSTER_MODULES}
