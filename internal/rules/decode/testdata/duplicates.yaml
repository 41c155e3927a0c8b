# Lists and maps are joined.
apiVersion: v1
kind: Pod
metadata:
  name: web
  labels: {app: web}
  labels: {tier: front, app: web} # want: error duplicate-key
  annotations:
    one: a
  annotations: # want: error duplicate-key
    two: b
spec:
  containers:
  - envFrom:
    # the settings
    - configMapRef: {name: web}
    envFrom: # want: error duplicate-key
    - secretRef: {name: web}
    name: web
    image: nginx
  - name: other
    env: [{name: A, value: a}]
    env: [{name: B, value: b}]
    image: nginx
    env: [{name: C, value: c}] # want: error duplicate-key, error duplicate-key
    resources:
      limits:
        cpu: 1
    resources: {} # want: error duplicate-key
    securityContext:
      capabilities:
        add: [CHOWN]
      runAsUser: 1
    securityContext: # want: error duplicate-key
      capabilities:
        add: [KILL]
        add: [SETUID] # want: error duplicate-key
---
# Two versions of one thing are left alone.
apiVersion: v1
kind: Pod
metadata:
  name: web
  labels: {app: web, tier: front}
  labels: {app: shop} # want: error duplicate-key
spec:
  containers:
  - name: web
    image: nginx
    command: [sh, -c, one]
    command: [two] # want: error duplicate-key
    env: [{name: A, value: a}]
    env: [{name: A, value: b}] # want: error duplicate-key
    ports: [{name: a, containerPort: 80}]
    ports: [{name: b, containerPort: 80, protocol: TCP}] # want: error duplicate-key
    livenessProbe: {exec: {command: [ok]}}
    livenessProbe: {tcpSocket: {port: 80}} # want: error duplicate-key
---
# So are two items that lack a dash between them.
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - name: web
    image: nginx
    env:
    - name: A
      value: a
      name: B # want: error duplicate-key
      value: a # want: error duplicate-key
    envFrom:
    - secretRef: {name: a}
      secretRef: {name: b} # want: error duplicate-key
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: web}
rules:
- apiGroups: [""]
  resources: [secrets]
  verbs: [get]
  apiGroups: [""] # want: error duplicate-key
  resources: [pods] # want: error duplicate-key
  verbs: [delete] # want: error duplicate-key
---
apiVersion: v1
kind: Secret
metadata: {name: web}
stringData:
  user: a
stringData: # want: error duplicate-key
  password: b
