---
# The start of every job. AWX passes a template's variables and a survey's answers as extra variables, and an extra
# variable named fleetkeep_defaults would replace the inventory's whole mapping, its exclusions included. So they have
# names of their own, and are laid over each host's settings here. An empty answer changes nothing.
- name: Prepare the job
  hosts: all
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  tags: [always]
  vars:
    ansible_connection: local
  tasks:
    - name: Check that reports and journals will outlive the job # noqa: run-once[task]
      ansible.builtin.assert:
        that: fleetkeep_report_root is directory
        fail_msg: No volume is mounted at {{ fleetkeep_report_root }}. Nothing was done.
        quiet: true
      run_once: true

    - name: Add the answers to the inventory's settings
      ansible.builtin.set_fact:
        fleetkeep_defaults: "{{ fleetkeep_defaults | default({}, true) | combine(_shared) }}"
        fleetkeep_job_reaper: "{{ fleetkeep_job_reaper | default({}, true) | combine(_job_reaper) }}"
        fleetkeep_preview: "{{ fleetkeep_preview | default(false) if _for_real else true }}"
      vars:
        # AWX sends text, which some versions of Ansible load as a boolean, a number or null.
        _for_real: "{{ launch_preview | default(false) | string | lower == 'false' }}"
        _limits:
          - {key: over_limit, value: "{{ launch_over_limit | default('') }}"}
          - {key: max_changes, value: "{{ launch_max_changes | default('') }}"}
        _ttls:
          - {key: default_ttl, value: "{{ launch_default_ttl | default('') }}"}
          - {key: default_ttl_failed, value: "{{ launch_default_ttl_failed | default('') }}"}
        _shared: "{{ _limits | rejectattr('value', 'none') | rejectattr('value', 'match', ' *$') | items2dict }}"
        _job_reaper: "{{ _ttls | rejectattr('value', 'none') | rejectattr('value', 'match', ' *$') | items2dict }}"
