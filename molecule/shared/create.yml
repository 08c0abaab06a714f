---
- name: Create
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Start the clusters
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tools.molecule.clusters, start]
        chdir: "{{ playbook_dir }}/../.."
      changed_when: true

    - name: Read their inventory
      ansible.builtin.meta: refresh_inventory

# Molecule's own prepare step would run once for each scenario, and they share the clusters.
- name: Prepare
  ansible.builtin.import_playbook: prepare.yml
