---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - driver_pdb.yml
  - job_reaper.yml
  - namespace_leftovers.yml
  - notebook_ownerref.yml
  - resource_reaper.yml
  - restore.yml
  - workload_reaper.yml
  - workload_stopper.yml
  - workspacekind_sts_metadata.yml
