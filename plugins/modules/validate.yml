---
DOCUMENTATION:
  module: validate
  short_description: Check the policy in the variables, with no cluster at hand
  version_added: 2.0.0
  author: The fleetkeep maintainers (!UNKNOWN)
  description:
    - Lists every mistake in a host's variables. It runs on the controller, needs no kubeconfig and makes no request.
    - Credentials and connection options that come from a template or a vault are not read.
    - In check mode it accepts what only a preview may have, such as C(fleetkeep_as_of).
  attributes:
    check_mode:
      description: It never writes.
      support: full
    diff_mode:
      description: There is nothing to show.
      support: none
  extends_documentation_fragment:
    - fleetkeep.k8s.options.validate

EXAMPLES: |
  - name: Check the policy
    fleetkeep.k8s.validate:
    vars:
      fleetkeep_job_reaper_default_ttl: 7 days

# `make specs` writes the rest from the table of options.
RETURN:
  msg:
    description: The verdict, in one line.
    returned: always
    type: str
    sample: The settings of prod-eu have 1 mistake.
  mistakes:
    description: Each mistake, with its variable.
    returned: always
    type: list
    sample:
      - '`fleetkeep_notise` is not a variable of fleetkeep. Did you mean `fleetkeep_notice`? If it is your own,
        rename it.'
  modules:
    description: The modules that C(cleanup) would run.
    returned: always
    type: list
    sample:
      - job_reaper
      - notebook_ownerref
