apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: disks.example.com
spec:
  group: example.com
  names: {kind: Disk, plural: disks}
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
            x-kubernetes-validations:
            - {rule: "!has(oldSelf.zone) || has(self.zone)", message: zone cannot be removed}
            properties:
              zone:
                type: string
                maxLength: 300
                x-kubernetes-validations: [{rule: self == oldSelf, message: zone is immutable}]
              tier:
                type: string
                default: slow
                maxLength: 300
                x-kubernetes-validations: [{rule: self == oldSelf, message: tier is immutable}]
              size:
                type: integer
                x-kubernetes-validations: [{rule: self >= oldSelf, message: size cannot shrink}]
              note: {type: string}
