---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-job-reaper-read
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list]}
  # To see what a deletion takes along:
  - {apiGroups: [""], resources: [pods, persistentvolumeclaims, configmaps, services], verbs: [list]}
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets, daemonsets, controllerrevisions]
    verbs: [list]
  - {apiGroups: [batch], resources: [cronjobs], verbs: [list]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots], verbs: [list]}
  - {apiGroups: [groupsnapshot.storage.k8s.io], resources: [volumegroupsnapshots], verbs: [list]}
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [list]} # to say whether a claim frees its storage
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
  # To see what a deletion takes along:
  - {apiGroups: [""], resources: [pods, persistentvolumeclaims, configmaps, services], verbs: [list]}
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets, daemonsets, controllerrevisions]
    verbs: [list]
  - {apiGroups: [batch], resources: [cronjobs], verbs: [list]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots], verbs: [list]}
  - {apiGroups: [groupsnapshot.storage.k8s.io], resources: [volumegroupsnapshots], verbs: [list]}
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [list]} # to say whether a claim frees its storage
---
# For `notice`, beside the write role.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-job-reaper-notice
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [patch]}
