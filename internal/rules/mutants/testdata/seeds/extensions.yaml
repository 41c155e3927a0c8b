apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: web}
webhooks:
- name: web.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  matchPolicy: Exact
  reinvocationPolicy: Never
  timeoutSeconds: 5
  namespaceSelector: {matchLabels: {team: shop}}
  clientConfig: {service: {name: web, namespace: default, path: /mutate, port: 443}}
  rules: [{operations: [CREATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments], scope: Namespaced}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: web}
webhooks:
- name: web.example.com
  admissionReviewVersions: [v1beta1]
  sideEffects: NoneOnDryRun
  clientConfig: {url: "https://hooks.example.com/validate"}
  rules: [{operations: ["*"], apiGroups: ["*"], apiVersions: ["*"], resources: ["*"]}]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.metrics.example.com}
spec: {group: metrics.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 10, service: {name: metrics, namespace: default}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: lamps.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Lamp, plural: lamps, singular: lamp, shortNames: [lp], categories: [all]}
  conversion: {strategy: None}
  versions:
  - name: v1
    served: true
    storage: true
    additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size}]
    subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [size]
            properties:
              size: {type: integer, minimum: 1, default: 1}
              name: {type: string, pattern: "^[a-z]+$"}
              bulbs:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [id]
                items: {type: object, required: [id], properties: {id: {type: string}}}
---
apiVersion: example.com/v1
kind: Gadget
metadata: {name: web}
spec:
  size: 4
  ratio: 0.5
  name: web
  color: red
  enabled: true
  port: http
  memory: 1Gi
  since: "2024-03-05T10:00:00Z"
  key: aGk=
  wait: 5m
  note: hello
  tags: [a, b]
  ports: [{port: 80}, {port: 80, protocol: UDP}]
  limits: {a: 1}
  source: {url: "https://example.com"}
  address: {value: 192.0.2.1}
  range: {min: 1, max: 2}
  values: {any: [thing]}
  template: {apiVersion: v1, kind: ConfigMap, metadata: {name: web, labels: {app: web}}, data: {a: b}}
status: {phase: Ready}
