---
# Any kind can be owned by what is due, or refer to it, and RBAC cannot say "every kind but Secrets". So both roles can
# read every Secret. docs/rbac.md shows a narrower one.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-resource-reaper-read
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: ["*"], resources: ["*"], verbs: [list]}
  - {apiGroups: [""], resources: [namespaces], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-resource-reaper-write
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: ["*"], resources: ["*"], verbs: [get, list]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  # Put the kinds of your own rules here.
  - {apiGroups: [""], resources: [namespaces, configmaps], verbs: [delete]}
---
# For `notice`, beside the write role. Put the same kinds here.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-resource-reaper-notice
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [namespaces, configmaps], verbs: [patch]}
