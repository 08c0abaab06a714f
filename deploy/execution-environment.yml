---
# The image for AWX and the CronJobs. `make image` puts the built collection beside a copy of this file.
version: 3

images:
  base_image:
    name: quay.io/centos/centos:stream9

dependencies:
  python_interpreter:
    package_system: python3.12
    python_path: /usr/bin/python3.12
  ansible_core:
    package_pip: ansible-core~=2.19.0
  ansible_runner:
    package_pip: ansible-runner~=2.4
  galaxy:
    collections:
      - name: collection/fleetkeep-k8s.tar.gz
        type: file
  exclude:
    system: [kubernetes-client, openshift-clients] # kubernetes.core asks for kubectl, which fleetkeep does not use

additional_build_files:
  - src: fleetkeep-k8s.tar.gz
    dest: collection

additional_build_steps:
  append_final:
    # On a read-only file system the entrypoint cannot add the user itself.
    - RUN echo 'fleetkeep:x:1000:0::/runner:/bin/bash' >> /etc/passwd
    # AWX's inventory is a script for python3.
    - RUN ln -sf /usr/bin/python3.12 /usr/local/bin/python3

options:
  user: "1000"
