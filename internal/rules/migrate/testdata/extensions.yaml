apiVersion: networking.k8s.io/v1beta1 # want: error api-version
kind: Ingress
metadata: {name: web}
spec:
  backend:
    # For all other hosts.
    serviceName: fallback
    servicePort: 80 # not the container's
  rules:
  - host: web.example.com
    http:
      paths:
      - path: /
        backend: {serviceName: web, servicePort: http}
      - backend:
          serviceName: api
          servicePort: 8080
---
apiVersion: batch/v1beta1 # want: error api-version
kind: CronJob
metadata: {name: web}
spec:
  schedule: "0 * * * *"
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: web, image: nginx}]}}}}
---
apiVersion: policy/v1beta1 # want: error api-version
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
---
apiVersion: rbac.authorization.k8s.io/v1beta1 # want: error api-version
kind: RoleBinding
metadata: {name: web}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: Group, name: shop}]
---
apiVersion: admissionregistration.k8s.io/v1beta1 # want: error api-version
kind: MutatingWebhookConfiguration
metadata: {name: web}
webhooks:
- name: web.example.com
  sideEffects: None
  clientConfig: {service: {namespace: default, name: web}}
---
apiVersion: discovery.k8s.io/v1beta1 # want: error api-version
kind: EndpointSlice
metadata: {name: web}
addressType: IPv4
endpoints:
- addresses: [10.1.0.1]
  topology: {topology.kubernetes.io/zone: north}
---
apiVersion: apiextensions.k8s.io/v1beta1 # want: error api-version
kind: CustomResourceDefinition
metadata: {name: plains.example.com}
spec:
  group: example.com
  version: v1
  names: {kind: Plain, plural: plains}
---
apiVersion: apiextensions.k8s.io/v1beta1 # want: error api-version
kind: CustomResourceDefinition
metadata: {name: disks.example.com}
spec:
  group: example.com
  version: v1
  versions:
  - name: v1
    served: true
    storage: true
  - name: v2
    served: true
    storage: false
  names: {kind: Disk, plural: disks}
  subresources:
    status: {}
  additionalPrinterColumns:
  - {name: Size, type: integer, JSONPath: .spec.size}
  validation:
    openAPIV3Schema:
      properties:
        spec:
          properties:
            size: {type: integer} # in GiB
            extra: {}
