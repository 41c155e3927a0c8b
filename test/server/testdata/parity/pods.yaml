# c-apparmor-stray
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        securityContext:
          appArmorProfile:
            type: RuntimeDefault
            localhostProfile: p
---
# c-device-not-pvc
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        volumeDevices:
        - name: v
          devicePath: /dev/a
      volumes:
      - name: v
        emptyDir: {}
---
# c-empty-enums-ok
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
    image: nginx:1.27
    imagePullPolicy: ''
    terminationMessagePolicy: ''
    ports:
    - containerPort: 1
      protocol: ''
      hostPort: 0
      name: ''
  dnsPolicy: ''
---
# c-env-divisor-cpu
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        env:
        - name: A
          valueFrom:
            resourceFieldRef:
              resource: limits.cpu
              divisor: 1Mi
      restartPolicy: Never
---
# c-env-empty-value-and-from-ok
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
    image: nginx:1.27
    env:
    - name: A
      value: ''
      valueFrom:
        fieldRef:
          fieldPath: status.hostIPs
---
# c-env-fieldpath-bad-key
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        env:
        - name: A
          valueFrom:
            fieldRef:
              fieldPath: metadata.labels['a b']
---
# c-env-fieldref-version
apiVersion: batch/v1
kind: CronJob
metadata:
  name: x
spec:
  schedule: 0 * * * *
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            a: b
        spec:
          containers:
          - name: c
            image: nginx:1.27
            env:
            - name: A
              valueFrom:
                fieldRef:
                  apiVersion: apps/v1
                  fieldPath: metadata.name
          restartPolicy: Never
---
# c-env-from-two
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        env:
        - name: A
          valueFrom:
            secretKeyRef:
              name: s
              key: k
            configMapKeyRef:
              name: s
              key: k
---
# c-env-odd-name-ok
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        env:
        - name: 1 my.var:x
          value: x
---
# c-env-secret-key
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        env:
        - name: A
          valueFrom:
            secretKeyRef:
              name: s
              key: a/b
---
# c-envfrom-both
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        envFrom:
        - configMapRef:
            name: a
          secretRef:
            name: b
---
# c-envfrom-dash-name-ok
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        envFrom:
        - configMapRef:
            name: conf-
---
# c-gpu-fraction
apiVersion: batch/v1
kind: CronJob
metadata:
  name: x
spec:
  schedule: 0 * * * *
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            a: b
        spec:
          containers:
          - name: c
            image: nginx:1.27
            resources:
              limits:
                nvidia.com/gpu: 500m
          restartPolicy: Never
---
# c-gpu-unequal
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        resources:
          requests:
            nvidia.com/gpu: 1
          limits:
            nvidia.com/gpu: 2
---
# c-hook-sleep-over-grace
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        lifecycle:
          preStop:
            sleep:
              seconds: 45
---
# c-hostport-range
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        ports:
        - containerPort: 80
          hostPort: 70000
---
# c-hostport-tcp-udp-ok
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        ports:
        - containerPort: 53
          hostPort: 53
        - containerPort: 53
          hostPort: 53
          protocol: UDP
---
# c-hugepages-multiple
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        resources:
          limits:
            hugepages-2Mi: 3Mi
            memory: 1Gi
---
# c-init-lifecycle
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      initContainers:
      - name: i
        image: busybox:1
        lifecycle:
          preStop:
            exec:
              command:
              - a
---
# c-init-same-name
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      initContainers:
      - name: c
        image: busybox:1
---
# c-mount-bidirectional
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
    image: nginx:1.27
    volumeMounts:
    - name: v
      mountPath: /a
      mountPropagation: Bidirectional
  volumes:
  - name: v
    emptyDir: {}
---
# c-mount-relative-dots-ok
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        volumeMounts:
        - name: v
          mountPath: a:b
          subPath: a..b/..c
      volumes:
      - name: v
        emptyDir: {}
---
# c-mount-rro-writable
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        volumeMounts:
        - name: v
          mountPath: /a
          recursiveReadOnly: Enabled
      volumes:
      - name: v
        emptyDir: {}
---
# c-mount-subpath-and-expr
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        volumeMounts:
        - name: v
          mountPath: /a
          subPath: b
          subPathExpr: c
      volumes:
      - name: v
        emptyDir: {}
---
# c-name-upper
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: myApp
        image: nginx:1.27
---
# c-port-name-twice
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
    image: nginx:1.27
    ports:
    - name: web
      containerPort: 80
    - name: web
      containerPort: 81
---
# c-priv-no-escalation
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        securityContext:
          privileged: true
          allowPrivilegeEscalation: false
