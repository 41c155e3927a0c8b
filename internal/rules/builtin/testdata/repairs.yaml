apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: coupons.repairs.example.com}
spec:
  group: repairs.example.com
  scope: Namespaced
  names: {kind: Coupon, plural: coupons}
  versions: # want: error invalid-value
  - name: v1
    served: true
    schema:
      openAPIV3Schema: # want: error required
        description: Each type here has one reading.
        properties:
          metadata: {} # want: error required
          spec: # want: error required
            properties:
              codes: # want: error required
                items: # want: error required
                  enum: [a, b]
              limits: # want: error required
                additionalProperties: {format: int64} # want: error required
              port: # want: error required
                anyOf: [{type: integer}, {type: string}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: guess.repairs.example.com} # want: error conflict
spec: # want: error required
  group: repairs.example.com
  names: {kind: Guess, plural: guesses}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          size: {default: 1} # want: error required
          code: {pattern: "^[0-9]+$"} # want: error required
          isOn: {type: bool} # want: error enum
          closed:
            type: object
            properties: {a: {type: string}}
            additionalProperties: false # want: error conflict
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: riddles.repairs.example.com}
spec:
  group: repairs.example.com
  scope: Cluster
  names: {kind: Riddle, plural: riddles}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          untold: {description: Anything.} # want: error required
          mixed: {enum: [1, a]} # want: error required
          both: {items: {type: string}, properties: {a: {type: string}}} # want: error required
---
apiVersion: batch/v1
kind: Job
metadata: {name: Nightly_Report} # want: error invalid-value
spec:
  template:
    spec: # want: error required
      containers:
      - name: report
        image: busybox
        imagePullPolicy: IfNotPresnt # want: error enum
        env:
        - {name: A, value: a}
        - {name: A, value: a} # want: warning duplicate-item
        volumeMounts:
        - {name: reprots, mountPath: /reports} # want: error reference
        - {name: reports, mountPath: /old, subPath: /old} # want: error invalid-value
      volumes:
      - {name: reports, emptyDir: {}}
      - {name: reports, emptyDir: {}} # want: error duplicate-item
---
apiVersion: batch/v1
kind: Job
metadata: {name: restarts}
spec:
  template:
    spec:
      restartPolicy: Always # want: error enum
      containers: [{name: a, image: busybox}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: guesses}
spec:
  selector:
    matchLabels:
      app: web
      tier: front # want: error reference
  strategy:
    type: Recreate
    rollingUpdate: {maxSurge: 1} # want: error conflict
  template:
    metadata:
      labels:
        app: web
    spec:
      restartPolicy: Never # want: error enum
      nodeSelector:
        beta.kubernetes.io/os: linux # want: warning deprecated
      topologySpreadConstraints:
      - maxSkew: 1 # want: error required
        topologyKey: kubernetes.io/hostname
        labelSelector:
          matchExpressions:
          - {key: app, values: [web]} # want: error required
      containers:
      - name: web
        image: nginx
        ports: [{name: web, containerPort: 80}]
        livenessProbe:
          tcpSocket: {port: http} # want: warning dead-name
          successThreshold: 2 # want: error invalid-value
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: unlabelled}
spec:
  selector:
    matchLabels:
      app: agent # want: error reference
  template:
    spec:
      containers: [{name: a, image: busybox}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: on-delete}
spec:
  selector: {matchLabels: {app: db}}
  updateStrategy:
    type: OnDelete
    rollingUpdate: {partition: 1} # want: error conflict
  template:
    metadata: {labels: {app: db}}
    spec:
      containers: [{name: a, image: busybox}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {kind: Deployment, name: web} # want: error required
  maxReplicas: 2
---
apiVersion: v1
kind: Service
metadata: {name: guesses}
spec:
  externalTrafficPolicy: Local # want: error conflict
  allocateLoadBalancerNodePorts: true # want: error conflict
  ports:
  - port: 53 # want: error required
    nodePort: 30053 # want: error conflict
  - port: 53 # want: error required
    protocol: UDP
  - name: web
    port: 80
    protocol: HTTP # want: error enum
---
apiVersion: v1
kind: Service
metadata: {name: headless}
spec:
  clusterIP: none # want: error invalid-value
  ports: [{port: 80}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: guesses}
spec:
  tls:
  - hosts: [Shop.example.com] # want: error invalid-value
  rules:
  - host: https://shop.example.com/ # want: error invalid-value
    http:
      paths:
      - path: api # want: error invalid-value
        pathType: Prefix
        backend: {service: {name: api, port: {number: 80}}}
      - pathType: Prefix # want: error required
        backend: {service: {name: web, port: {number: 80}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: one-address}
spec:
  podSelector: {}
  ingress:
  - from:
    - ipBlock: {cidr: 10.0.0.1} # want: error invalid-value
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: modeless}
spec: # want: error required
  resources: {requests: {storage: 1Gi}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: safe}
roleRef:
  apiGroup: rbac.authorization.k8s.io/v1 # want: error enum
  kind: Role
  name: reader
subjects:
- kind: ServiceAccount
  apiGroup: rbac.authorization.k8s.io # want: error conflict
  name: web
  namespace: shop
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: guesses, namespace: shop}
roleRef: # want: error required
  name: reader
subjects:
- {name: web, namespace: shop} # want: error required
- {kind: ServiceAccount, name: api} # want: error required
- {kind: User, name: ann, apiGroup: v1} # want: error enum
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: old}
webhooks:
- name: check.example.com # want: error required, error required
  clientConfig: {url: "https://check.example.com"}
---
# None of these has an obvious repair.
apiVersion: v1
kind: Pod
metadata: {name: YOUR_NAME} # want: error invalid-value
spec:
  containers:
  - name: web
    image: nginx
    imagePullPolicy: Sometimes # want: error enum
    env:
    - {name: A, value: a}
    - {name: A, value: b} # want: warning duplicate-item
    - {name: A, value: a} # want: warning duplicate-item
