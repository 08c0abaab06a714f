---
# The other playbooks import this one, with _fleetkeep_modules set to their own.

- name: Prepare
  hosts: &hosts "{{ query('fleetkeep.k8s.play', 'hosts') }}"
  strategy: linear # every host must be identified before any is written to
  gather_facts: false
  become: false
  vars:
    ansible_connection: local
  tasks:
    - name: Check the variables, and take the report's folder # noqa: run-once[task]
      fleetkeep.k8s.rollout:
        step: begin
        modules: "{{ _fleetkeep_modules | default(omit) }}"
      run_once: true
      any_errors_fatal: true
      register: _fleetkeep_run
      tags: [always]

    - name: Check the settings, and identify the cluster # noqa: ignore-errors
      fleetkeep.k8s.rollout: {step: identify}
      vars: &vars
        ansible_connection: local
        _fleetkeep_rollout: true # _fleetkeep_run outlives these plays
      ignore_errors: true
      tags: [always]

    - name: Choose one host for each cluster # noqa: run-once[task]
      fleetkeep.k8s.rollout: {step: compare}
      vars: *vars
      run_once: true
      any_errors_fatal: true
      ignore_errors: false
      tags: [always]

- name: Clean up
  hosts: *hosts
  serial: "{{ query('fleetkeep.k8s.play', 'serial') }}"
  strategy: linear
  gather_facts: false
  become: false
  # A failed batch would end the playbook before its report. Hosts fail in the last play instead.
  ignore_errors: true # noqa: ignore-errors
  vars: *vars
  tasks:
    - name: Run the modules
      ansible.builtin.import_role:
        name: fleetkeep.k8s.cleanup
        rolespec_validate: false

    - name: Decide whether the next batch may start # noqa: run-once[task]
      fleetkeep.k8s.rollout: {step: gate}
      run_once: true
      any_errors_fatal: true
      ignore_errors: false
      tags: [always]

- name: Report
  hosts: *hosts
  strategy: linear
  gather_facts: false
  become: false
  tags: [always]
  vars: *vars
  tasks:
    - name: Write the report
      ansible.builtin.import_role:
        name: fleetkeep.k8s.report
        rolespec_validate: false

    - name: End here if no host failed # which saves a task for each
      ansible.builtin.meta: end_play
      when: not (_fleetkeep_report.failed_clusters or _fleetkeep_report.drifted)

    - name: Fail the hosts that failed or drifted
      ansible.builtin.fail:
        msg: "{{ _why ~ '. ' if _why else '' }}See {{ _fleetkeep_report.files | first | default('the table above') }}"
      vars:
        _why: "{{ _fleetkeep_report.drifted.get(inventory_hostname, '') }}"
      when: inventory_hostname in _fleetkeep_report.failed_clusters or inventory_hostname in _fleetkeep_report.drifted
