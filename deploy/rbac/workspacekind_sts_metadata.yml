---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-workspacekind-sts-metadata-read
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  - {apiGroups: [kubeflow.org], resources: [workspacekinds], verbs: [list]}
  - {apiGroups: [kubeflow.org], resources: [workspaces], verbs: [list]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [list]}
  - {apiGroups: [kueue.x-k8s.io], resources: [localqueues], verbs: [list]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-workspacekind-sts-metadata-write
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  - {apiGroups: [kubeflow.org], resources: [workspacekinds], verbs: [get, list, patch]}
  - {apiGroups: [kubeflow.org], resources: [workspaces], verbs: [list]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [get, list, patch]}
  - {apiGroups: [kueue.x-k8s.io], resources: [localqueues], verbs: [list]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings]
    verbs: [list]
  - {apiGroups: [""], resources: [events], verbs: [create]}
---
# In place of the role above, for `fallback: admission_policy`. A policy can rewrite almost any object that anyone
# sends to the cluster: guard this role as you guard cluster-admin.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-workspacekind-sts-metadata-write-policies
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  - {apiGroups: [kubeflow.org], resources: [workspacekinds], verbs: [get, list, patch]}
  - {apiGroups: [kubeflow.org], resources: [workspaces], verbs: [get, list]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [get, list, patch]}
  - {apiGroups: [kueue.x-k8s.io], resources: [localqueues], verbs: [list]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings]
    verbs: [get, list, create, patch, delete]
  - {apiGroups: [""], resources: [events], verbs: [create]}
