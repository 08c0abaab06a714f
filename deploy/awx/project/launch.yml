---
# The start of every job. AWX passes a survey's answers as extra variables, and an empty one would hide the inventory's
# setting. So they have names of their own, and only those that are filled in become settings here.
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

    - name: Preview, unless the survey says otherwise
      ansible.builtin.set_fact:
        fleetkeep_preview: true
      when: launch_preview | default(false) | string | lower != 'false'

    - name: Make settings of the answers # noqa: var-naming[no-jinja]
      ansible.builtin.set_fact:
        "{{ item.key }}": "{{ item.value }}"
      # AWX sends text, which some versions of Ansible load as a number or null.
      loop: "{{ _answers | dict2items | rejectattr('value', 'none') | rejectattr('value', 'match', ' *$') }}"
      vars:
        _answers:
          fleetkeep_over_limit: "{{ launch_over_limit | default('') }}"
          fleetkeep_max_changes: "{{ launch_max_changes | default('') }}"
          fleetkeep_job_reaper_default_ttl: "{{ launch_default_ttl | default('') }}"
          fleetkeep_job_reaper_default_ttl_failed: "{{ launch_default_ttl_failed | default('') }}"
