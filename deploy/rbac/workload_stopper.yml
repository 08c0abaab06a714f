---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-workload-stopper-read
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  - {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [list]}
  - {apiGroups: [argoproj.io], resources: [rollouts], verbs: [list]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [list]}
  - apiGroups: [kubeflow.org]
    resources: [notebooks, workspaces, pytorchjobs, tfjobs, xgboostjobs, paddlejobs, jaxjobs, mpijobs]
    verbs: [list]
  - {apiGroups: [trainer.kubeflow.org], resources: [trainjobs], verbs: [list]}
  - {apiGroups: [ray.io], resources: [rayclusters, rayjobs], verbs: [list]}
  - {apiGroups: [kubevirt.io], resources: [virtualmachines], verbs: [list]}
  - {apiGroups: [serving.kserve.io], resources: [inferenceservices], verbs: [list]}
  # To find their Pods, and the volumes that those own:
  - {apiGroups: [""], resources: [pods, persistentvolumeclaims, persistentvolumes], verbs: [list]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [list]}
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [list]}
  - {apiGroups: [kubevirt.io], resources: [virtualmachineinstances], verbs: [list]}
  - {apiGroups: [serving.knative.dev], resources: [services, configurations, revisions], verbs: [list]}
  # To see what KEDA scales, and what serves a webhook or an API:
  - {apiGroups: [keda.sh], resources: [scaledobjects], verbs: [list]}
  - {apiGroups: [""], resources: [services], verbs: [list]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    verbs: [list]
  - {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [list]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-workload-stopper-write
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  - {apiGroups: [apps], resources: [deployments, statefulsets], verbs: [get, list, patch]}
  - {apiGroups: [argoproj.io], resources: [rollouts], verbs: [get, list, patch]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [get, list, patch]}
  - apiGroups: [kubeflow.org]
    resources: [notebooks, workspaces, pytorchjobs, tfjobs, xgboostjobs, paddlejobs, jaxjobs, mpijobs]
    verbs: [get, list, patch]
  - {apiGroups: [trainer.kubeflow.org], resources: [trainjobs], verbs: [get, list, patch]}
  - {apiGroups: [ray.io], resources: [rayclusters, rayjobs], verbs: [get, list, patch]}
  - {apiGroups: [kubevirt.io], resources: [virtualmachines], verbs: [get, list, patch]}
  - {apiGroups: [serving.kserve.io], resources: [inferenceservices], verbs: [get, list, patch]}
  # To find their Pods, and the volumes that those own:
  - {apiGroups: [""], resources: [pods, persistentvolumeclaims, persistentvolumes], verbs: [list]}
  - {apiGroups: [apps], resources: [replicasets], verbs: [list]}
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [list]}
  - {apiGroups: [kubevirt.io], resources: [virtualmachineinstances], verbs: [list]}
  - {apiGroups: [serving.knative.dev], resources: [services, configurations, revisions], verbs: [list]}
  # To see what KEDA scales, and what serves a webhook or an API:
  - {apiGroups: [keda.sh], resources: [scaledobjects], verbs: [list]}
  - {apiGroups: [""], resources: [services], verbs: [list]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    verbs: [list]
  - {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [list]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
