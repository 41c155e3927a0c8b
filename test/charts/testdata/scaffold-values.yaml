# These take the branches of the chart that `helm create` writes.
imagePullSecrets: [{name: mirror}, {name: hub}]
serviceAccount:
  annotations: {role: reader, audited: "true"}
podAnnotations: {scrape: "true", port: "9090"}
podLabels: {team: shop, tier: "1"}
podSecurityContext: {fsGroup: 2000, runAsUser: 1000}
securityContext: {readOnlyRootFilesystem: true, runAsNonRoot: true}
ingress:
  enabled: true
  className: nginx
  annotations: {tls-acme: "true", size: 1m}
  tls: [{secretName: web-tls, hosts: [web.example.com, www.example.com]}]
resources:
  limits: {memory: 128Mi}
  requests: {cpu: 100m}
autoscaling: {enabled: true, targetMemoryUtilizationPercentage: 80}
volumes: [{name: data, emptyDir: {}}, {name: cache, emptyDir: {}}]
volumeMounts: [{name: data, mountPath: /data}, {name: cache, mountPath: /cache}]
nodeSelector: {disk: ssd, zone: north}
tolerations: [{key: spot, operator: Exists}, {key: gpu, operator: Exists}]
affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]
