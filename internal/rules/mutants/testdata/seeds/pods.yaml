apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: default
  labels: {app: web, example.com/tier: front}
  annotations: {example.com/note: hello}
  finalizers: [example.com/cleanup]
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: "1", controller: true}]
spec:
  restartPolicy: OnFailure
  activeDeadlineSeconds: 600
  serviceAccountName: web
  hostname: web
  subdomain: shop
  nodeSelector: {disk: ssd}
  dnsPolicy: None
  dnsConfig: {nameservers: [192.0.2.1], searches: [example.com], options: [{name: ndots, value: "2"}]}
  hostAliases: [{ip: 192.0.2.2, hostnames: [db.example.com]}]
  imagePullSecrets: [{name: pull}]
  readinessGates: [{conditionType: example.com/ready}]
  securityContext:
    runAsUser: 1000
    fsGroup: 2000
    fsGroupChangePolicy: Always
    supplementalGroups: [3000]
    seccompProfile: {type: Localhost, localhostProfile: web.json}
    sysctls: [{name: net.core.somaxconn, value: "1024"}]
  initContainers: [{name: setup, image: busybox, command: [sh], args: [-c, "true"]}]
  containers:
  - name: web
    image: nginx
    imagePullPolicy: Always
    terminationMessagePolicy: File
    ports: [{name: http, containerPort: 80, hostPort: 8080, protocol: TCP}]
    env:
    - {name: MODE, value: fast}
    - {name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
    - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
    - {name: KEY, valueFrom: {secretKeyRef: {name: web, key: key}}}
    - {name: URL, valueFrom: {configMapKeyRef: {name: web, key: url}}}
    envFrom: [{prefix: WEB_, configMapRef: {name: web}}, {secretRef: {name: web}}]
    resources:
      requests: {cpu: 100m, memory: 64Mi, example.com/gpu: 1}
      limits: {cpu: 500m, memory: 128Mi, example.com/gpu: 1}
    livenessProbe:
      httpGet: {path: /, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: live}]}
      periodSeconds: 5
      successThreshold: 1
    readinessProbe: {tcpSocket: {port: 80}, timeoutSeconds: 2}
    startupProbe: {exec: {command: ["true"]}, failureThreshold: 30}
    lifecycle: {preStop: {exec: {command: [sleep, "5"]}}}
    securityContext: {allowPrivilegeEscalation: false, runAsGroup: 1000, capabilities: {drop: [ALL]}}
    volumeMounts: [{name: scratch, mountPath: /scratch, subPath: web, mountPropagation: None}]
  volumes: [{name: scratch, emptyDir: {medium: Memory, sizeLimit: 1Gi}}]
---
apiVersion: v1
kind: Pod
metadata: {generateName: volumes-}
spec:
  serviceAccountName: web
  containers: [{name: web, image: nginx, volumeDevices: [{name: claim, devicePath: /dev/xvda}]}]
  volumes:
  - {name: config, configMap: {name: web, defaultMode: 420, items: [{key: a, path: a, mode: 256}]}}
  - {name: secret, secret: {secretName: web}}
  - {name: host, hostPath: {path: /var/log, type: Directory}}
  - {name: claim, persistentVolumeClaim: {claimName: data}}
  - {name: nfs, nfs: {server: nfs.example.com, path: /export}}
  - {name: csi, csi: {driver: csi.example.com, nodePublishSecretRef: {name: web}}}
  - name: downward
    downwardAPI:
      items:
      - {path: labels, fieldRef: {fieldPath: metadata.labels}}
      - {path: memory, resourceFieldRef: {containerName: web, resource: limits.memory}}
  - name: projected
    projected:
      sources:
      - serviceAccountToken: {path: token, expirationSeconds: 3600}
      - configMap: {name: web, items: [{key: a, path: a}]}
  - name: ephemeral
    ephemeral:
      volumeClaimTemplate:
        metadata: {labels: {app: web}}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: placed}
spec:
  hostNetwork: true
  os: {name: linux}
  containers: [{name: web, image: nginx, ports: [{containerPort: 80, hostPort: 80}]}]
  tolerations:
  - {key: dedicated, operator: Equal, value: web, effect: NoSchedule}
  - {operator: Exists, effect: NoExecute, tolerationSeconds: 60}
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions: [{key: disk, operator: In, values: [ssd]}, {key: cores, operator: Gt, values: ["4"]}]
          matchFields: [{key: metadata.name, operator: NotIn, values: [small]}]
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: 10, preference: {matchExpressions: [{key: fast, operator: Exists}]}}]
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: zone, namespaces: [default], labelSelector: {matchExpressions: [{key: app, operator: In, values: [web]}]}}
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: 5, podAffinityTerm: {topologyKey: rack}}]
