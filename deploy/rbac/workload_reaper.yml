---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-workload-reaper-read
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  - {apiGroups: [sparkoperator.k8s.io, spark.apache.org], resources: [sparkapplications], verbs: [list]}
  - {apiGroups: [argoproj.io], resources: [workflows], verbs: [list]}
  - {apiGroups: [tekton.dev], resources: [pipelineruns, taskruns], verbs: [list]}
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [list]}
  - apiGroups: [kubeflow.org]
    resources: [pytorchjobs, tfjobs, xgboostjobs, paddlejobs, jaxjobs, mpijobs]
    verbs: [list]
  - {apiGroups: [trainer.kubeflow.org], resources: [trainjobs], verbs: [list]}
  - {apiGroups: [ray.io], resources: [rayjobs], verbs: [list]}
  - {apiGroups: [batch.volcano.sh], resources: [jobs], verbs: [list]}
  # To see what a deletion takes along:
  - {apiGroups: [""], resources: [persistentvolumeclaims, configmaps, services], verbs: [list]}
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets, daemonsets, controllerrevisions]
    verbs: [list]
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [list]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots], verbs: [list]}
  - {apiGroups: [groupsnapshot.storage.k8s.io], resources: [volumegroupsnapshots], verbs: [list]}
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [list]} # to say whether a claim frees its storage
  - {apiGroups: [ray.io], resources: [rayclusters], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-workload-reaper-write
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, delete]}
  - {apiGroups: [sparkoperator.k8s.io, spark.apache.org], resources: [sparkapplications], verbs: [get, list, delete]}
  - {apiGroups: [argoproj.io], resources: [workflows], verbs: [get, list, delete]}
  - {apiGroups: [tekton.dev], resources: [pipelineruns, taskruns], verbs: [get, list, delete]}
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [get, list, delete]}
  - apiGroups: [kubeflow.org]
    resources: [pytorchjobs, tfjobs, xgboostjobs, paddlejobs, jaxjobs, mpijobs]
    verbs: [get, list, delete]
  - {apiGroups: [trainer.kubeflow.org], resources: [trainjobs], verbs: [get, list, delete]}
  - {apiGroups: [ray.io], resources: [rayjobs], verbs: [get, list, delete]}
  - {apiGroups: [batch.volcano.sh], resources: [jobs], verbs: [get, list, delete]}
  # To see what a deletion takes along:
  - {apiGroups: [""], resources: [persistentvolumeclaims, configmaps, services], verbs: [list]}
  - apiGroups: [apps]
    resources: [deployments, replicasets, statefulsets, daemonsets, controllerrevisions]
    verbs: [list]
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [list]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots], verbs: [list]}
  - {apiGroups: [groupsnapshot.storage.k8s.io], resources: [volumegroupsnapshots], verbs: [list]}
  - {apiGroups: [""], resources: [persistentvolumes], verbs: [list]} # to say whether a claim frees its storage
  - {apiGroups: [ray.io], resources: [rayclusters], verbs: [list]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
---
# For `notice`, beside the write role.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-workload-reaper-notice
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [patch]}
  - {apiGroups: [sparkoperator.k8s.io, spark.apache.org], resources: [sparkapplications], verbs: [patch]}
  - {apiGroups: [argoproj.io], resources: [workflows], verbs: [patch]}
  - {apiGroups: [tekton.dev], resources: [pipelineruns, taskruns], verbs: [patch]}
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [patch]}
  - apiGroups: [kubeflow.org]
    resources: [pytorchjobs, tfjobs, xgboostjobs, paddlejobs, jaxjobs, mpijobs]
    verbs: [patch]
  - {apiGroups: [trainer.kubeflow.org], resources: [trainjobs], verbs: [patch]}
  - {apiGroups: [ray.io], resources: [rayjobs], verbs: [patch]}
  - {apiGroups: [batch.volcano.sh], resources: [jobs], verbs: [patch]}
