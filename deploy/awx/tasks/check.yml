---
- name: Check the required settings
  ansible.builtin.assert:
    that:
      - fleetkeep_awx_scm_url is truthy
      - fleetkeep_awx_image is truthy
      - (fleetkeep_awx_kubeconfig is truthy) != (fleetkeep_awx_bearer_token_credential is truthy)
    fail_msg: >-
      Set fleetkeep_awx_scm_url, fleetkeep_awx_image, and either fleetkeep_awx_kubeconfig or
      fleetkeep_awx_bearer_token_credential. See defaults.yml.
    quiet: true

- name: Check that there is one place for the journals
  ansible.builtin.assert:
    that: (fleetkeep_awx_volume_claim is falsy) if _in_s3 else (fleetkeep_awx_report_root is abs)
    fail_msg: >-
      fleetkeep_awx_report_root must be either s3://BUCKET/FOLDER, with no fleetkeep_awx_volume_claim, or the absolute
      path of a volume.
    quiet: true

- name: Refuse a setting that was removed
  ansible.builtin.assert:
    that: fleetkeep_awx_schedules_enabled is undefined
    fail_msg: >-
      fleetkeep_awx_schedules_enabled was removed in 2.0.0. Write fleetkeep_awx_hourly_enabled and
      fleetkeep_awx_driver_pdb_enabled in its place.
    quiet: true

- name: Check the names of the settings
  ansible.builtin.assert:
    that: _unknown == []
    fail_msg: "There is no setting {{ _unknown | join(', ') }}. See defaults.yml."
    quiet: true
  vars:
    _unknown: "{{ query('ansible.builtin.varnames', '^fleetkeep_awx_') | reject('in', _known) | list }}"
    _known: "{{ lookup('ansible.builtin.file', 'defaults.yml') | from_yaml }}"

- name: Check the other settings
  ansible.builtin.validate_argument_spec:
    argument_spec:
      fleetkeep_awx_variables: {type: dict}
      fleetkeep_awx_hourly_enabled: {type: bool}
      fleetkeep_awx_driver_pdb_enabled: {type: bool}
      fleetkeep_awx_workload_stopper_enabled: {type: bool}
      fleetkeep_awx_forks: {type: int}
      fleetkeep_awx_slices: {type: int}
      fleetkeep_awx_timeout: {type: int}
      fleetkeep_awx_driver_pdb_timeout: {type: int}
      fleetkeep_awx_approval_timeout: {type: int}

- name: Check that a preview is kept for as long as it can be approved
  ansible.builtin.assert:
    that: _retention | outlasts(fleetkeep_awx_approval_timeout | int)
    fail_msg: >-
      fleetkeep_report_retention is shorter than fleetkeep_awx_approval_timeout, so a preview could be removed while it
      waits for its approval. Lengthen the first, or shorten the second.
    quiet: true
  vars:
    _retention: "{{ fleetkeep_awx_variables.fleetkeep_report_retention | default('') }}"

- name: Check the name and the kubeconfig
  ansible.builtin.assert:
    that:
      - _name is match('[A-Za-z0-9][\\w .-]*$')
      - fleetkeep_awx_kubeconfig is falsy or _kubeconfig is truthy
    fail_msg: fleetkeep_awx_name must be letters, digits, spaces, dots and dashes, and the kubeconfig must not be empty.
    quiet: true
