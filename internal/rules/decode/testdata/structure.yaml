apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
  team: shop # want: error unknown-field
spec:
  selector:
    app: web # want: error unknown-field
  template:
    metadata:
      labels:
        app: web
        annotations: # want: error wrong-type
          owner: shop
    spec:
      imagePullSecrets: login # want: error wrong-type
      containers:
      - name: web
        image: nginx
        resources:
        # Enough for the cache.
        limits: # want: error unknown-field
          memory: 1Gi # measured
        runAsUser: 1000 # want: error unknown-field
        env: # want: error wrong-type
          name: MODE # one item
          value: fast
        envFrom:
        - secretRef: login # want: error wrong-type
        command: sh -c date # want: error wrong-type
        args:
        - - --verbose # want: error wrong-type
          - --port=80
        - [a, "b"] # want: error wrong-type
        volumeMounts:
        - {name: data, mountPath: /data}
        volumes: # want: error unknown-field
        - {name: data, emptyDir: {}}
---
# Two places fit, and the one right above is only a guess.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: web
    image: nginx
    livenessProbe:
      tcpSocket: {port: 80}
    readinessProbe:
      tcpSocket: {port: 80}
    periodSeconds: 5 # want: error unknown-field
    securityContext: # want: error wrong-type
    - runAsUser: 1000
      runAsGroup: 1000
---
# The place is taken.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - {name: web, image: nginx, resources: {limits: {cpu: 1}}, limits: {cpu: 2}} # want: error unknown-field
---
apiVersion: batch/v1
kind: Job
metadata: {name: web}
spec:
  template:
    spec:
      containers:
      - name: web
        image: nginx
        restartPolicy: Never # want: error conflict
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector:
    matchLabels: # want: error wrong-type
      app: web
      tier: front
  ports: {port: 80} # want: error wrong-type
---
# The move would leave a selector that matches every Pod.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec:
  podSelector:
    ingress: # want: error unknown-field
    - ports: [{port: 80}]
---
# Each of these has a second reading.
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
namespace: shop # want: error unknown-field
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  nodeSelector:
    hostNetwork: true # want: error string-wanted
  containers:
  - name: web
    image: nginx
    command:
    - sh
    - -c
    - [ -f ready ] # want: error wrong-type
    env:
    - name: TOKEN
      valueFrom:
        configMapKeyRef:
        name: login # want: error unknown-field
        key: token # want: error unknown-field