---
# c-probe-header
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        readinessProbe:
          httpGet:
            port: 80
            httpHeaders:
            - name: X Y
              value: a
---
# c-probe-none
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
    image: nginx:1.27
    readinessProbe:
      periodSeconds: 5
---
# c-probe-two
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        startupProbe:
          tcpSocket:
            port: 80
          exec:
            command:
            - a
---
# c-probe-zeros-ok
apiVersion: batch/v1
kind: CronJob
metadata:
  name: x
spec:
  schedule: 0 * * * *
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            a: b
        spec:
          containers:
          - name: c
            image: nginx:1.27
            livenessProbe:
              httpGet:
                port: http
                path: ''
                scheme: ''
              successThreshold: 0
              periodSeconds: 0
          restartPolicy: Never
---
# c-request-over-limit
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
    image: nginx:1.27
    resources:
      requests:
        memory: 1Gi
      limits:
        memory: 1G
---
# c-resource-bare
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        resources:
          limits:
            storage: 1Gi
---
# c-seccomp-abs
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
    image: nginx:1.27
    securityContext:
      seccompProfile:
        type: Localhost
        localhostProfile: /var/p.json
---
# c-sidecar-probes-ok
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      initContainers:
      - name: i
        image: busybox:1
        restartPolicy: Always
        livenessProbe:
          grpc:
            port: 9
        lifecycle:
          preStop:
            sleep:
              seconds: 0
---
# c-sysadmin-no-escalation
apiVersion: batch/v1
kind: CronJob
metadata:
  name: x
spec:
  schedule: 0 * * * *
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            a: b
        spec:
          containers:
          - name: c
            image: nginx:1.27
            securityContext:
              capabilities:
                add:
                - CAP_SYS_ADMIN
              allowPrivilegeEscalation: false
          restartPolicy: Never
---
# c-uid-big
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        securityContext:
          runAsUser: 4294967294
---
# c-win-hostprocess-net
apiVersion: batch/v1
kind: CronJob
metadata:
  name: x
spec:
  schedule: 0 * * * *
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            a: b
        spec:
          containers:
          - name: c
            image: nginx:1.27
          securityContext:
            windowsOptions:
              hostProcess: true
          restartPolicy: Never
---
# p-apparmor-mismatch
apiVersion: v1
kind: Pod
metadata:
  name: x
  annotations:
    container.apparmor.security.beta.kubernetes.io/c: unconfined
spec:
  containers:
  - name: c
    image: nginx:1.27
    securityContext:
      appArmorProfile:
        type: RuntimeDefault
---
# p-ephemeral-create
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
    image: nginx:1.27
  ephemeralContainers:
  - name: e
    image: a
---
# p-generate-name-ok
apiVersion: v1
kind: Pod
metadata:
  generateName: a-
spec:
  containers:
  - name: c
    image: nginx:1.27
---
# p-image-missing
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
---
# p-resize-never
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
    image: nginx:1.27
    resizePolicy:
    - resourceName: memory
      restartPolicy: RestartContainer
  restartPolicy: Never
---
# s-alias-host
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      hostAliases:
      - ip: "127.0.0.1"
        hostnames:
        - My_Host
---
# s-claim-both
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
    image: nginx:1.27
  resourceClaims:
  - name: a
    resourceClaimName: a
    resourceClaimTemplateName: b
---
# s-deletion-cost
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
      annotations:
        controller.kubernetes.io/pod-deletion-cost: high
    spec:
      containers:
      - name: c
        image: nginx:1.27
      restartPolicy: Never
---
# s-dns-leading-zero-ok
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      dnsConfig:
        nameservers:
        - "010.001.001.001"
---
# s-dns-name-server
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      dnsConfig:
        nameservers:
        - dns.example.com
---
# s-dns-option
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      dnsConfig:
        options:
        - value: "2"
---
# s-empty-term-ok
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - {}
      restartPolicy: Never
---
# s-fsgroup-negative
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      securityContext:
        fsGroup: -1
---
# s-hostnet-port
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
    image: nginx:1.27
    ports:
    - containerPort: 80
      hostPort: 81
  hostNetwork: true
---
# s-no-containers
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers: []
---
# s-nodeaff-gt-two
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: a
                operator: Gt
                values:
                - "1"
                - "2"
---
# s-nodeaff-value
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: a
                operator: In
                values:
                - m5.*
---
# s-nodeselector-value
apiVersion: batch/v1
kind: CronJob
metadata:
  name: x
spec:
  schedule: 0 * * * *
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            a: b
        spec:
          containers:
          - name: c
            image: nginx:1.27
          nodeSelector:
            a: b c
          restartPolicy: Never
---
# s-podaff-namespace
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - topologyKey: a
            namespaces:
            - '*'
