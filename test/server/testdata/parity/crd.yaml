# def-array-no-items
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g433.example.com
spec:
  group: g433.example.com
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
            type: array
---
# def-cel-field
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g444.example.com
spec:
  group: g444.example.com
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
            type: object
            properties:
              a:
                type: string
            x-kubernetes-validations:
            - rule: self.b == 'a'
---
# def-cel-oldself-list
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g446.example.com
spec:
  group: g446.example.com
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
            type: array
            maxItems: 5
            items:
              type: integer
              x-kubernetes-validations:
              - rule: self == oldSelf
---
# def-default-type
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g441.example.com
spec:
  group: g441.example.com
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
            type: integer
            default: a
---
# def-default-unknown-field
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g442.example.com
spec:
  group: g442.example.com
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
            type: object
            properties:
              a:
                type: string
            default:
              b: c
---
# def-int-or-string-ok
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g448.example.com
spec:
  group: g448.example.com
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
            x-kubernetes-int-or-string: true
            anyOf:
            - type: integer
            - type: string
            default: 5%
---
# def-lookahead
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g439.example.com
spec:
  group: g439.example.com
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
            type: string
            pattern: ^(?!a).*$
---
# def-metadata-labels
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g438.example.com
spec:
  group: g438.example.com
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
            type: object
            properties:
              a:
                type: string
          metadata:
            type: object
            properties:
              labels:
                type: object
---
# def-no-schema
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g426.example.com
spec:
  group: g426.example.com
  scope: Namespaced
  names:
    plural: ws
    kind: W
  versions:
  - name: v1
    served: true
    storage: true
---
# def-optional-old-ok
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g450.example.com
spec:
  group: g450.example.com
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
            type: integer
            x-kubernetes-validations:
            - rule: '!oldSelf.hasValue() || self >= oldSelf.value()'
              optionalOldSelf: true
---
# def-props-and-additional
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g434.example.com
spec:
  group: g434.example.com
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
            type: object
            properties:
              a:
                type: string
            additionalProperties:
              type: string
---
# def-ref
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g436.example.com
spec:
  group: g436.example.com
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
            type: object
            $ref: '#/a'
---
# def-short-upper
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g427.example.com
spec:
  group: g427.example.com
  scope: Namespaced
  names:
    plural: ws
    kind: W
    shortNames:
    - W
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
            properties:
              a:
                type: string
---
# def-unique-items
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g435.example.com
spec:
  group: g435.example.com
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
            type: array
            items:
              type: string
            uniqueItems: true
---
# def-unknown-format-ok
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g451.example.com
spec:
  group: g451.example.com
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
            type: string
            format: colour
            nullable: true
---
# def-webhook-no-config
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.g431.example.com
spec:
  group: g431.example.com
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
            type: object
            properties:
              a:
                type: string
  conversion:
    strategy: Webhook
