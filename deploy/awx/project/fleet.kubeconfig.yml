---
# One host for each context of the credential's kubeconfig.
plugin: fleetkeep.k8s.kubeconfig
compose:
  # AWX writes the kubeconfig to a new path for each job, so the inventory must not remember this one.
  # Without it, a host's context is looked up in the job's KUBECONFIG.
  fleetkeep_kubeconfig: "''"
