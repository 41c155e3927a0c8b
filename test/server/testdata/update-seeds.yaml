# Valid objects whose kinds, or whose states, have rules for updates. The seeds of package mutants are used too.
apiVersion: example.com/v1
kind: Disk
metadata: {name: web}
spec: {zone: north, tier: slow, size: 10, note: spare}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
immutable: true
data: {mode: fast, empty: ""}
binaryData: {blob: AAEC}
---
apiVersion: v1
kind: Secret
metadata: {name: web}
immutable: true
type: Opaque
data: {user: d2Vi, both: b25l}
stringData: {token: plain, both: two}
---
apiVersion: batch/v1
kind: Job
metadata: {name: web}
spec:
  suspend: true
  completionMode: Indexed
  completions: 3
  parallelism: 3
  template:
    metadata: {labels: {app: web}}
    spec:
      restartPolicy: Never
      nodeSelector: {disk: fast}
      tolerations: [{key: spot, operator: Exists}]
      containers: [{name: web, image: nginx, imagePullPolicy: Always, resources: {limits: {cpu: 1}}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: web}
spec:
  completions: 1
  template:
    spec:
      restartPolicy: Never
      dnsPolicy: ClusterFirst
      securityContext: {}
      terminationGracePeriodSeconds: 30
      containers:
      - name: web
        image: nginx:1.27
        imagePullPolicy: IfNotPresent
        ports: [{containerPort: 80, protocol: TCP}]
        env: [{name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}]
        livenessProbe: {httpGet: {path: /, port: 80, scheme: HTTP}, periodSeconds: 10}
      volumes: [{name: settings, configMap: {name: web, defaultMode: 420}}]
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  schedulingGates: [{name: wait}]
  activeDeadlineSeconds: 600
  nodeSelector: {disk: fast}
  tolerations: [{key: spot, operator: Exists, effect: NoExecute, tolerationSeconds: 60}]
  containers: [{name: web, image: nginx, resources: {limits: {cpu: 1}, requests: {cpu: 1000m}}}]
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {clusterIP: None, selector: {app: web}, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {type: LoadBalancer, loadBalancerClass: example.com/edge, allocateLoadBalancerNodePorts: false, ports: [{port: 80}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: web}
spec:
  serviceName: web
  podManagementPolicy: OrderedReady
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: nginx}]}
  volumeClaimTemplates:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data, labels: {app: web}}
    spec: {accessModes: [ReadWriteOnce], volumeMode: Filesystem, storageClassName: fast, resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: web}
revision: 1
data: {mode: fast}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: web}
addressType: IPv4
endpoints: []
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: web}
spec: {attachRequired: true, podInfoOnMount: true, volumeLifecycleModes: [Persistent]}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: web}
spec:
  drivers: [{name: disk.example.com, nodeID: one, topologyKeys: [zone]}]
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: web}
storageClassName: fast
capacity: 1Gi
nodeTopology: {matchLabels: {zone: north}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: web}
spec: {attacher: disk.example.com, nodeName: one, source: {persistentVolumeName: data}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: web}
driverName: disk.example.com
parameters: {iops: "100", tier: fast}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: web}
handler: runc
scheduling: {nodeSelector: {sandbox: "yes"}}
---
apiVersion: v1
kind: Node
metadata: {name: web}
spec: {podCIDR: 10.1.0.0/24, providerID: "example://one"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: web}
spec:
  spec:
    devices:
      requests: [{name: gpu, exactly: {deviceClassName: gpu, allocationMode: ExactCount, count: 1}}]
