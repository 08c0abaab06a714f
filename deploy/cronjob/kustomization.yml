---
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fleetkeep
resources:
  - namespace.yml
  - ../rbac
  - hourly.yml
  - driver_pdb.yml
  - workload_stopper.yml
configMapGenerator:
  - name: fleetkeep-settings
    files: [settings.yml, store.yml]
images:
  - name: fleetkeep-ee
    newName: registry.example.org/fleetkeep-ee # what you gave to `make image`
    newTag: 2.0.0
