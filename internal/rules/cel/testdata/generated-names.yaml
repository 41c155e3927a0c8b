# A rule on the name sees the one that the server generates.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.cel-empty-name.example.com
spec:
  group: cel-empty-name.example.com
  names:
    kind: W
    plural: ws
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              a:
                type: string
            type: object
        type: object
        x-kubernetes-validations:
        - rule: self.metadata.name.startsWith('a')
    served: true
    storage: true
---
apiVersion: cel-empty-name.example.com/v1
kind: W
metadata:
  generateName: a-
  name: ''
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.cel-name.example.com
spec:
  group: cel-name.example.com
  names:
    kind: W
    plural: ws
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              a:
                type: string
            type: object
        type: object
        x-kubernetes-validations:
        - rule: self.metadata.name.size() <= 63
    served: true
    storage: true
---
apiVersion: cel-name.example.com/v1
kind: W
metadata:
  generateName: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ws.required-name.example.com
spec:
  group: required-name.example.com
  names:
    kind: W
    plural: ws
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          metadata:
            properties:
              name:
                pattern: ^a
                type: string
            type: object
          spec:
            properties:
              a:
                type: string
            type: object
        type: object
    served: true
    storage: true
---
apiVersion: required-name.example.com/v1
kind: W
metadata:
  generateName: a-
  name: ''
