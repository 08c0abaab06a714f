---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fleetkeep-hourly
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fleetkeep-job-reaper
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fleetkeep-job-reaper-write}
subjects:
  - {kind: ServiceAccount, name: fleetkeep-hourly, namespace: fleetkeep}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fleetkeep-notebook-ownerref
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fleetkeep-notebook-ownerref-write}
subjects:
  - {kind: ServiceAccount, name: fleetkeep-hourly, namespace: fleetkeep}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: fleetkeep-hourly
  annotations: {fleetkeep/keep: "true"} # between two runs it looks unused
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 5Gi}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: fleetkeep-hourly
  labels: {app.kubernetes.io/name: fleetkeep} # workload_stopper leaves this namespace alone
spec:
  schedule: "17 * * * *"
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 1800
  jobTemplate:
    spec:
      backoffLimit: 0 # the next run is the retry
      activeDeadlineSeconds: 3300
      template:
        metadata:
          labels: {app.kubernetes.io/name: fleetkeep}
        spec:
          serviceAccountName: fleetkeep-hourly
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true # the image's user is 1000, and OpenShift may choose another
            fsGroup: 1000 # on OpenShift, remove this
            fsGroupChangePolicy: OnRootMismatch
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: fleetkeep
              image: fleetkeep-ee
              args:
                - ansible-playbook
                - fleetkeep.k8s.cleanup
                - --extra-vars=@/settings/store.yml
                - --extra-vars=@/settings/settings.yml
                - --diff
              workingDir: /runner
              env:
                - {name: HOME, value: /runner}
                - {name: ANSIBLE_LOCALHOST_WARNING, value: "false"}
                - {name: ANSIBLE_INVENTORY_UNPARSED_WARNING, value: "false"}
              resources:
                requests: {cpu: 100m, memory: 256Mi}
                limits: {memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: settings, mountPath: /settings, readOnly: true}
                - {name: reports, mountPath: /reports}
                - {name: home, mountPath: /runner}
                - {name: tmp, mountPath: /tmp}
          volumes:
            - {name: settings, configMap: {name: fleetkeep-settings}}
            - {name: reports, persistentVolumeClaim: {claimName: fleetkeep-hourly}}
            - {name: home, emptyDir: {}}
            - {name: tmp, emptyDir: {}}
