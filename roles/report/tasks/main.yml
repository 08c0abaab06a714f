---
# The action reads the role's variables itself.
- name: Write the report # noqa: run-once[task] var-naming[no-role-prefix]
  fleetkeep.k8s.report:
  run_once: true
  register: _fleetkeep_report

- name: Hand the summary to AWX # noqa: run-once[task]
  ansible.builtin.set_stats:
    data:
      fleetkeep: "{{ _fleetkeep_report.clusters }}"
      fleetkeep_last_report_dir: "{{ _fleetkeep_report.report_dir }}"
      fleetkeep_last_report_url: "{{ _fleetkeep_report.report_url }}"
    aggregate: false # or the numbers would be added up once for each host of the play
  run_once: true
