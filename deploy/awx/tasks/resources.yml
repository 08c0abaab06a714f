---
- name: Define the credential types
  awx.awx.credential_type:
    name: "{{ item.name }}"
    description: "{{ item.description }}"
    kind: cloud
    inputs: "{{ item.inputs }}"
    injectors: "{{ item.injectors }}"
  loop: "{{ _credential_types }}"
  loop_control:
    label: "{{ item.name }}"

- name: Store the kubeconfig
  awx.awx.credential:
    name: "{{ _name }} clusters"
    organization: &organization "{{ fleetkeep_awx_organization }}"
    credential_type: fleetkeep kubeconfig
    inputs:
      kubeconfig: "{{ _kubeconfig | string }}"
  when: fleetkeep_awx_kubeconfig is truthy

- name: Store the URLs and tokens
  awx.awx.credential:
    name: "{{ _secrets[item].name }}"
    organization: *organization
    credential_type: "{{ _secrets[item].type }}"
    inputs: "{{ {_secrets[item].field: _secrets[item].given} }}"
  loop: "{{ range(_secrets | length) | list }}" # Ansible prints each item
  loop_control:
    label: "{{ _secrets[item].name }}"
  when: _secrets[item].given is truthy

- name: Store the account for the bucket
  awx.awx.credential:
    name: "{{ _name }} bucket"
    organization: *organization
    credential_type: fleetkeep S3
    inputs:
      access_key: "{{ fleetkeep_awx_s3_access_key }}"
      secret_key: "{{ fleetkeep_awx_s3_secret_key }}"
      endpoint_url: "{{ fleetkeep_awx_s3_endpoint_url }}"
      region: "{{ fleetkeep_awx_s3_region }}"
  when: _in_s3

- name: Register the image
  awx.awx.execution_environment:
    name: "{{ _name }}"
    organization: *organization
    image: "{{ fleetkeep_awx_image }}"
    credential: "{{ fleetkeep_awx_registry_credential or omit }}"

- name: Define pods that mount the volume
  awx.awx.instance_group:
    name: "{{ _name }}"
    is_container_group: true
    pod_spec_override: "{{ _pod | to_nice_yaml }}"
  when: fleetkeep_awx_volume_claim is truthy

- name: Define the project, and wait for its checkout
  awx.awx.project:
    name: "{{ _name }}"
    organization: *organization
    scm_type: git
    scm_url: "{{ fleetkeep_awx_scm_url }}"
    scm_branch: "{{ fleetkeep_awx_scm_branch }}"
    credential: "{{ fleetkeep_awx_scm_credential or omit }}"
    update_project: true
    wait: true
