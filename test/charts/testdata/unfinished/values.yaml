token: ""
commonLabels: {}
podAnnotations: {}
database:
  enabled: false
  password: ""
hosts: []
nodeSelector: {}
cache:
  enabled: false
  dirs: [/cache]
resources: {}
budget:
  enabled: false
service:
  type: ClusterIP
  ranges: []
  externalIPs: []
# These look like faults, and are none.
storageClass: {}
extraEnv: {}
sidecars: ""
tls:
  enabled: false
  secretName: ""
