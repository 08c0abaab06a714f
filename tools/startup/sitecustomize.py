"""Makes Ansible's commands cheaper to start. Python imports it where `tools.collection.quick_starts` is in force.

At each start, Ansible compiles the source of collections and parses its own large YAML files. Those results are kept.
The benchmarks run without this file, as do the tests of installing, of the CronJob and of the demo.
"""

from __future__ import annotations

import atexit
import gc
import hashlib
import marshal
import os
import sys
from collections.abc import Callable


def kept(function: Callable[..., object]) -> Callable[..., object]:
    """`function`, with its results kept on disk by their arguments, which must be all that they depend on."""

    def call(*arguments: object, **keywords: object) -> object:
        key = hashlib.blake2b(repr((sys.version, arguments, keywords)).encode()).hexdigest()
        path = os.path.join(folder, key)
        try:
            with open(path, "rb") as file:
                return marshal.loads(file.read())
        except FileNotFoundError:
            result = function(*arguments, **keywords)
        try:
            data = marshal.dumps(result)  # type: ignore[arg-type]
        except ValueError:  # such as some of what ansible-core 2.16 parses
            return result
        with open(draft := f"{path}.{os.urandom(8).hex()}", "wb") as file:
            file.write(data)
        os.replace(draft, path)
        return result

    return call


command, folder = os.path.basename(sys.argv[0]), os.environ.get("STARTUP_CACHE", "")

if command.startswith(("ansible", "molecule", "AnsiballZ")):
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # Python then ends without searching for garbage

if folder and command in ("ansible-playbook", "ansible-inventory", "ansible-galaxy", "ansible-config", "ansible-doc"):
    from ansible.config import manager
    from ansible.utils.collection_loader import _collection_finder as finder

    finder.compile = kept(compile)
    finder._meta_yml_to_dict = kept(finder._meta_yml_to_dict)  # noqa: SLF001
    load = kept(manager.yaml_load)
    manager.yaml_load = lambda file: load(file.read())
