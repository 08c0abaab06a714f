"""Finds the files that options name, on the controller."""

from __future__ import annotations

import os
from contextlib import suppress

from ansible.parsing.vault import is_encrypted_file

from ...module_utils._common.errors import Failure
from ...module_utils._common.fields import Json
from ...module_utils._common.files import is_an_address, text_of
from ...module_utils._kube.kubeconfig import split_paths
from ...module_utils._options.option import Options
from .ansible_internals import Task


def absolute(table: Options, options: Json, folder: str) -> Json:
    """The options that are paths."""
    given = [name for name in table if options[name]]
    single = {name: _anchored(options[name], folder) for name in given if table[name].type == "path"}
    lists = [name for name in given if table[name].elements == "path"]
    return {**single, **{name: [path and _anchored(path, folder) for path in options[name]] for name in lists}}


def find_kubeconfig(task: Task, given: str, folder: str, warnings: list[str]) -> Json:
    """The option that gives a kubeconfig to the engine. It is found and decrypted as kubernetes.core does."""
    paths = []
    for name in map(os.path.expandvars, split_paths(given)):
        nearby = _anchored(name, folder)
        found = nearby if os.path.isabs(name) else os.path.abspath(task.find_file(name) or nearby)
        paths.append(found)
        if os.path.exists(nearby) and not os.path.samefile(found, nearby):
            warnings.append(f"The kubeconfig {name} is taken to be {found}, not {nearby}. Rename one of them.")
    encrypted = list(filter(_is_encrypted, paths))
    if not encrypted:
        return {"kubeconfig": os.pathsep.join(paths)}
    if len(paths) > 1:
        raise Failure(f"The kubeconfig {encrypted[0]} is encrypted, so it cannot be one of several. Merge them first.")
    # It stays in memory: a decrypted copy on disk would outlive a run that is killed.
    return {"kubeconfig": None, "kubeconfig_content": text_of(task.decrypt(paths[0]), f"the kubeconfig {paths[0]}")}


def _anchored(path: str, folder: str) -> str:
    """From `folder`, unless the file is only found in the working directory."""
    path = os.path.expanduser(os.path.expandvars(path))
    if is_an_address(path):
        return path
    anchored = os.path.join(folder, path)
    return os.path.abspath(path if os.path.exists(path) and not os.path.exists(anchored) else anchored)


def _is_encrypted(path: str) -> bool:
    if os.path.isfile(path):  # reading a pipe would use it up
        with suppress(OSError), open(path, "rb") as file:
            return bool(is_encrypted_file(file, count=64))
    return False
