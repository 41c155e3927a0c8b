apiVersion: extensions/v1beta1 # want: error api-version
kind: Deployment
metadata:
  name: old-deployment
spec:
  template:
    metadata:
      labels: {app: web, version: "1.10"}
    spec:
      containers:
      - {name: web, image: nginx} # the only one
---
apiVersion: extensions/v1beta1 # want: error api-version
kind: Deployment
metadata: {name: own-strategy, labels: {team: shop}}
spec:
  revisionHistoryLimit: 3
  strategy:
    rollingUpdate: {maxSurge: 2}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: nginx}]}
---
apiVersion: apps/v1beta1 # want: error api-version
kind: Deployment
metadata: {name: beta1}
spec:
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: nginx}]}
---
apiVersion: apps/v1beta2 # want: error api-version
kind: Deployment
metadata: {name: beta2}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: nginx}]}
---
apiVersion: extensions/v1beta1 # want: error api-version
kind: DaemonSet
metadata: {name: agent}
spec:
  templateGeneration: 1
  template:
    metadata: {labels: {app: agent}}
    spec: {containers: [{name: agent, image: nginx}]}
---
apiVersion: apps/v1beta1 # want: error api-version
kind: StatefulSet
metadata: {name: store}
spec:
  serviceName: store
  template:
    metadata: {labels: {app: store}}
    spec: {containers: [{name: store, image: nginx}]}
---
apiVersion: extensions/v1beta1 # want: error api-version
kind: ReplicaSet
metadata: {name: set}
spec:
  template:
    metadata: {labels: {app: set}}
    spec: {containers: [{name: web, image: nginx}]}
---
apiVersion: extensions/v1beta1 # want: error api-version
kind: NetworkPolicy
metadata: {name: closed}
spec: {podSelector: {}}
