#!/usr/bin/python
# Copyright (c) 2026 The fleetkeep maintainers
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

from ..module_utils._engine.ansible_module import run_module
from ..module_utils._engine.cleanup import Cleanup
from ..module_utils._rules.assessment.assessed import assessable
from ..module_utils._rules.namespace_leftovers.rules import NamespaceLeftovers

CLEANUP = Cleanup("namespace_leftovers", assessable("namespace_leftovers", NamespaceLeftovers))


def main() -> None:
    run_module(CLEANUP)


if __name__ == "__main__":
    main()
