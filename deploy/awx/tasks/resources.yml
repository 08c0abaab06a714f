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

- name: Store the webhook's URL
  awx.awx.credential:
    name: "{{ _name }} summary"
    organization: *organization
    credential_type: fleetkeep webhook
    inputs:
      url: "{{ fleetkeep_awx_webhook_url }}"
  when: fleetkeep_awx_webhook_url is truthy

- name: Store the URL that warns owners
  awx.awx.credential:
    name: "{{ _name }} notices"
    organization: *organization
    credential_type: fleetkeep notice webhook
    inputs:
      url: "{{ fleetkeep_awx_notice_webhook_url }}"
  when: fleetkeep_awx_notice_webhook_url is truthy

- name: Store the token for Prometheus
  awx.awx.credential:
    name: "{{ _name }} prometheus"
    organization: *organization
    credential_type: fleetkeep prometheus
    inputs:
      token: "{{ fleetkeep_awx_prometheus_token }}"
  when: fleetkeep_awx_prometheus_token is truthy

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
