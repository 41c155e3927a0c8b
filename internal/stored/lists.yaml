# The lists of built-in types, with the fields that name an item. One that is not here is ordered, and has no keys.
# The server's OpenAPI has most of the keys. It does not say where the order has a meaning.

ordered:
  # A later variable may refer to an earlier one, and so may a policy's.
  Container: {env: [name]}
  EphemeralContainer: {env: [name]}
  ValidatingAdmissionPolicySpec: {variables: [name]}
  MutatingAdmissionPolicySpec: {variables: [name]}
  # They run one after another. Of the containers, kubectl takes the first when none is named.
  PodSpec: {initContainers: [name], containers: [name]}
  MutatingWebhookConfiguration: {webhooks: [name]}
  # The first is the primary one, or the first that fits wins.
  IngressSpec: {rules: [host]}
  HTTPIngressRuleValue: {paths: [path]}
  DeviceClaim: {requests: [name]}
  DeviceRequest: {firstAvailable: [name]}
  # The last wins, or they are shown in this order.
  HTTPGetAction: {httpHeaders: [name]}
  PodDNSConfig: {options: [name]}
  PodSecurityContext: {sysctls: [name]}
  CustomResourceDefinitionVersion: {additionalPrinterColumns: [name]}

unordered:
  ObjectMeta: {finalizers: [], ownerReferences: [uid]}
  LabelSelector: {matchExpressions: []}
  LabelSelectorRequirement: {values: []}

  PodSpec:
    ephemeralContainers: [name]
    evictionResponders: [name]
    hostAliases: [ip]
    imagePullSecrets: [name]
    readinessGates: [conditionType]
    resourceClaims: [name]
    schedulingGates: [name]
    tolerations: []
    topologySpreadConstraints: [topologyKey, whenUnsatisfiable]
    volumes: [name]
  Container: &container
    ports: [containerPort, protocol]
    resizePolicy: [resourceName]
    volumeDevices: [devicePath]
    volumeMounts: [mountPath]
  EphemeralContainer: *container
  ResourceRequirements: {claims: [name]}
  Capabilities: {add: [], drop: []}
  PodSecurityContext: {supplementalGroups: []}
  ContainerRestartRuleOnExitCodes: {values: []}
  VolumeMount: {bindMountOptions: []}
  ConfigMapVolumeSource: &files {items: [path]}
  ConfigMapProjection: *files
  DownwardAPIVolumeSource: *files
  DownwardAPIProjection: *files
  SecretVolumeSource: *files
  SecretProjection: *files

  NodeSelector: {nodeSelectorTerms: []}
  NodeSelectorTerm: {matchExpressions: [], matchFields: []}
  NodeSelectorRequirement: {values: []}
  NodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: []}
  PodAffinity: &terms {preferredDuringSchedulingIgnoredDuringExecution: [], requiredDuringSchedulingIgnoredDuringExecution: []}
  PodAntiAffinity: *terms
  PodAffinityTerm: {namespaces: [], matchLabelKeys: [], mismatchLabelKeys: []}
  TopologySpreadConstraint: {matchLabelKeys: []}
  Scheduling: {tolerations: []}
  NodeSpec: {taints: [key, effect]}

  PodFailurePolicyOnExitCodesRequirement: {values: []}
  PodFailurePolicyRule: {onPodConditions: []}
  JobSchedulingConfiguration: {resourceClaims: [name]}
  HorizontalPodAutoscalerSpec: {metrics: []}
  HPAScalingRules: {policies: []}

  ServiceSpec: {ports: [port, protocol], externalIPs: [], loadBalancerSourceRanges: []}
  Endpoints: {subsets: []}
  EndpointSubset: {addresses: [ip], notReadyAddresses: [ip], ports: [name]}
  EndpointSlice: {endpoints: [], ports: [name]}
  Endpoint: {addresses: []}
  IngressTLS: {hosts: []}
  NetworkPolicySpec: {ingress: [], egress: [], policyTypes: []}
  NetworkPolicyIngressRule: {from: [], ports: []}
  NetworkPolicyEgressRule: {to: [], ports: []}
  IPBlock: {except: []}

  PersistentVolumeSpec: {accessModes: []}
  PersistentVolumeClaimSpec: {accessModes: []}
  StorageClass: {allowedTopologies: []}
  TopologySelectorTerm: {matchLabelExpressions: [key]}
  TopologySelectorLabelRequirement: {values: []}
  CSIDriverSpec: {volumeLifecycleModes: [], tokenRequests: [audience]}
  CSINodeSpec: {drivers: [name]}
  CSINodeDriver: {topologyKeys: []}

  ServiceAccount: {secrets: [name], imagePullSecrets: [name]}
  Role: {rules: []}
  ClusterRole: {rules: []}
  AggregationRule: {clusterRoleSelectors: []}
  PolicyRule: {verbs: [], apiGroups: [], resources: [], resourceNames: [], nonResourceURLs: []}
  RoleBinding: &binding {subjects: [kind, name, namespace]}
  ClusterRoleBinding: *binding

  NamespaceSpec: {finalizers: []}
  LimitRangeSpec: {limits: [type]}
  ResourceQuotaSpec: {scopes: []}
  ScopeSelector: {matchExpressions: []}
  ScopedResourceSelectorRequirement: {values: []}
  CertificateSigningRequestSpec: {usages: []}
  FlowSchemaSpec: {rules: []}
  PolicyRulesWithSubjects: {subjects: [], resourceRules: [], nonResourceRules: []}
  ResourcePolicyRule: {verbs: [], apiGroups: [], resources: [], namespaces: []}
  NonResourcePolicyRule: {verbs: [], nonResourceURLs: []}

  ValidatingWebhookConfiguration: {webhooks: [name]}
  ValidatingWebhook: &webhook {rules: [], matchConditions: [name]}
  MutatingWebhook: *webhook
  RuleWithOperations: &rule {operations: [], apiGroups: [], apiVersions: [], resources: []}
  NamedRuleWithOperations: {<<: *rule, resourceNames: []}
  MatchResources: {resourceRules: [], excludeResourceRules: []}
  ValidatingAdmissionPolicySpec: {matchConditions: [name], auditAnnotations: [key]}
  MutatingAdmissionPolicySpec: {matchConditions: [name]}
  ValidatingAdmissionPolicyBindingSpec: {validationActions: []}

  CustomResourceDefinitionSpec: {versions: [name]}
  CustomResourceDefinitionNames: {shortNames: [], categories: []}
  JSONSchemaProps: {required: [], enum: [], x-kubernetes-validations: [rule]}