---
# s-podlevel-below
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
        resources:
          requests:
            cpu: 2
      resources:
        requests:
          cpu: 1
---
# s-preferred-any-value-ok
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 1
            preference:
              matchExpressions:
              - key: a
                operator: In
                values:
                - m5.*
---
# s-readiness-gate
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      readinessGates:
      - conditionType: a b
---
# s-scheduler-odd-ok
apiVersion: batch/v1
kind: CronJob
metadata:
  name: x
spec:
  schedule: 0 * * * *
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            a: b
        spec:
          containers:
          - name: c
            image: nginx:1.27
          schedulerName: My Scheduler
          restartPolicy: Never
---
# s-seccomp-annotation
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
      annotations:
        seccomp.security.alpha.kubernetes.io/pod: default
    spec:
      containers:
      - name: c
        image: nginx:1.27
---
# s-share-and-hostpid
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
    image: nginx:1.27
  hostPID: true
  shareProcessNamespace: true
---
# s-spread-skew
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      topologySpreadConstraints:
      - maxSkew: 0
        topologyKey: a
        whenUnsatisfiable: DoNotSchedule
---
# s-sysctl-name
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      securityContext:
        sysctls:
        - name: net.core.*
          value: "1"
      restartPolicy: Never
---
# s-sysctl-slash-ok
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
    image: nginx:1.27
  securityContext:
    sysctls:
    - name: net/ipv4/conf/eth0.100/rp_filter
      value: ''
---
# s-toleration-exists-value
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      tolerations:
      - key: a
        operator: Exists
        value: b
---
# s-toleration-seconds
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      tolerations:
      - key: a
        operator: Exists
        effect: NoSchedule
        tolerationSeconds: 5
---
# s-windows-runasuser
apiVersion: batch/v1
kind: CronJob
metadata:
  name: x
spec:
  schedule: 0 * * * *
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            a: b
        spec:
          containers:
          - name: c
            image: nginx:1.27
          os:
            name: windows
          securityContext:
            runAsUser: 1
          restartPolicy: Never
---
# v-azure-uri
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      volumes:
      - name: v
        azureDisk:
          diskName: a
          diskURI: a
          kind: Managed
---
# v-downward-no-container
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      volumes:
      - name: v
        downwardAPI:
          items:
          - path: a
            resourceFieldRef:
              resource: limits.cpu
---
# v-emptydir-negative
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      volumes:
      - name: v
        emptyDir:
          sizeLimit: -1Gi
---
# v-ephemeral-no-size
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      volumes:
      - name: v
        ephemeral:
          volumeClaimTemplate:
            spec:
              accessModes:
              - ReadWriteOnce
---
# v-flex-reserved
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
    image: nginx:1.27
  volumes:
  - name: v
    flexVolume:
      driver: a/b
      options:
        kubernetes.io/a: b
---
# v-hostpath-relative-ok
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      volumes:
      - name: v
        hostPath:
          path: data
          type: ''
---
# v-hostpath-type
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      volumes:
      - name: v
        hostPath:
          path: /a
          type: Dir
---
# v-item-abs
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
    image: nginx:1.27
  volumes:
  - name: v
    configMap:
      name: a
      items:
      - key: k
        path: /etc/a
---
# v-mode-decimal
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      volumes:
      - name: v
        secret:
          secretName: a
          defaultMode: 644
      restartPolicy: Never
---
# v-name-twice
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      volumes:
      - name: v
        emptyDir: {}
      - name: v
        emptyDir: {}
---
# v-no-source-ok
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      volumes:
      - name: v
---
# v-projected-empty-ok
apiVersion: batch/v1
kind: Job
metadata:
  name: x
spec:
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      volumes:
      - name: v
        projected:
          sources:
          - {}
      restartPolicy: Never
---
# v-projected-same-path
apiVersion: v1
kind: Pod
metadata:
  name: x
spec:
  containers:
  - name: c
    image: nginx:1.27
  volumes:
  - name: v
    projected:
      sources:
      - secret:
          name: a
          items:
          - key: k
            path: p
      - configMap:
          name: a
          items:
          - key: k
            path: p
---
# v-projected-two-in-one
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      volumes:
      - name: v
        projected:
          sources:
          - secret:
              name: a
            configMap:
              name: b
---
# v-two-sources
apiVersion: apps/v1
kind: Deployment
metadata:
  name: x
spec:
  selector:
    matchLabels:
      a: b
  template:
    metadata:
      labels:
        a: b
    spec:
      containers:
      - name: c
        image: nginx:1.27
      volumes:
      - name: v
        emptyDir: {}
        configMap:
          name: a
