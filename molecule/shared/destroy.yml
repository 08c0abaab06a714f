---
- name: Destroy
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Stop the clusters
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tools.molecule.clusters, stop]
        chdir: "{{ playbook_dir }}/../.."
      changed_when: true
