---
# Any kind can hold a namespace, and RBAC cannot say "every kind but Secrets". So this role can read every Secret.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-namespace-leftovers-read
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: ["*"], resources: ["*"], verbs: [list]}
  - {apiGroups: [""], resources: [namespaces, services], verbs: [get]}
---
# This role can read, change and delete everything: guard it as you guard cluster-admin.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-namespace-leftovers-write
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: ["*"], resources: ["*"], verbs: [get, list, patch, delete]}
  - {apiGroups: [""], resources: [namespaces, events], verbs: [create]}
