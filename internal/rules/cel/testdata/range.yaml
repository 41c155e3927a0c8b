apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ranges.example.com}
spec:
  group: example.com
  names: {kind: Range, plural: ranges}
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
            x-kubernetes-validations: [{rule: self.min <= self.max}]
            properties:
              min: {type: integer}
              max: {type: integer, default: 10}
              limits:
                type: object
                maxProperties: 8
                additionalProperties: {type: integer, x-kubernetes-validations: [{rule: self > 0}]}
---
apiVersion: example.com/v1
kind: Range
metadata: {name: defaulted}
spec: {min: 10}
---
apiVersion: example.com/v1
kind: Range
metadata: {name: wrong}
spec: # want: error cel
  min: 11
  limits:
    example.com/a: 1
    example.com/b: 0 # want: error cel
---
# The rules wait until the types are right.
apiVersion: example.com/v1
kind: Range
metadata: {name: mistyped}
spec:
  min: "11" # want: error number-wanted
