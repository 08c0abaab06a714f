#!/usr/bin/python
# Copyright (c) 2026 The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: rollout
short_description: The steps of the collection's playbooks
version_added: 1.0.0
author:
  - The fleetkeep maintainers (!UNKNOWN)
description:
  - Private to the collection's playbooks. It may change in any release. It runs on the controller.
attributes:
  check_mode:
    support: full
    description: It writes to no cluster.
  diff_mode:
    support: none
    description: There is nothing to show.
options:
  step:
    description: What to do.
    type: str
    required: true
    choices:
      begin: Check the variables, and make the report's folder.
      identify: Find out whether the host's clusters answer, and which they are.
      compare: Choose one host for each cluster.
      gate: Decide whether the next batch may start.
  module:
    description: The playbook's only module. Unset means those of C(cleanup).
    type: str
"""

EXAMPLES = r"""
- name: Check the variables, and make the report's folder
  fleetkeep.k8s.rollout:
    step: begin
  run_once: true
"""

RETURN = r""" # """
