---
apiVersion: v1
kind: Namespace
metadata:
  name: fleetkeep
  labels: {pod-security.kubernetes.io/enforce: restricted}
