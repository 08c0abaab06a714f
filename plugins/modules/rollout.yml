---
DOCUMENTATION:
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
  extends_documentation_fragment:
    - fleetkeep.k8s.options.rollout

EXAMPLES: |
  - name: Check the variables, and make the report's folder
    fleetkeep.k8s.rollout:
      step: begin
    run_once: true

# `make specs` writes the rest from the table of options.
RETURN:
  handle:
    description: What the later steps need.
    returned: from V(begin)
    type: dict
    sample:
      report_dir: /srv/fleetkeep/20270108T030000Z
      modules:
        - job_reaper
      job: null
