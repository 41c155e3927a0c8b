# What all Namespaces share. One picks a policy by its label "policy".
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: urgent}
value: 1000
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: patient}
value: 10
preemptionPolicy: Never
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: sandbox
overhead: {podFixed: {cpu: 250m}}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: plain}
handler: plain
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: pinned}
handler: pinned
scheduling: {nodeSelector: {pool: own}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: standard, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: example.com/disk
---
apiVersion: v1
kind: ConfigMap
metadata: {name: most, namespace: default}
data: {replicas: "1", memory: 512Mi}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: registry}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  variables: [{name: all, expression: "object.spec.containers + object.spec.?initContainers.orValue([])"}]
  validations: [{expression: "variables.all.filter(c, !c.image.startsWith('registry.example.com/')).size() == 0"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: registry}
spec:
  policyName: registry
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {policy: registry}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pulls}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  validations: [{expression: "object.spec.containers.all(c, c.imagePullPolicy == 'IfNotPresent')"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pulls}
spec:
  policyName: pulls
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {policy: pulls}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: limits}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations: [{expression: "object.spec.containers.all(c, !quantity(c.resources.limits.memory).isGreaterThan(quantity(params.data.memory)))"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: limits}
spec:
  policyName: limits
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {policy: limits}}}
  paramRef: {name: most, namespace: default, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: lenient}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  failurePolicy: Ignore
  validations: [{expression: "object.spec.containers.all(c, c.resources.limits.memory in ['128Mi', '1Gi'])"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: lenient}
spec:
  policyName: lenient
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {policy: lenient}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: added}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  validations:
  - expression: object.spec.serviceAccountName == 'default' && object.spec.enableServiceLinks && object.spec.priority < 1000
  - expression: object.spec.containers.all(c, has(c.resources.requests) && !has(c.env))
  - expression: object.spec.terminationGracePeriodSeconds == 30 && !has(object.spec.hostNetwork) && !has(object.spec.hostIPC)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: added}
spec:
  policyName: added
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {policy: added}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: tolerant}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  validations: [{expression: "object.spec.tolerations.all(t, has(t.key))"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: tolerant}
spec:
  policyName: tolerant
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {policy: tolerant}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: token}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  validations: [{expression: "object.spec.volumes.all(v, !has(v.hostPath) && !has(v.emptyDir))"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: token}
spec:
  policyName: token
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {policy: token}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: team}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  matchConditions: [{name: owned, expression: "has(object.metadata.ownerReferences)"}]
  validations: [{expression: "object.metadata.labels['team'] == 'shop' && namespaceObject.metadata.name == request.namespace"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: team}
spec:
  policyName: team
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {policy: team}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: replicas}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [apps, batch], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [deployments, statefulsets, daemonsets, replicasets, jobs]}]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations: [{expression: "!has(object.spec.replicas) || object.spec.replicas <= int(params.data.replicas)"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: replicas}
spec:
  policyName: replicas
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {policy: replicas}}}
  paramRef: {name: most, namespace: default, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: templates}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [apps, batch], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [deployments, statefulsets, daemonsets, replicasets, jobs]}]}
  validations:
  - expression: object.spec.template.spec.containers.all(c, has(c.resources) && has(c.resources.limits) && !c.image.endsWith(':latest'))
  - expression: object.kind != 'Deployment' || object.spec.strategy.rollingUpdate.maxSurge == '25%'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: templates}
spec:
  policyName: templates
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {policy: templates}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: claims}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [persistentvolumeclaims]}]}
  validations: [{expression: "object.spec.volumeMode == 'Filesystem' && object.spec.resources.requests.storage == '1Gi'"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: claims}
spec:
  policyName: claims
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {policy: claims}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: asker}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  validations: [{expression: "request.userInfo.username == 'admin' && object.metadata.name.size() > 0"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: asker}
spec:
  policyName: asker
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchLabels: {policy: asker}}}
