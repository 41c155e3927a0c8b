# Each kind with as little as the server takes, and then what reaches the other defaults.
# The newest server must take them all. An older one may not know a kind or a field.
{apiVersion: v1, kind: ConfigMap, metadata: {name: least}}
---
{apiVersion: v1, kind: Secret, metadata: {name: least}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: least}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: least}}
---
{apiVersion: v1, kind: Node, metadata: {name: least}}
---
{apiVersion: v1, kind: Endpoints, metadata: {name: least}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: least}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: least}}
---
{apiVersion: v1, kind: Service, metadata: {name: least}, spec: {ports: [{port: 80}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: least}, spec: {containers: [{name: a, image: a}]}}
---
{apiVersion: v1, kind: PodTemplate, metadata: {name: least}, template: {spec: {containers: [{name: a, image: a}]}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: least}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: least}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1.5Gi}, hostPath: {path: /a}}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: least}
spec: {template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: least}
spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: least}
spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: least}
spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: least}
spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: least}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: least}
spec: {schedule: "@daily", jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}}
---
{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: least}, spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}
---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: least}, spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: least}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: least}}
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: least}, spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}}
---
{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: least}, spec: {controller: example.com/a, parameters: {kind: A, name: a}}}
---
{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: least}, addressType: IPv4, ports: [{}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: least}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: least, namespace: default}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: least}, roleRef: {kind: Role, name: a}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: least}
roleRef: {kind: ClusterRole, name: a}
subjects: [{kind: User, name: a}, {kind: Group, name: a}, {kind: ServiceAccount, name: a, namespace: a, apiGroup: ""}]
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: least}, provisioner: example.com/a}
---
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: least}}
---
{apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: {name: least}, driverName: a, parameters: {a: b}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: least}}
---
{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: least}, handler: a}
---
{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: least}, spec: {renewTime: "2020-01-01T02:00:00.000001+02:00"}}
---
{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.example.org}, spec: {group: example.org, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {name: a, namespace: a}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: least}
webhooks:
- name: a.example.com
  sideEffects: None
  admissionReviewVersions: [v1]
  clientConfig: {service: {name: a, namespace: a}, caBundle: ""}
  rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: least}
webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "https://example.com"}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: least}
spec:
  validations: [{expression: "true"}]
  matchConstraints: {resourceRules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: least}, spec: {policyName: a, validationActions: [Deny], matchResources: {}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: leasts.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Least, plural: leasts}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
