#!/usr/bin/python
# Copyright (c) 2026 The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: driver_pdb
short_description: Protect Spark drivers from node drains
description:
  - Keeps a PodDisruptionBudget on the driver of each SparkApplication that opts in, until it has ended or is suspended.
  - It is for Apache's Spark operator, and for Kubeflow's where that cannot do it (up to v2.5.2) or has it switched off.
  - A driver is unprotected until the next run, so schedule this module every minute.
  - It never writes to a SparkApplication or to anyone else's PDB, and creates none where another PDB selects the
    driver. The operator's own PDB counts as protection, and is removed only when its application ends, or no longer
    opts in and does not ask for one in its spec.
  - Drivers in a namespace that is protected or marked C(fleetkeep/keep) get their PDBs too.
  - O(label_selectors) chooses SparkApplications.
version_added: 1.0.0
author:
  - The fleetkeep maintainers (!UNKNOWN)
extends_documentation_fragment:
  - fleetkeep.k8s.engine
  - fleetkeep.k8s.engine.assess
  - kubernetes.core.k8s_auth_options
options:
  enabled:
    description: If false, the task does nothing at all, and existing PDBs stay.
    type: bool
    default: true
  protect:
    description:
      - Which applications get a PDB.
      - An application says true or false with C(fleetkeep/driver-pdb) as an annotation, else as a label, else with
        C(spec.driverPodDisruptionBudget). Older CRDs silently drop that field.
    type: str
    choices:
      opted_in: Those that say true.
      all: All but those that say false. These PDBs outlive later runs with V(opted_in), until O(protect_for) ends.
    default: opted_in
  protect_for:
    description:
      - With O(protect=all), a duration after which any run removes the PDBs of the drivers that have not opted in.
      - Running the task again starts it anew, once a tenth of it has passed.
    type: str
    version_added: 1.1.0
  state:
    description:
      - V(absent) removes every PDB that this module made, so that a drain can go ahead. Pause the schedule first.
    type: str
    choices: [present, absent]
    default: present
  unhealthy_pod_eviction_policy:
    description: V(AlwaysAllow) lets a drain take a driver that is not Ready. Unset, existing PDBs keep what they have.
    type: str
    choices: [AlwaysAllow, IfHealthyBudget]
  max_protection:
    description:
      - A duration from the last submission after which a driver loses its PDB, so that a streaming job cannot block
        upgrades for ever. For example V(12 hours) or V(2d).
      - Set it in the scheduled task, because a run without it puts the PDB of an opted-in driver back.
    type: str
"""

EXAMPLES = r"""
- name: Protect the drivers that ask for it
  fleetkeep.k8s.driver_pdb:

- name: Protect every driver for its first twelve hours, unless it is not Ready
  fleetkeep.k8s.driver_pdb:
    protect: all
    max_protection: 12 hours
    unhealthy_pod_eviction_policy: AlwaysAllow

- name: Protect every driver during a node upgrade
  fleetkeep.k8s.driver_pdb:
    protect: all
    protect_for: 6 hours

- name: Let the drain go ahead
  fleetkeep.k8s.driver_pdb:
    state: absent
"""

RETURN = r""" # """

from ..module_utils._engine.ansible_module import run_module
from ..module_utils._engine.cleanup import Cleanup
from ..module_utils._rules.assessment import ASSESS, assessable
from ..module_utils._rules.driver_pdb.rules import DriverPdb

CLEANUP = Cleanup(
    "driver_pdb",
    assessable("driver_pdb", DriverPdb),
    {
        **ASSESS,
        "enabled": {"type": "bool", "default": True},
        "protect": {"type": "str", "choices": ["opted_in", "all"], "default": "opted_in"},
        "protect_for": {"type": "str"},
        "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
        "unhealthy_pod_eviction_policy": {"type": "str", "choices": ["AlwaysAllow", "IfHealthyBudget"]},
        "max_protection": {"type": "str"},
    },
    restraints=("enabled",),
    preview_only=("assess",),
)


def main() -> None:
    run_module(CLEANUP)


if __name__ == "__main__":
    main()
