---
- name: Run {{ _fleetkeep_only }}
  fleetkeep.k8s.role:
    module: "{{ _fleetkeep_only }}"
  tags: ["{{ _fleetkeep_only }}"]
