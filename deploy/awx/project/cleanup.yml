---
- name: Prepare the job
  ansible.builtin.import_playbook: launch.yml

- name: Work a backlog off in steps, unless the inventory says otherwise
  hosts: "{{ 'all' if launch_over_limit is defined else '!all' }}"
  strategy: linear
  gather_facts: false
  tags: [always]
  tasks:
    - name: Take the template's choice
      ansible.builtin.set_fact:
        fleetkeep_over_limit: "{{ fleetkeep_over_limit | default(launch_over_limit) }}"

- name: Clean up
  ansible.builtin.import_playbook: fleetkeep.k8s.cleanup
