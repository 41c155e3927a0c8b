apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 3
  minReadySeconds: 10
  template:
    spec:
      tolerations:
        - key: spot
          operator: Exists
          effect: NoExecute
          tolerationSeconds: 60
      containers:
        - name: web
          env:
            - name: WORKERS
              value: "4"
          resources:
            limits:
              memory: 512Mi
