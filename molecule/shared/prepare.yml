---
- name: Prepare every scenario
  hosts: [east, west]
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Make a mess for each # noqa: run-once[task]
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tools.molecule.world, make]
        chdir: "{{ playbook_dir }}/../.."
      changed_when: true
      run_once: true

    - name: Leave runs to undo, to restore, to wake and to report
      fleetkeep.k8s.role:
        module: "{{ item.module }}"
      vars:
        scenario: "{{ item.scenario }}"
        fleetkeep_report_dir: "{{ reports }}/{{ item.scenario }}"
        fleetkeep_workload_stopper_min_age: "0"
        fleetkeep_workload_stopper_rules: "{{ days_off }}"
      loop:
        - {scenario: report, module: job_reaper}
        - {scenario: restore, module: job_reaper}
        - {scenario: wake, module: workload_stopper}
        - {scenario: undo, module: job_reaper}
        - {scenario: undo, module: notebook_ownerref}
        - {scenario: undo, module: driver_pdb}
        - {scenario: undo, module: workspacekind_sts_metadata}
      register: earlier
      failed_when: earlier is failed or earlier is not changed