---
{apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: FlowSchema, metadata: {name: least}, spec: {priorityLevelConfiguration: {name: a}}}
---
{apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: PriorityLevelConfiguration, metadata: {name: least}, spec: {type: Limited, limited: {limitResponse: {type: Queue, queuing: {}}}}}
---
{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: least}}
---
{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {name: least}, spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: least}
spec: {spec: {devices: {requests: [{name: a, firstAvailable: [{name: a, deviceClassName: a}, {name: b, deviceClassName: a, allocationMode: All}]}]}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: most, creationTimestamp: null, labels: {a: null}, annotations: {}}
status: {replicas: 3}
spec:
  selector: {matchLabels: {a: b}}
  updateStrategy: {type: RollingUpdate}
  volumeClaimTemplates:
  - metadata: {name: claim}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1e9}}, dataSource: {kind: PersistentVolumeClaim, name: a}}
  - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: other}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}
  template:
    metadata: {labels: {a: b}, creationTimestamp: null}
    spec:
      serviceAccount: old
      hostNetwork: true
      nodeSelector: {}
      affinity: {}
      initContainers:
      - {name: latest, image: "example.com:5000/a:latest"}
      - {name: port, image: "example.com:5000/a"}
      - {name: digest, image: "a@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}
      - {name: both, image: "a:latest@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}
      - {name: placeholder, image: IMAGE}
      - {name: variable, image: "${registry}/a"}
      containers:
      - name: a
        image: a:1
        args: [a, null]
        ports: [{containerPort: 80}]
        resources: {limits: {cpu: 0.0001, memory: 1024Mi}, requests: {}}
        env:
        - {name: A, value: ""}
        - {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: C, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
        livenessProbe: {httpGet: {port: 80}, periodSeconds: 0}
        readinessProbe: {grpc: {port: 80}}
        lifecycle: {preStop: {httpGet: {port: 80}}}
      volumes:
      - {name: bare}
      - {name: a, secret: {secretName: a}}
      - {name: b, configMap: {name: a, defaultMode: 0400}}
      - {name: c, configMap: {name: a}}
      - {name: d, downwardAPI: {}}
      - {name: e, projected: {sources: [{serviceAccountToken: {path: a}}]}}
      - {name: f, hostPath: {path: /a}}
      - {name: g, iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:a", lun: 0}}
      - {name: h, rbd: {monitors: [a], image: a}}
      - {name: i, azureDisk: {diskName: a, diskURI: "https://example.com/a.vhd"}}
      - {name: j, scaleIO: {gateway: a, system: a, volumeName: a, secretRef: {name: a}}}
      - {name: k, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}}}
---
apiVersion: v1
kind: Pod
metadata: {name: most}
spec:
  hostNetwork: true
  serviceAccountName: new
  serviceAccount: old
  initContainers: [{name: b, image: a, resources: {limits: {cpu: 1}}}]
  containers: [{name: a, image: a, ports: [{containerPort: 80}], resources: {limits: {cpu: 1, memory: 1G}, requests: {cpu: 0.5}}}]
---
apiVersion: batch/v1
kind: Job
metadata: {name: most}
spec:
  completionMode: Indexed
  backoffLimitPerIndex: 1
  podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
  template: {metadata: {labels: {a: b}}, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: most}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}]}
      template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: most}
spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, behavior: {scaleDown: {stabilizationWindowSeconds: 60}}}
---
{apiVersion: v1, kind: Service, metadata: {name: balancer}, spec: {type: LoadBalancer, sessionAffinity: ClientIP, ports: [{port: 80, targetPort: ""}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: external}, spec: {externalIPs: [192.0.2.1], sessionAffinityConfig: {}, ports: [{port: 80, targetPort: 0}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: headless}, spec: {clusterIP: None}}
---
{apiVersion: v1, kind: Service, metadata: {name: headless}, spec: {clusterIP: None, selector: {a: b}}}
---
{apiVersion: v1, kind: Service, metadata: {name: alias}, spec: {type: ExternalName, externalName: example.com}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: most}, spec: {podSelector: {}, ingress: [{}], egress: [{ports: [{port: 53}]}]}}
---
{apiVersion: v1, kind: Endpoints, metadata: {name: most}, subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 80}]}]}
---
{apiVersion: v1, kind: Secret, metadata: {name: most}, data: {a: YQ==, b: "Yg==\n"}, stringData: {a: wins, c: ""}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: most, labels: {kubernetes.io/metadata.name: other}}, spec: {finalizers: [example.com/a]}}
---
{apiVersion: v1, kind: Node, metadata: {name: most}, spec: {podCIDR: 10.1.0.0/24}}
---
{apiVersion: v1, kind: Node, metadata: {name: both}, spec: {podCIDR: 10.1.0.0/24, podCIDRs: [10.2.0.0/24]}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: most}, spec: {limits: [{type: Container, max: {cpu: 2}, min: {cpu: 1, memory: 1Mi}}, {type: Pod, max: {cpu: 2}}]}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: most}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}, dataSource: {kind: PersistentVolumeClaim, name: a}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: rbd}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1}, rbd: {monitors: [a], image: a}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: iscsi}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1}, iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:a", lun: 0}}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: scaleio}, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1}, scaleIO: {gateway: a, system: a, volumeName: a, secretRef: {name: a}}}}
