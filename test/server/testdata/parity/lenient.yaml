# crd-anyof-without-flag
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g129.example.com
spec:
  group: g129.example.com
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
            x-kubernetes-preserve-unknown-fields: true
            anyOf:
            - type: integer
            - type: string
---
# limit-ratio-round
apiVersion: v1
kind: LimitRange
metadata:
  name: x
spec:
  limits:
  - type: Container
    maxLimitRequestRatio:
      cpu: 0.9999
---
# meta-event-finalizer
metadata:
  name: x
  finalizers:
  - mine
apiVersion: v1
kind: Event
involvedObject:
  namespace: default
---
# meta-ns-label
metadata:
  name: x
  labels:
    kubernetes.io/metadata.name: not valid
apiVersion: v1
kind: Namespace
---
# np-mapped-except
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: x
spec:
  podSelector: {}
  egress:
  - to:
    - ipBlock:
        cidr: 10.0.0.0/8
        except:
        - ::ffff:10.1.0.0/112
---
# pvc-ref-namespace
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: x
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  dataSourceRef:
    kind: Foo
    name: a
    namespace: b
