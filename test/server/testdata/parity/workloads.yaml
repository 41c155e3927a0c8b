# deploy-active-deadline
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1
      activeDeadlineSeconds: 5
  selector:
    matchLabels:
      a: b
---
# deploy-deadline-default
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1
  selector:
    matchLabels:
      a: b
  minReadySeconds: 600
---
# deploy-history-negative
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1
  selector:
    matchLabels:
      a: b
  revisionHistoryLimit: -1
---
# deploy-image-space-ok
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: ' a '
  selector:
    matchLabels:
      a: b
---
# deploy-recreate-rolling
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1
  selector:
    matchLabels:
      a: b
  strategy:
    type: Recreate
    rollingUpdate:
      maxSurge: 1
---
# deploy-selector-empty
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1
  selector: {}
---
# deploy-selector-in-empty
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1
  selector:
    matchLabels:
      a: b
    matchExpressions:
    - key: a
      operator: In
---
# deploy-surge-200-ok
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1
  selector:
    matchLabels:
      a: b
  strategy:
    rollingUpdate:
      maxSurge: 200%
      maxUnavailable: 0
---
# deploy-surge-string
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1
  selector:
    matchLabels:
      a: b
  strategy:
    rollingUpdate:
      maxSurge: "1"
---
# ds-ondelete-rolling-ok
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1
  selector:
    matchLabels:
      a: b
  updateStrategy:
    type: OnDelete
    rollingUpdate:
      maxUnavailable: 0
---
# ds-surge-over
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1
  selector:
    matchLabels:
      a: b
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 101%
---
# rc-mismatch
apiVersion: v1
kind: ReplicationController
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1
  selector:
    a: c
---
# sts-claim-shadows-ok
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1
      volumes:
      - name: d
        persistentVolumeClaim:
          claimName: ''
  selector:
    matchLabels:
      a: b
  volumeClaimTemplates:
  - metadata:
      name: d
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 1Gi
---
# sts-mount-claim-ok
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: a
        volumeDevices:
        - name: d
          devicePath: /dev/d
  selector:
    matchLabels:
      a: b
  volumeClaimTemplates:
  - metadata:
      name: d
    spec:
      accessModes:
      - ReadWriteOnce
      volumeMode: Block
      resources:
        requests:
          storage: 1Gi
---
# sts-name-dot
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: a.b
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1
  selector:
    matchLabels:
      a: b
---
# sts-ordinal-negative
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1
  selector:
    matchLabels:
      a: b
  ordinals:
    start: -1
---
# sts-retention
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1
  selector:
    matchLabels:
      a: b
  persistentVolumeClaimRetentionPolicy:
    whenDeleted: Keep
