---
- name: Choose a word for one job to write
  ansible.builtin.set_fact:
    _mark: "mark-{{ 1000000000 | random }}"

- name: Prove that the next job can read it
  block:
    - name: Launch both jobs
      awx.awx.job_launch:
        name: "{{ _name }} check storage"
        organization: "{{ fleetkeep_awx_organization }}"
        extra_vars: {launch_step: "{{ item }}", launch_mark: "{{ _mark }}"}
        wait: true
        timeout: 600 # a pod whose claim does not exist never starts
      loop: [mark_root, check_root]
  rescue:
    - name: Say what that means
      ansible.builtin.fail:
        msg: >-
          One job could not read what another wrote to {{ fleetkeep_awx_report_root }}, so journals would be lost. The last
          jobs of the template "{{ _name }} check storage" say why. Give the jobs a bucket or a volume that lasts, and run
          this again.
