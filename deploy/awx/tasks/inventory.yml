---
- name: Define the inventory
  awx.awx.inventory:
    name: &inventory "{{ _name }}"
    organization: &organization "{{ fleetkeep_awx_organization }}"
    variables: "{{ _merged.inventory[_name].variables | default(omit) }}"

- name: Record its variables now, and what a first run is about to make, in case a later step fails
  ansible.builtin.import_tasks: record.yml
  vars:
    _done: "{{ _wanted | combine(_record, {'inventory': _wanted.inventory}) }}"

- name: Remove the clusters of an earlier kubeconfig
  when: fleetkeep_awx_bearer_token_credential is truthy and _sources is truthy
  block:
    - name: Remove the hosts that its source made
      awx.awx.host:
        name: "{{ item.name }}"
        inventory: *inventory
        state: absent
      loop: "{{ query(_api, _sources[0].related.hosts, return_all=true, max_objects=100000) if _sources else [] }}"
      loop_control:
        label: "{{ item.name }}"

    - name: Remove the source
      awx.awx.inventory_source:
        name: &source "{{ _name }} contexts"
        organization: *organization
        inventory: *inventory
        state: absent

- name: Add the kubeconfig's clusters
  when: fleetkeep_awx_kubeconfig is truthy
  block:
    - name: Remove the host of an earlier bearer token, which would get the current context
      awx.awx.host:
        name: localhost
        inventory: *inventory
        state: absent
      when: _localhost is truthy and not _localhost[0].has_inventory_sources

    - name: Define the inventory's source
      awx.awx.inventory_source:
        name: *source
        organization: *organization
        inventory: *inventory
        source: scm
        source_project: "{{ _name }}"
        source_path: "{{ fleetkeep_awx_project_path }}/fleet.kubeconfig.yml"
        credential: "{{ _name }} clusters"
        execution_environment: "{{ _name }}"
        overwrite: true # a context that is gone takes its host along

    - name: Read the contexts
      awx.awx.inventory_source_update:
        name: *source
        organization: *organization
        inventory: *inventory
        wait: true
      changed_when: false # the module always says changed
