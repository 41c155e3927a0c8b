# version: 1.25
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  mode: fast
  mode: safe # want: error duplicate-key
  size: small # want: warning merge-order
  <<: {size: large}
...
lost: true # want: warning dropped-text
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers: [{name: web, image: nginx}]
  schedulingGates: [] # want: error version-skew
---
apiVersion: v1
kind: configmap # want: error api-version
metadata: {name: web}
---
apiVersion: example.com/v1
kind: Unknown
metadata:
  name: $(name) # want: warning placeholder
