package admission

import "github.com/kubetrue/kubetrue/internal/rule"

const noPodComes = "Stores a workload, and refuses its Pods. Only an event says why."

var (
	podSecurity = &rule.Rule{
		Name:    "pod-security",
		Summary: "A Pod breaks the Pod Security level of its Namespace",
		Problem: "The level is in the label `pod-security.kubernetes.io/enforce`, and its version in `enforce-version`. The label `warn` gives a warning. " +
			"A repair that tightens a security context is unsafe, since the program may not run with it.",
		Server: noPodComes,
		Aside:  true,
		Example: rule.Example{
			File: "web.yaml", Before: workload("securityContext: {capabilities: {add: [NET_ADMIN]}}"), After: workload("securityContext: {capabilities: {add: [CHOWN]}}"),
			Beside: []rule.File{{Name: "namespace.yaml", Text: "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: default\n  labels: {pod-security.kubernetes.io/enforce: baseline}\n"}},
		},
		IsOccasional: true,
	}
	limitRange = &rule.Rule{
		Name:    "limit-range",
		Summary: "A Pod or a claim breaks a LimitRange of its Namespace",
		Problem: "An amount is below a `min` or above a `max`, or a request is above the default limit that the range fills in.",
		Server:  noPodComes,
		Aside:   true,
		Example: rule.Example{
			File: "web.yaml", Before: workload("resources: {requests: {memory: 1Gi}}"), After: workload("resources: {requests: {memory: 1Gi}, limits: {memory: 1Gi}}"),
			Beside: []rule.File{{Name: "range.yaml", Text: rule.Manifest("v1", "LimitRange", "spec: {limits: [{type: Container, default: {memory: 256Mi}}]}")}},
		},
		IsOccasional: true,
	}
	resourceQuota = &rule.Rule{
		Name:    "resource-quota",
		Summary: "A ResourceQuota refuses an object, however little of it is used",
		Problem: "A container lacks a request or a limit that the quota counts, or one object alone needs more than `hard`. " +
			"It is a warning where only the replicas together need more.",
		Server: noPodComes,
		Aside:  true,
		Example: rule.Example{
			File: "web.yaml", Before: workload("resources: {}"), After: workload("resources: {requests: {memory: 256Mi}}"),
			Beside: []rule.File{{Name: "quota.yaml", Text: rule.Manifest("v1", "ResourceQuota", "spec: {hard: {requests.memory: 4Gi}}")}},
		},
		IsOccasional: true,
	}
	admissionPolicy = &rule.Rule{
		Name:    "admission-policy",
		Summary: "A ValidatingAdmissionPolicy refuses an object, or its Pods",
		Problem: "The message is the policy's. A binding that only warns gives a warning, and so does one whose `paramRef` nearly names an object. " +
			"An expression that hangs on who asks, or on a value that the server makes up, gives no finding.",
		Server: "Refuses the object with 422, or stores a workload and refuses its Pods.",
		Aside:  true,
		Example: rule.Example{
			File: "web.yaml", Before: workload("imagePullPolicy: Never"), After: workload("imagePullPolicy: IfNotPresent"),
			Beside: []rule.File{{Name: "policy.yaml", Text: examplePolicy}},
		},
		IsOccasional: true,
	}
)

const examplePolicy = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pulls}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  validations: [{expression: "object.spec.containers.all(c, c.imagePullPolicy != 'Never')"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pulls}
spec: {policyName: pulls, validationActions: [Deny]}
`

func workload(lineOfContainer string) string {
	return rule.Deployment("containers:", "- name: web", "  image: nginx", "  "+lineOfContainer)
}
