#!/usr/bin/python
# Copyright (c) 2026 The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: role
short_description: Run one of the collection's modules from its role's variables
version_added: 1.0.0
author:
  - The fleetkeep maintainers (!UNKNOWN)
description:
  - This is the one task of each module's role. It is an action, with no module of its own on the host.
  - The options come from C(fleetkeep_MODULE_OPTION), else the mapping C(fleetkeep_MODULE), else shared variables such
    as C(fleetkeep_kubeconfig), else C(fleetkeep_defaults), else C(module_defaults).
  - It reads every variable of the module's role, and returns what the module returns.
attributes:
  check_mode:
    support: full
    description: As the module.
  diff_mode:
    support: full
    description: As the module.
options:
  module:
    description: The module's name, without the collection's.
    type: str
    required: true
  only_if_configured:
    description: Skip the module unless its variables, or its mapping C(fleetkeep_MODULE), tell it what to do.
    type: bool
    default: false
  policy:
    description:
      - Options that take the place of the policy in the variables, which then only choose clusters and namespaces.
      - No plan is written, and C(fleetkeep_approved_dir) is not read.
    type: dict
    version_added: 2.0.0
"""

EXAMPLES = r"""
- name: Run job_reaper as its role does
  fleetkeep.k8s.role:
    module: job_reaper
  vars:
    fleetkeep_job_reaper_default_ttl: 2 days
"""

RETURN = r""" # """
