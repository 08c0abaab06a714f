---
# The CronJobs of ../cronjob, with a bucket in place of their volumes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: fleetkeep
resources: [../cronjob]
configMapGenerator:
  - {name: fleetkeep-settings, behavior: merge, files: [store.yml]}
patches:
  - target: {kind: PersistentVolumeClaim}
    patch: |-
      $patch: delete
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: any}
  - target: {kind: CronJob}
    patch: |-
      - {op: remove, path: /spec/jobTemplate/spec/template/spec/volumes/1}
      - {op: remove, path: /spec/jobTemplate/spec/template/spec/containers/0/volumeMounts/1}
      - op: add
        path: /spec/jobTemplate/spec/template/spec/containers/0/envFrom
        value: [{secretRef: {name: fleetkeep-s3}}]
  - target: {kind: CronJob, name: fleetkeep-driver-pdb}
    patch: |-
      - {op: remove, path: /spec/jobTemplate/spec/template/spec/containers/0/args/5}
