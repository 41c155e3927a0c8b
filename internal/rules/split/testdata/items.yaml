# Each piece needs the others, so there is one reading.
apiVersion: v1
kind: Pod
metadata: {name: safe}
spec:
  containers:
  - name: web
  - image: nginx # want: error required
  # The settings.
  - env: # want: error required
    - name: A
    - value: a # want: error required
    - name: B
    - valueFrom: {fieldRef: {fieldPath: metadata.name}} # want: error required
    - {name: C, value: c}
    volumeMounts: [{name: data}, {mountPath: /data}] # want: error required
  volumes:
  - name: data
  - configMap: {name: data} # want: error required
  - name: cache
    emptyDir: {}
---
apiVersion: v1
kind: Service
metadata: {name: safe}
spec:
  ports:
    - port: 80
    - targetPort: 8080 # want: error required
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: safe}
spec:
  rules:
  - http:
      paths:
      - path: /
        pathType: Prefix
      - backend: {service: {name: web, port: {number: 80}}} # want: error required
---
# A piece may be an unfinished item, or belong to the one below.
apiVersion: v1
kind: Pod
metadata: {name: unsafe}
spec:
  initContainers:
  - image: busybox
  - name: prepare # want: error required
  containers:
  - name: web
    image: nginx
    ports:
    - containerPort: 80
    - name: http # want: error required
    env:
    - name: A
    - value: a # want: error required
    - name: B
  - args: [--verbose] # want: error required
  tolerations:
  - key: dedicated
  - effect: NoSchedule # want: error required
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: unsafe}
rules:
- apiGroups: [""]
- resources: [pods] # want: error required
  verbs: [get]
---
# A key collides or is unknown, or the joined item is no better.
apiVersion: v1
kind: Pod
metadata: {name: apart}
spec:
  containers:
  - name: web
    image: nginx
    env:
    - name: A
      value: a
    - valueFrom: {fieldRef: {fieldPath: metadata.name}} # want: error required
    - value: b # want: error required
  - image: envoy # want: error required
    env:
    - name: A
    - {label: B, value: b} # want: error unknown-field, error required
---
# What is valid apart stays so, whatever else is wrong.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: apart}
spec:
  podSelector: {}
  ingress:
  - from:
    - namespaceSelector: {}
    - podSelector: {matchLabels: {app: "a b"}} # want: error invalid-value
  - ports: [{port: 80}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: fleets.split.example.com}
spec:
  group: split.example.com
  scope: Namespaced
  names: {kind: Fleet, plural: fleets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          ships:
            type: array
            items:
              type: object
              required: [id, size]
              properties: {id: {type: string}, size: {type: integer}, class: {type: string, enum: [Frigate, Tanker]}}
---
apiVersion: split.example.com/v1
kind: Fleet
metadata: {name: safe}
ships:
- size: 1
- id: a # want: error required
- {id: b, size: 2, class: Frigat} # want: error enum
