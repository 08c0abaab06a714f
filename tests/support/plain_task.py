"""A task made of plain values, for testing the resolver in milliseconds."""

from types import SimpleNamespace

from plugins.plugin_utils._task.variables import Variables


def plain_task(arguments=None, variables=None, *, module_defaults=None, check_mode=False):
    magic = {"inventory_hostname": "localhost", "groups": {"all": []}}
    return SimpleNamespace(
        host="localhost",
        delegate=None,
        arguments=arguments or {},
        variables=Variables({**magic, **(variables or {})}, lambda value: value),
        environment={},
        check_mode=check_mode,
        diff=False,
        is_local=False,
        module_defaults=lambda: module_defaults or {},
        written_arguments=lambda: arguments or {},
        variables_at_each_level=lambda _host: (),
    )
