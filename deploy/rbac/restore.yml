---
# Restores Jobs. Whoever may create a Job may run anything in its namespace, so bind this only for as long as it takes.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetkeep-restore-write
  labels: {app.kubernetes.io/name: fleetkeep}
rules:
  - {apiGroups: [""], resources: [namespaces], verbs: [get, list]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [list]} # to see whether those of a Job are gone
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, create]}
  - {apiGroups: [batch], resources: [cronjobs], verbs: [list]}
  - {apiGroups: [batch], resources: [cronjobs/finalizers], verbs: [update]} # to make one the owner again
  - {apiGroups: [""], resources: [events], verbs: [create]}
