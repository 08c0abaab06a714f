---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-driver-pdb-read
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  - {apiGroups: [sparkoperator.k8s.io, spark.apache.org], resources: [sparkapplications], verbs: [list]}
  # To see the drivers' labels, and which drivers hold up a drain.
  - {apiGroups: [""], resources: [pods, nodes], verbs: [list]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-driver-pdb-write
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  - {apiGroups: [sparkoperator.k8s.io, spark.apache.org], resources: [sparkapplications], verbs: [list]}
  # To see the drivers' labels, and which drivers hold up a drain.
  - {apiGroups: [""], resources: [pods, nodes], verbs: [list]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list, create, patch, delete]}
  # Where OwnerReferencesPermissionEnforcement is on (OpenShift), to name the application as the owner.
  - {apiGroups: [sparkoperator.k8s.io, spark.apache.org], resources: [sparkapplications/finalizers], verbs: [update]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
