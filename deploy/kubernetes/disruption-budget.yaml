apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: autotester
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: autotester}
