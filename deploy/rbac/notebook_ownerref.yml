---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-notebook-ownerref-read
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  - {apiGroups: [kubeflow.org], resources: [notebooks], verbs: [list]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [list]}
  - {apiGroups: [""], resources: [services], verbs: [list]}
  - {apiGroups: [networking.istio.io], resources: [virtualservices], verbs: [list]}
  - {apiGroups: [security.istio.io], resources: [authorizationpolicies], verbs: [list]}
---
# The module deletes nothing. Where OwnerReferencesPermissionEnforcement is on (OpenShift), setting an owner takes
# `delete` on the child and `update` on notebooks/finalizers. Elsewhere you can remove those.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-notebook-ownerref-write
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  - {apiGroups: [kubeflow.org], resources: [notebooks], verbs: [get, list]}
  - {apiGroups: [kubeflow.org], resources: [notebooks/finalizers], verbs: [update]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [get, list, patch, delete]}
  - {apiGroups: [""], resources: [services], verbs: [get, list, patch, delete]}
  - {apiGroups: [networking.istio.io], resources: [virtualservices], verbs: [get, list, patch, delete]}
  - {apiGroups: [security.istio.io], resources: [authorizationpolicies], verbs: [get, list, patch, delete]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
