# crd-format
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g32.example.com
spec:
  group: g32.example.com
  scope: Namespaced
  names:
    plural: ws
    kind: W
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: string
            format: colour
---
# ep-deprecated
apiVersion: v1
kind: Endpoints
metadata:
  name: x
subsets: []
---
# np-host-bits
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: x
spec:
  podSelector: {}
  egress:
  - to:
    - ipBlock:
        cidr: 10.1.2.3/8
---
# pod-apparmor-annotation
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
      annotations:
        container.apparmor.security.beta.kubernetes.io/c: runtime/default
    spec:
      containers:
      - name: c
        image: nginx:1.27
---
# pod-beta-zone-spread
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: failure-domain.beta.kubernetes.io/zone
        whenUnsatisfiable: DoNotSchedule
        labelSelector: {}
---
# pod-env-twice
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        env:
        - name: A
          value: a
        - name: A
          value: b
---
# pod-grace-negative
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      terminationGracePeriodSeconds: -1
---
# pod-master-label
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: node-role.kubernetes.io/master
                operator: Exists
---
# pod-memory-milli
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        resources:
          limits:
            memory: 512m
---
# pod-null-spread-selector
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: a
        whenUnsatisfiable: DoNotSchedule
---
# pod-port-name-two-containers
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: a
        image: a
        ports:
        - name: web
          containerPort: 80
      - name: b
        image: b
        ports:
        - name: web
          containerPort: 81
---
# pod-pullsecret-empty
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      imagePullSecrets:
      - name: ''
---
# pod-rbd
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      volumes:
      - name: v
        rbd:
          monitors:
          - a
          image: a
---
# pv-recycle
apiVersion: v1
kind: PersistentVolume
metadata:
  name: x
spec:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  hostPath:
    path: /a
  persistentVolumeReclaimPolicy: Recycle
---
# pvc-milli
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: x
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 500m
---
# svc-externalname-ignored
apiVersion: v1
kind: Service
metadata:
  name: x
spec:
  ports:
  - port: 80
  externalName: a.b
---
# svc-topology-hints
apiVersion: v1
kind: Service
metadata:
  name: x
  annotations:
    service.kubernetes.io/topology-aware-hints: auto
spec:
  ports:
  - port: 80
