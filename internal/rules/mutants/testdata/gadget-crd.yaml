apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          metadata: {type: object, properties: {name: {type: string, maxLength: 20}}}
          status: {type: object, required: [phase], properties: {phase: {type: string, enum: [Ready]}}}
          spec:
            type: object
            required: [size, color]
            properties:
              size: {type: integer, minimum: 0, exclusiveMinimum: true, maximum: 10, multipleOf: 2}
              ratio: {type: number, minimum: 0, maximum: 1}
              name: {type: string, minLength: 1, maxLength: 8, pattern: "^[a-z]*$"}
              color: {type: string, enum: [red, green], default: red}
              enabled: {type: boolean}
              port: {x-kubernetes-int-or-string: true}
              memory:
                x-kubernetes-int-or-string: true
                anyOf: [{type: integer}, {type: string}]
                pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE])?$'
              since: {type: string, format: date-time}
              key: {type: string, format: byte}
              wait: {type: string, format: duration}
              note: {type: string, nullable: true}
              tags: {type: array, minItems: 1, maxItems: 2, x-kubernetes-list-type: set, items: {type: string}}
              ports:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [port, protocol]
                items: {type: object, required: [port], properties: {port: {type: integer}, protocol: {type: string, default: TCP}}}
              limits: {type: object, minProperties: 1, additionalProperties: {type: integer}}
              source:
                type: object
                oneOf: [{required: [url]}, {required: [path]}]
                properties: {url: {type: string, format: uri}, path: {type: string}}
              address:
                type: object
                properties: {type: {type: string, default: IP}, value: {type: string}}
                anyOf:
                - properties: {type: {enum: [IP]}, value: {format: ipv4}}
                - properties: {type: {not: {enum: [IP]}}}
              range:
                type: object
                properties: {min: {type: integer, default: 0}, max: {type: integer}}
                x-kubernetes-validations: [{rule: "!has(self.max) || self.min <= self.max", message: min is above max}]
              values: {type: object, x-kubernetes-preserve-unknown-fields: true}
              template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
