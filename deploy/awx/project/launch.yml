---
# The start of every job. AWX passes a survey's answers as extra variables, and an empty one would hide the inventory's
# setting. So they have names of their own, and only those that are filled in become settings here.
- name: Prepare the job
  # With nothing to refuse and no answer, it has no host. AWX would store its events every minute.
  hosts: >-
    {{ 'all' if _lacks_the_mark or query('ansible.builtin.varnames', '^launch_(preview|max_changes|default_ttl|workload_ttl)') else '!all' }}
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  tags: [always]
  vars:
    ansible_connection: local
    # configure.yml has left it on the volume. In a bucket, a lifecycle rule may have removed it.
    _lacks_the_mark: "{{ _root is not match('(?i)s3://') and (_root ~ '/.fleetkeep-root') is not file }}"
    _root: "{{ fleetkeep_report_root | default('') }}"
  tasks:
    - name: Check that reports and journals will outlive the job # noqa: run-once[task]
      fleetkeep.k8s.rollout: {step: check_root}
      when: _lacks_the_mark
      run_once: true

    - name: Make settings of the answers # noqa: run-once[task]
      ansible.builtin.set_fact:
        _fleetkeep_answered: true # set_fact needs one value that is never omitted
        fleetkeep_preview: "{{ true if launch_preview | default(false) | string | lower != 'false' else omit }}"
        # AWX sends text, which some versions of Ansible load as a number or null. A cap of 0 is an answer.
        fleetkeep_max_changes: "{{ [launch_max_changes | default('')] | reject('none') | join | trim or omit }}"
        fleetkeep_job_reaper_default_ttl: "{{ [launch_default_ttl | default('')] | reject('none') | join | trim or omit }}"
        fleetkeep_job_reaper_default_ttl_failed: "{{ [launch_default_ttl_failed | default('')] | reject('none') | join | trim or omit }}"
        fleetkeep_workload_reaper_default_ttl: "{{ [launch_workload_ttl | default('')] | reject('none') | join | trim or omit }}"
        fleetkeep_workload_reaper_default_ttl_failed: "{{ [launch_workload_ttl_failed | default('')] | reject('none') | join | trim or omit }}"
      run_once: true
