---
# With the collection that this file is part of, which need not be installed.
- name: Make a private folder
  ansible.builtin.tempfile:
    state: directory
  register: _scratch
  changed_when: false
  check_mode: false

- name: Validate the policy in it
  check_mode: false
  block:
    - name: Make the collection's namespace
      ansible.builtin.file:
        path: "{{ _scratch.path }}/ansible_collections/fleetkeep"
        state: directory
        mode: "0700"
      changed_when: false

    - name: Link the collection
      ansible.builtin.file:
        src: "{{ playbook_dir | dirname | dirname }}"
        dest: "{{ _scratch.path }}/ansible_collections/fleetkeep/k8s"
        state: link
        follow: false
      changed_when: false

    - name: Write the variables that a job would get
      ansible.builtin.copy:
        content: "{{ _merged.inventory[_name].variables | default({}) | combine(_injected) | to_json }}"
        dest: "{{ _scratch.path }}/policy.json"
        mode: "0600"
      vars:
        _injected: >-
          {{ _secrets | selectattr('given') | items2dict(key_name='variable', value_name='given')
             | combine({'fleetkeep_report_root': fleetkeep_awx_report_root}) }}
      changed_when: false
      no_log: true

    - name: Run fleetkeep.k8s.validate
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, ansible, playbook, fleetkeep.k8s.validate, "-e@{{ _scratch.path }}/policy.json"]
      environment:
        ANSIBLE_COLLECTIONS_PATH: "{{ _scratch.path }}"
      register: _validated
      changed_when: false
      failed_when: false

    - name: Refuse a policy with a mistake
      ansible.builtin.fail:
        msg: "{{ _validated.stdout_lines | select('match', '.localhost. ') | join(' ') or _validated.stdout ~ _validated.stderr }}"
      when: _validated.rc != 0
  always:
    - name: Remove the folder
      ansible.builtin.file:
        path: "{{ _scratch.path }}"
        state: absent
      changed_when: false
