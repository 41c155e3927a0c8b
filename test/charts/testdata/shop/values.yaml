global:
  tier: gold
replicas: 2
build: 2041
debug: false
image:
  repository: example.com/shop
  pullPolicy: IfNotPresent
service:
  type: ClusterIP
  port: 80
  targetPort: 8080
podAnnotations:
  example.com/scrape: "true"
  example.com/port: "9090"
strategy:
  type: RollingUpdate
  rollingUpdate:
    maxSurge: 1
    maxUnavailable: 0
resources:
  requests:
    memory: 128Mi
  limits:
    memory: 1Gi # the catalog is held in memory
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  readOnlyRootFilesystem: true
probe:
  initialDelaySeconds: 5
  periodSeconds: 10
extraEnv:
  - name: POOL_SIZE
    value: "25"
  - name: TRACE
    value: "false"
settings:
  retries: 3
  verbose: true
extraPorts:
  - name: metrics
    port: 9090
    protocol: TCP
tolerations:
  - key: spot
    operator: Equal
    value: "true"
    effect: NoExecute
    tolerationSeconds: 30
extraVolumes: |
  - name: scratch
    emptyDir:
      sizeLimit: 64Mi
migration:
  backoffLimit: 2
  batch: 500
password: ""
sessions:
  enabled: true
  resources:
    limits:
      memory: 256Mi
pages:
  enabled: false
