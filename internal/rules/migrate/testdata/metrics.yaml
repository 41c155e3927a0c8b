apiVersion: autoscaling/v2beta1 # want: error api-version
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 5
  metrics:
  - type: Resource
    resource:
      name: cpu
      targetAverageUtilization: 70 # of the request
  - type: Resource
    resource: {name: memory, targetAverageValue: 1Gi}
  - type: Pods
    pods:
      metricName: requests
      targetAverageValue: 1k
  - type: Object
    object:
      target: {apiVersion: v1, kind: Service, name: web}
      metricName: hits
      targetValue: 10k
  - type: External
    external:
      metricName: queue
      metricSelector: {matchLabels: {queue: mail}}
      targetAverageValue: 30
