---
- name: Verify
  hosts: [east, west]
  gather_facts: false
  vars:
    seen: "{{ (observed.stdout | from_json)[inventory_hostname] }}"
    report: "{{ lookup('ansible.builtin.file', fleetkeep_report_dir ~ '/report.json') | from_json }}"
  tasks:
    - name: Look at the clusters # noqa: run-once[task]
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tools.molecule.world, observe, "{{ scenario }}"]
        chdir: "{{ playbook_dir }}/../.."
      changed_when: false
      run_once: true
      register: observed

    - name: Check that what was expected has changed, and nothing else
      ansible.builtin.assert:
        that: seen == untouched | combine(expected)
        fail_msg: Found {{ seen | to_json }}
        success_msg: "{{ scenario }} verified on {{ inventory_hostname }}"

    - name: Check the report
      ansible.builtin.assert:
        that:
          - report.clusters | selectattr('status', 'eq', 'ok') | map(attribute='name') | list == expected_report.clusters
          - report.summary.changes == expected_report.changes
          - (fleetkeep_report_dir ~ '/report.html') is file
      when: expected_report is defined
