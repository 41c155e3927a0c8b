# A Namespace gets none or one from each of these lists.

labels:
- {pod-security.kubernetes.io/enforce: baseline}
- {pod-security.kubernetes.io/enforce: restricted}
- {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: latest}
- {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: v1.21}
- {pod-security.kubernetes.io/enforce: restricted, pod-security.kubernetes.io/enforce-version: v1.36}
- {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/enforce-version: v1.28}
- {pod-security.kubernetes.io/enforce: privileged, pod-security.kubernetes.io/warn: restricted}
- {pod-security.kubernetes.io/audit: restricted}

ranges:
- {limits: [{type: Container, default: {cpu: 300m, memory: 256Mi}}]}
- {limits: [{type: Container, defaultRequest: {cpu: 50m, memory: 64Mi}}]}
- {limits: [{type: Container, max: {cpu: 1, memory: 1Gi}}]}
- {limits: [{type: Container, min: {cpu: 50m, memory: 16Mi}}]}
- {limits: [{type: Container, maxLimitRequestRatio: {cpu: 2}}]}
- {limits: [{type: Pod, max: {cpu: 1, memory: 1Gi}}]}
- {limits: [{type: Pod, min: {cpu: 100m}}, {type: Container, default: {memory: 512Mi}}]}
- {limits: [{type: Pod, maxLimitRequestRatio: {memory: 4}}]}
- {limits: [{type: PersistentVolumeClaim, min: {storage: 2Gi}}]}
- {limits: [{type: PersistentVolumeClaim, max: {storage: 5Gi}}]}

quotas:
- {hard: {cpu: 1, memory: 1Gi}}
- {hard: {requests.cpu: 300m}}
- {hard: {limits.memory: 1Gi, limits.cpu: 1100m}}
- {hard: {requests.ephemeral-storage: 1Gi, requests.example.com/gpu: 1}}
- {hard: {pods: 1}}
- {hard: {pods: 0}, scopes: [BestEffort]}
- {hard: {limits.cpu: 1}, scopes: [NotBestEffort, NotTerminating]}
- {hard: {requests.memory: 1Mi}, scopes: [Terminating]}
- {hard: {pods: 0}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [urgent]}]}}
- {hard: {pods: 0}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}}
- {hard: {count/replicasets.apps: 0, count/jobs.batch: 0}}
- {hard: {requests.storage: 5Gi}}
- {hard: {standard.storageclass.storage.k8s.io/persistentvolumeclaims: 0}}
