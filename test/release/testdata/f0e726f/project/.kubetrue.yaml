kubeVersion: "1.25"
crds: [../definitions]
schemaLocations: [../schemas]
requireSchemas: true
exclude: [vendor]
ignore:
  - rules: [string-wanted]
    paths: ["*.yaml"]
    kinds: [ConfigMap]
    fields: [data.leg*]
