---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-job-reaper-read
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-job-reaper-write
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, delete]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
---
# For `notice`, beside the write role.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-job-reaper-notice
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [patch]}
