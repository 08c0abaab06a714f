---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: fleetkeep-driver-pdb
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fleetkeep-driver-pdb
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fleetkeep-driver-pdb-write}
subjects:
  - {kind: ServiceAccount, name: fleetkeep-driver-pdb, namespace: fleetkeep}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: fleetkeep-driver-pdb
  annotations: {fleetkeep/keep: "true"} # between two runs it looks unused
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: fleetkeep-driver-pdb
  labels: {app.kubernetes.io/name: fleetkeep} # workload_stopper leaves this namespace alone
spec:
  schedule: "* * * * *"
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 50
  jobTemplate:
    spec:
      backoffLimit: 0 # the next run is the retry
      activeDeadlineSeconds: 300
      template:
        metadata:
          labels: {app.kubernetes.io/name: fleetkeep}
        spec:
          serviceAccountName: fleetkeep-driver-pdb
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
                - fleetkeep.k8s.driver_pdb
                - --extra-vars=@/settings/store.yml
                - --extra-vars=@/settings/settings.yml
                - --diff
                - --extra-vars=fleetkeep_report_dir=/reports/driver_pdb # not a new folder every minute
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
            - {name: reports, persistentVolumeClaim: {claimName: fleetkeep-driver-pdb}}
            - {name: home, emptyDir: {}}
            - {name: tmp, emptyDir: {}}
