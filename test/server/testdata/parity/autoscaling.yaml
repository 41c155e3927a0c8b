# hpa-metric-slash
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: x
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: a
  maxReplicas: 3
  metrics:
  - type: External
    external:
      metric:
        name: a/b
      target:
        type: Value
        value: 1
---
# hpa-min-zero
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: x
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: a
  maxReplicas: 3
  minReplicas: 0
---
# hpa-pipe-name-ok
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: x
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: a
  maxReplicas: 3
  metrics:
  - type: External
    external:
      metric:
        name: a.com|b|c
        selector:
          matchLabels:
            a b: c/d
      target:
        type: AverageValue
        averageValue: 1
---
# hpa-pods-value
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: x
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: a
  maxReplicas: 3
  metrics:
  - type: Pods
    pods:
      metric:
        name: a
      target:
        type: Value
        value: 1
---
# hpa-type-mismatch
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: x
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: a
  maxReplicas: 3
  metrics:
  - type: Pods
    resource:
      name: cpu
      target:
        type: Utilization
        averageUtilization: 5
