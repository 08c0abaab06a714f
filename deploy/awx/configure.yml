---
# Creates or updates fleetkeep's objects in the AWX that CONTROLLER_HOST and CONTROLLER_OAUTH_TOKEN name.
- name: Configure AWX for fleetkeep
  hosts: localhost
  strategy: linear
  connection: local
  gather_facts: false
  vars_files: [defaults.yml, definitions.yml]
  tasks:
    - name: Check the settings
      ansible.builtin.import_tasks: tasks/check.yml

    - name: Find out what people have set in AWX
      ansible.builtin.import_tasks: tasks/read.yml

    - name: Validate the policy
      ansible.builtin.import_tasks: tasks/validate.yml

    - name: Define the credentials, the image and the project
      ansible.builtin.import_tasks: tasks/resources.yml

    - name: Define the inventory
      ansible.builtin.import_tasks: tasks/inventory.yml

    - name: Define the job templates and their schedules
      ansible.builtin.import_tasks: tasks/templates.yml

    # Only now, or a job that still has the kubeconfig would clean its current context.
    - name: Add the bearer token's cluster
      awx.awx.host:
        name: localhost
        inventory: "{{ _name }}"
        variables: "{{ omit if _localhost else {'ansible_connection': 'local'} }}"
      when: fleetkeep_awx_bearer_token_credential is truthy

    - name: Define the workflow
      ansible.builtin.import_tasks: tasks/workflow.yml

    - name: Record what the settings asked for
      ansible.builtin.import_tasks: tasks/record.yml
      vars:
        _done: "{{ _wanted }}"

    - name: Give the teams their roles
      awx.awx.role:
        lookup_organization: "{{ fleetkeep_awx_organization }}"
        teams: "{{ item.teams }}"
        role: "{{ item.role }}"
        workflows: "{{ item.workflows | default(omit) }}"
        job_templates: "{{ item.job_templates | default(omit) }}"
      loop: "{{ _roles | selectattr('teams') }}"
      loop_control:
        label: "{{ item.role }}"

    - name: Prove that journals outlive their jobs
      ansible.builtin.import_tasks: tasks/storage.yml
      when: not ansible_check_mode

    - name: Name the settings that lose to a value set in AWX
      ansible.builtin.debug:
        msg: "{{ ['These were changed in AWX, and stay as they are there:'] + _merged.overruled }}"
      when: _merged.overruled is truthy
