# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: play
short_description: The hosts and batches of the collection's playbooks
version_added: 1.0.0
author:
  - The fleetkeep maintainers (!UNKNOWN)
description:
  - Private to the collection's playbooks. It may change in any release.
  - Where an inventory or C(fleetkeep_target) yields no host, Ansible only warns, and falls back to localhost. This
    fails.
options:
  _terms:
    description: V(hosts) or V(serial).
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Clean the fleet
  hosts: "{{ query('fleetkeep.k8s.play', 'hosts') }}"
  serial: "{{ query('fleetkeep.k8s.play', 'serial') }}"
  roles:
    - fleetkeep.k8s.job_reaper
"""

RETURN = r"""
_raw:
  description: Host patterns, or batch sizes.
  type: list
  elements: str
"""

import gc
import os
from contextlib import suppress
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.inventory.manager import InventoryManager

from ..module_utils._common.errors import Failure
from ..module_utils._common.stores import s3
from ..module_utils._kube import kubeconfig
from ..plugin_utils._fleet.choices import batches
from ..plugin_utils._task.ansible_internals import Lookup
from ..plugin_utils._task.variables import Variables


class LookupModule(Lookup):
    def run(self, terms: list[str], variables: dict[str, Any] | None = None, **kwargs: Any) -> list[str]:
        known = self.variables(variables)
        _read_kubeconfig_for_all_workers(known)
        _load_boto3_for_all_workers(known)
        gc.freeze()  # a search for cycles writes to every object, which would unshare the pages of all forks
        try:
            return batches(known) if list(terms) == ["serial"] else [self._pattern(known)]
        except Failure as failure:
            message = str(failure)
        raise AnsibleError(message)

    def _pattern(self, variables: Variables) -> str:
        target = variables.unless_empty("fleetkeep_target", "Give a host pattern") or ""
        pattern = ",".join(map(str, target)) if isinstance(target, list) else str(target).strip()
        sources, groups = list(variables.raw["ansible_inventory_sources"]), variables.raw["groups"]
        default, origin = constants.config.get_config_value_and_origin("DEFAULT_HOST_LIST")
        asked_for = origin != "default" or sources != list(default)
        if asked_for and (
            missing := [source for source in sources if "," not in source and not os.path.exists(source)]
        ):
            raise Failure(f"The inventory {missing[0]} does not exist. Nothing was done.")
        if asked_for and not groups["all"]:
            raise Failure(f"The inventory {', '.join(sources)} has no host: see the warnings above. Nothing was done.")
        pattern = pattern or ("all" if groups["all"] else "localhost")

        inventory = InventoryManager(self.data_loader, parse=False)
        for group, hosts in groups.items():
            inventory.add_group(group)
            for host in hosts:
                inventory.add_host(host, group=group)
        inventory.subset(limit := variables.raw.get("ansible_limit"))
        if not inventory.get_hosts(pattern):
            within = f" within --limit {limit}" if limit else ""
            raise Failure(f"`fleetkeep_target` {pattern!r} matches no host{within}. Nothing was done.")
        return pattern


def _read_kubeconfig_for_all_workers(variables: Variables) -> None:
    """This runs in the playbook's own process. Otherwise each task of each host would parse the whole file."""
    with suppress(Failure, AnsibleError, ImportError):  # a task that needs the file says what is wrong with it
        named = variables.text("fleetkeep_kubeconfig") or os.environ.get("KUBECONFIG", "")
        paths = list(map(os.path.abspath, kubeconfig.split_paths(named)))
        if paths and all(map(os.path.isfile, paths)):  # reading a pipe would use it up
            kubeconfig.from_files(paths)


def _load_boto3_for_all_workers(variables: Variables) -> None:
    with suppress(Exception):  # a task that needs it says what is wrong
        if any(variables.text(f"fleetkeep_report_{name}").lower().startswith("s3://") for name in ("root", "dir")):
            s3.preload()
