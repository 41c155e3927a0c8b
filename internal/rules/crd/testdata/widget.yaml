apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [size, mode]
            properties:
              size: {type: integer, minimum: 1, maximum: 9}
              step: {type: integer, multipleOf: 5}
              mode: {type: string, enum: [Fast, Safe], default: Safe}
              host: {type: string, pattern: '^[a-z]+$', maxLength: 8}
              address: {type: string, format: ipv4}
              tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
              source:
                type: object
                properties: {url: {type: string}, path: {type: string}}
                oneOf: [{required: [url]}, {required: [path]}]
              values: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: right}
spec: {size: 9, step: 10, host: abcdefgh, address: 10.0.0.1, tags: [a, b], source: {url: a}}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: wrong}
spec: # want: error required
  step: 7 # want: error invalid-value
  mode: fast # want: error enum
  host: abcdefghi # want: error invalid-value
  address: 10.0.0 # want: error invalid-value
  tags: [a, a] # want: error duplicate-item
  source: {url: a, path: b} # want: error invalid-value
  values:
    version: 1.10 # want: warning yaml-spelling
---
apiVersion: example.com/v2 # want: error api-version
kind: Widget
metadata: {name: unserved}
