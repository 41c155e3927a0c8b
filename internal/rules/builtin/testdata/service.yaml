apiVersion: v1
kind: Service
metadata: {name: inside}
spec:
  ports:
  - port: 80
    nodePort: 30080 # want: error conflict
---
apiVersion: v1
kind: Service
metadata: {name: outside}
spec:
  type: NodePort
  externalTrafficPolicy: Local
  trafficDistribution: PreferClose
  ports:
  - {name: http, port: 80, nodePort: 30080}
  - {name: dns, port: 53, protocol: UDP}
---
apiVersion: v1
kind: Service
metadata: {name: faulty}
spec:
  type: loadbalancer # want: error enum
  sessionAffinity: Sticky # want: error enum
  ports:
  - {name: http, port: 80808} # want: error invalid-value
  - {name: http, port: 443} # want: error duplicate-item
  - {port: 8443} # want: error required
---
apiVersion: v1
kind: Service
metadata: {name: headless}
spec:
  type: NodePort
  clusterIP: None # want: error conflict
  ports: [{port: 80}]
