# The meaning would change.
apiVersion: policy/v1beta1 # want: error api-version
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 1, selector: {}}
---
# Only its author knows its side effects.
apiVersion: admissionregistration.k8s.io/v1beta1 # want: error api-version
kind: ValidatingWebhookConfiguration
metadata: {name: web}
webhooks:
- name: web.example.com
  clientConfig: {service: {namespace: default, name: web}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1beta2 # want: error api-version
kind: PriorityLevelConfiguration
metadata: {name: web}
spec:
  type: Limited
  limited:
    assuredConcurrencyShares: 0
    limitResponse: {type: Reject}
---
# Old fields and old defaults under a new version.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  rules:
  - http:
      paths:
      - path: / # want: error required
        backend:
          serviceName: web # want: error unknown-field
          servicePort: 80 # want: error unknown-field
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: web}
spec: # want: error required
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: nginx}]}
