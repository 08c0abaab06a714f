---
DOCUMENTATION:
  module: role
  short_description: Run one of the collection's modules from its role's variables
  version_added: 1.0.0
  author:
    - The fleetkeep maintainers (!UNKNOWN)
  description:
    - This is the one task of each module's role. It is an action, with no module of its own on the host.
    - The options come from C(fleetkeep_MODULE_OPTION), else shared variables such as C(fleetkeep_kubeconfig), else
      C(module_defaults).
    - It reads every variable of the module's role, and returns what the module returns.
  attributes:
    check_mode:
      support: full
      description: As the module.
    diff_mode:
      support: full
      description: As the module.
  extends_documentation_fragment:
    - fleetkeep.k8s.options.role

EXAMPLES: |
  - name: Run job_reaper as its role does
    fleetkeep.k8s.role:
      module: job_reaper
    vars:
      fleetkeep_job_reaper_default_ttl: 2 days

# `make specs` writes the rest from the table of options.
RETURN:
  msg:
    description: The module's line of output. All its other values are here too.
    returned: always
    type: str
    sample: deleted 2 of 9 Jobs
  earlier:
    description: The results of this role's earlier calls for the host, as in a loop.
    returned: after another
    type: list
    sample: []
  modules:
    description: Each module's result.
    returned: for V(cleanup)
    type: dict
    sample:
      job_reaper:
        msg: deleted 2 of 9 Jobs
