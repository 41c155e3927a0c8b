# gates: HPAScaleToZero=true,HostnameOverride=true,ContainerRestartRules=true
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 0
  maxReplicas: 3
  metrics: [{type: External, external: {metric: {name: queue}, target: {type: Value, value: 1}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  hostnameOverride: Not_A_Name # want: error invalid-value
  containers: [{name: web, image: nginx}]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: web
    image: nginx
    restartPolicy: Never
    restartPolicyRules:
    - action: Stop # want: error enum
      exitCodes: {operator: In, values: [42]}
