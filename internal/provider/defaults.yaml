# What the provider sends for an argument that is not set, where the server would not fill in the same. The keys are the names of Go types.

# These are its defaults.
always:
  PodSpec: {automountServiceAccountToken: true, enableServiceLinks: true, shareProcessNamespace: false}
  SecurityContext: {allowPrivilegeEscalation: true, privileged: false, readOnlyRootFilesystem: false, runAsNonRoot: false}
  SeccompProfile: {type: Unconfined}
  WindowsSecurityContextOptions: {gmsaCredentialSpec: "", gmsaCredentialSpecName: "", hostProcess: false, runAsUserName: ""}
  VolumeMount: {mountPropagation: None}
  ResourceFieldSelector: {divisor: "1"}
  Toleration: {operator: Equal}
  TopologySpreadConstraint: {maxSkew: 1, whenUnsatisfiable: DoNotSchedule}
  ConfigMapVolumeSource: &optional {optional: false}
  SecretVolumeSource: *optional
  PersistentVolumeClaim: {metadata: {namespace: default}}
  StatefulSetSpec: {revisionHistoryLimit: 0}
  RollingUpdateStatefulSetStrategy: {partition: 0}
  JobSpec:
    backoffLimit: 6
    backoffLimitPerIndex: 0
    completions: 1
    manualSelector: false
    maxFailedIndexes: 0
    parallelism: 1
    template: {spec: {restartPolicy: Never}}
  HorizontalPodAutoscalerSpec: {behavior: {}}
  EndpointPort: {protocol: TCP} # as the server's, but it makes two ports of a set equal
  HTTPIngressPath: {pathType: ImplementationSpecific}
  ConfigMap: {immutable: false}
  ServiceAccount: {automountServiceAccountToken: true}
  Subject: {namespace: default}
  StorageClass: {allowVolumeExpansion: true}

# These are zeros that it cannot tell from what is not set. It has none for a block with nothing in it.
besideOthers:
  PodSecurityContext: {runAsNonRoot: false}
  PodDNSConfigOption: {value: ""}
  ConfigMapKeySelector: *optional
  SecretKeySelector: *optional
  ConfigMapEnvSource: *optional
  SecretEnvSource: *optional
  ConfigMapProjection: *optional
  SecretProjection: *optional
  HPAScalingRules: {selectPolicy: "", stabilizationWindowSeconds: 0}
