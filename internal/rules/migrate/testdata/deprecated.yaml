# version: 1.25
apiVersion: autoscaling/v2beta2 # want: warning deprecated
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 5
