apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: default
  creationTimestamp: null # want: warning terraform-unmanaged
  labels:
    since: 2024-01-02 # want: warning terraform-retyped
    ticket: # want: warning terraform-unmanaged
spec:
  hostNetwork: false # want: error terraform-rewritten
  containers:
  - name: web
    image: nginx
    resources:
      limits:
        cpu: 0.5 # want: error terraform-rewritten
        memory: 1GiB # want: error quantity
  volumes:
  - name: keys
    secret:
      secretName: keys
      defaultMode: 0400 # want: warning terraform-retyped
status: {} # want: error terraform-unmanaged
---
apiVersion: v1
kind: Secret
metadata: {name: login} # want: warning terraform-layout
stringData: # want: error terraform-rewritten
  user: admin
---
apiVersion: v1
kind: Service
metadata: {name: dns, namespace: default}
spec:
  selector: {app: dns}
  ports: # want: error terraform-mixed-list
  - {name: http, port: 80, targetPort: 8080}
  - {name: dns, port: 53, targetPort: dns}
