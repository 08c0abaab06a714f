---
- name: Prepare the job
  ansible.builtin.import_playbook: launch.yml

- name: Do what the preview showed, and nothing else
  ansible.builtin.import_playbook: fleetkeep.k8s.cleanup
  vars:
    # The preview's artifact. Without one this is empty, which the playbook refuses.
    fleetkeep_approved_dir: "{{ fleetkeep_last_report_dir | default('', true) }}"
