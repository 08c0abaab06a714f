"""What the action plugin tells the engine, beyond the module's options."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._common.fields import Json

FOR_THE_TERMINAL = "for_the_terminal"
"""The key under which an ordinary module hands back what the action shows, and then takes out of the result."""
OTHER_REAPERS = "_other_reapers"
"""The key under which the rules find `Caller.other_reapers` among their options."""


@dataclass(frozen=True)
class Caller:
    """It holds only JSON, because it travels with the options where the task runs as an ordinary module."""

    host: str = ""
    """Named in warnings and the diff. Ansible shows equal warnings once, however many clusters they are about."""
    with_diff: bool = False
    settings: Json = field(default_factory=dict)
    """The `value` and `source` of each option that is not at its default."""
    warnings: list[str] = field(default_factory=list)
    actor: Json = field(default_factory=dict)
    """Who runs the playbook: the `local_user`, and in AWX the `awx_job` and the `awx_user`."""
    other_reapers: Json = field(default_factory=dict)
    """For a reaper: by module, the options from each reaper's variables that can keep an object."""
    inventory_server: str | None = None
    """The server that the inventory plugin made the host for."""
    server_version: str | None = None
    """What a playbook has found out. `cluster_uid` then holds the task to that cluster."""
    identify_within: float | None = None
    """The seconds after which to give up on finding out which cluster it is, with whatever request is under way."""
    judges_unmatched: bool = False
    """A report will say which exclusions or names match nothing on any cluster, so this one need not have them."""
    run: str | None = None
    """The run's name in the journal, so that its lines can be found if it leaves no result."""
    record: str | None = None
    """The result's file in the run's folder."""
    record_keys: Json = field(default_factory=dict)
    """Keys that tell that file from those of the host's other tasks."""
    only_announces: bool = False
    """Write nothing, and return what a real run would tell owners, so that several modules can share a message."""
    told: Json | None = None
    """What became of those messages. See `Messages`."""
    focus: Json | None = None
    """The few objects to judge, for `why`. Nothing is written."""
