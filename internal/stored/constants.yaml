# The defaults that hang on nothing else, by the bare name of the Go type.
# A field that a release lacks, or another type of the same name, gets none.

PodSpec:
  dnsPolicy: ClusterFirst
  restartPolicy: Always
  schedulerName: default-scheduler
  securityContext: {}
  terminationGracePeriodSeconds: 30
Container: &container {terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File}
EphemeralContainer: *container
ContainerPort: {protocol: TCP}
ObjectFieldSelector: {apiVersion: v1}
FileKeySelector: {optional: false}
Probe: {timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3}
HTTPGetAction: {path: /, scheme: HTTP}
GRPCAction: {service: ""}

ConfigMapVolumeSource: &files {defaultMode: 0644}
DownwardAPIVolumeSource: *files
ProjectedVolumeSource: *files
SecretVolumeSource: *files
ServiceAccountTokenProjection: {expirationSeconds: 3600}
HostPathVolumeSource: {type: ""}
ISCSIVolumeSource: &iscsi {iscsiInterface: default}
ISCSIPersistentVolumeSource: *iscsi
RBDVolumeSource: &rbd {pool: rbd, user: admin, keyring: /etc/ceph/keyring}
RBDPersistentVolumeSource: *rbd
ScaleIOVolumeSource: &scaleIO {storageMode: ThinProvisioned, fsType: xfs}
ScaleIOPersistentVolumeSource: *scaleIO
AzureDiskVolumeSource: {cachingMode: ReadWrite, fsType: ext4, kind: Shared, readOnly: false}

PersistentVolumeClaimSpec: {volumeMode: Filesystem}
PersistentVolumeClaimStatus: {phase: Pending}
PersistentVolumeSpec: {volumeMode: Filesystem, persistentVolumeReclaimPolicy: Retain}
StorageClass: {reclaimPolicy: Delete, volumeBindingMode: Immediate}
CSIDriverSpec:
  attachRequired: true
  fsGroupPolicy: ReadWriteOnceWithFSType
  podInfoOnMount: false
  requiresRepublish: false
  storageCapacity: false
  volumeLifecycleModes: [Persistent]

DeploymentSpec: {replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600}
DeploymentStrategy: {type: RollingUpdate}
RollingUpdateDeployment: {maxUnavailable: 25%, maxSurge: 25%}
DaemonSetSpec: {revisionHistoryLimit: 10}
DaemonSetUpdateStrategy: {type: RollingUpdate}
RollingUpdateDaemonSet: {maxUnavailable: 1, maxSurge: 0}
StatefulSetSpec: {replicas: 1, revisionHistoryLimit: 10, podManagementPolicy: OrderedReady}
StatefulSetPersistentVolumeClaimRetentionPolicy: {whenDeleted: Retain, whenScaled: Retain}
ReplicaSetSpec: {replicas: 1}
ReplicationControllerSpec: {replicas: 1}
CronJobSpec: {concurrencyPolicy: Allow, suspend: false, successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1}
HorizontalPodAutoscalerSpec: {minReplicas: 1}

ServiceSpec: {type: ClusterIP, sessionAffinity: None}
ServicePort: {protocol: TCP}
EndpointPort: {name: "", protocol: TCP}
NetworkPolicyPort: {protocol: TCP}
IngressClassParametersReference: {scope: Cluster}

ValidatingWebhook: &webhook {failurePolicy: Fail, matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}, timeoutSeconds: 10}
MutatingWebhook: {<<: *webhook, reinvocationPolicy: Never}
RuleWithOperations: {scope: "*"}
NamedRuleWithOperations: {scope: "*"}
ServiceReference: {port: 443}
ValidatingAdmissionPolicySpec: {failurePolicy: Fail}
MutatingAdmissionPolicySpec: {failurePolicy: Fail}
MatchResources: {matchPolicy: Equivalent, namespaceSelector: {}, objectSelector: {}}

CustomResourceDefinitionSpec: {conversion: {strategy: None}}
FlowSchemaSpec: {matchingPrecedence: 1000}
LimitedPriorityLevelConfiguration: {assuredConcurrencyShares: 30, nominalConcurrencyShares: 30, lendablePercent: 0}
ExemptPriorityLevelConfiguration: {nominalConcurrencyShares: 0, lendablePercent: 0}
QueuingConfiguration: {queues: 64, handSize: 8, queueLengthLimit: 50}
PriorityClass: {preemptionPolicy: PreemptLowerPriority}
RoleRef: {apiGroup: rbac.authorization.k8s.io}
Secret: {type: Opaque}

ExactDeviceRequest: {allocationMode: ExactCount}
DeviceSubRequest: {allocationMode: ExactCount}
DeviceToleration: {operator: Equal}

# This is no type. It has the larger values that autoscalerSpec fills in.
autoscaler:
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
  scaleUp:
    stabilizationWindowSeconds: 0
    selectPolicy: Max
    policies: [{type: Pods, value: 4, periodSeconds: 15}, {type: Percent, value: 100, periodSeconds: 15}]
  scaleDown:
    selectPolicy: Max
    policies: [{type: Percent, value: 100, periodSeconds: 15}]
