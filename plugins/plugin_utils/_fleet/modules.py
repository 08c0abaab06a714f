"""Which modules run. The policy chooses them, and tags only narrow that."""

from __future__ import annotations

from collections.abc import Sequence

from ansible import context

from ...module_utils._common.errors import Failure
from ...module_utils._options.controller import CLEANUP
from ...module_utils._options.table import CLUSTER_MODULES, SHARED
from .._task.ansible_internals import Task
from .._task.catalog import cleanup_named
from .._task.settings import Resolver
from .._task.sources import COLLECTION
from .._task.values import converted
from .._task.variable_names import nearest

_LIST = "fleetkeep_modules"


def of_policy(resolver: Resolver) -> list[str]:
    """Those that `cleanup` runs for this host."""
    if given := resolver.variables.among([_LIST]):
        listed = converted(SHARED["modules"], given[_LIST], f"`{_LIST}`")
        return [name for name in CLEANUP if name in listed]
    optional = [name for name in CLEANUP if any(option.switches_on for option in CLUSTER_MODULES[name].values())]
    return [name for name in CLEANUP if name not in optional or resolver.is_configured(cleanup_named(name))]


def is_asked_for(resolver: Resolver, name: str) -> bool:
    """Whether a module of the policy is there by more than default."""
    own = (f"fleetkeep_{name}_{option}" for option in CLUSTER_MODULES[name])
    return any(map(resolver.variables.__contains__, (_LIST, *own)))


def by_tags(task: Task, every: Sequence[str]) -> list[str]:
    chosen = [name for name in every if task.would_run_with_tag(name)]
    tags, skipped = (list(task.variables.raw[name]) for name in ("ansible_run_tags", "ansible_skip_tags"))
    for tag in skipped:
        if (meant := nearest(tag.lower(), chosen)) and tag not in every:
            raise Failure(f"--skip-tags {tag} skips no module. Did you mean {meant}? Nothing was done.")
    # In someone's own playbook, the tags may be meant for its other plays.
    run_directly = all(str(name).startswith(f"{COLLECTION}.") for name in context.CLIARGS.get("args", ()))
    if not chosen and (run_directly or any(nearest(tag.lower(), every) for tag in tags if tag not in every)):
        given = f"--tags {','.join(tags)}" + (f" --skip-tags {','.join(skipped)}" if skipped else "")
        raise Failure(f"With {given}, no module runs. This playbook's tags are: {', '.join(every)}.")
    return chosen
