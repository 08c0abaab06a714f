---
- name: Keep the record in a group without hosts
  awx.awx.group:
    name: fleetkeep_as_configured
    description: From this record, configure.yml tells what people have changed since it last ran. Do not edit it
    inventory: "{{ _name }}"
    variables:
      record: "{{ _record | combine(_done) }}"
