// Package builtin holds the rules that the API server enforces when an object
// is created, and that no schema states. Its files follow pkg/apis/*/validation
// in Kubernetes, and test/server holds them against real servers.
package builtin

import (
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

var (
	conflict = &rule.Rule{
		Name:    "conflict",
		Summary: "Two fields of an object do not go together",
		Problem: "Such as a request above its limit, two sources in one volume, or a `nodePort` on a ClusterIP Service.",
		Server:  "Refuses the object with 422.",
		Example: rule.Example{
			Before: rule.Container("resources:", "  requests: {cpu: 2}", "  limits: {cpu: 1}"),
			After:  rule.Container("resources:", "  requests: {cpu: 1}", "  limits: {cpu: 1}"),
		},
	}
)

var embeddedJSON = &rule.Rule{
	Name:    "embedded-json",
	Summary: "A key that is named as a JSON file holds no JSON",
	Problem: "The server does not look into the data of a ConfigMap, so the program that reads the file is the first to fail. " +
		"A text with comments or placeholders gets no finding.",
	Server:  "Stores the text.",
	Aside:   true,
	Example: rule.Example{Before: rule.ConfigMap(`settings.json: '{"debug": true,}'`), After: rule.ConfigMap(`settings.json: '{"debug": true}'`)},
}

var noEffect = &rule.Rule{
	Name:    "no-effect",
	Summary: "A setting does nothing where it stands",
	Problem: "Such as a term without a `labelSelector`, which matches no Pod, or `externalIPs` on a headless Service.",
	Server:  "Stores the object, mostly with a warning.",
	Example: rule.Example{
		Before: rule.Service("ports: [{port: 80}]", "externalName: example.com"),
		After:  rule.Service("ports: [{port: 80}]"),
	},
}

// Pass judges a whole object. Values of the wrong type are passed over in silence.
func Pass() rule.Pass {
	return rule.Pass{Stage: rule.Validate, Run: object, Rules: append(rule.Shared(), conflict, rule.Reference, embeddedJSON, deprecated, noEffect, ApplySize, rule.DeadName, rule.PodRefused)}
}

func object(s *rule.Subject) {
	root := field{subject: s, node: s.Node}
	objectSize(root)
	switch r := s.Resource; {
	case r == nil:
		objectMeta(root.get("metadata"), pathSegment)
		// An aggregated API may have its own idea of names, and a cluster-wide kind drops its namespace.
		s.AsWarnings(func() {
			root.get("metadata").get("name").is(subdomain)
			root.get("metadata").get("namespace").is(dnsLabel)
		})
	case r.Type.Custom != nil:
		named(root, subdomain)
		s.AsWarnings(func() { root.get("metadata").get("namespace").when(r.ScopeUnknown).is(dnsLabel) })
	case r.Group == "authentication.k8s.io" || r.Group == "authorization.k8s.io":
		review(root)
	case r.Plural != "":
		laterRemoval(root)
		name, rules := rulesOf(s.Kind)
		named(root, name)
		if rules != nil && !IsUnstable(r) {
			rules(root)
		}
	}
}

// IsUnstable reports whether a kind, which may be nil, is a built-in one in an alpha or beta version. Only its types and metadata are judged.
func IsUnstable(r *schema.Resource) bool {
	return r != nil && r.Version != "v1" && r.Type.Custom == nil && r.Plural != "" && r.Group != "autoscaling"
}

// rulesOf gives the format of a kind's name, and the rules for the rest.
func rulesOf(kind string) (name *format, rules func(root field)) {
	if k, found := kinds[kind]; found {
		return k.name, k.rules
	}
	return pathSegment, nil
}

var kinds = map[string]struct {
	name  *format
	rules func(root field)
}{
	"Pod":                   {subdomain, pod},
	"PodTemplate":           {subdomain, func(root field) { podTemplate(root.get("template"), field{}) }},
	"ControllerRevision":    {subdomain, controllerRevision},
	"ReplicationController": {subdomain, replicationController},
	"ReplicaSet":            {subdomain, replicaSet},
	"Deployment":            {subdomain, deployment},
	"DaemonSet":             {subdomain, daemonSet},
	"StatefulSet":           {subdomain, statefulSet},
	"Job":                   {subdomain, job},
	"CronJob":               {subdomain, cronJob},

	"Service":       {dnsLabel, service},
	"Endpoints":     {subdomain, endpoints},
	"EndpointSlice": {subdomain, endpointSlice},
	"Ingress":       {subdomain, ingress},
	"IngressClass":  {subdomain, ingressClass},
	"NetworkPolicy": {subdomain, networkPolicy},
	"ServiceCIDR":   {subdomain, serviceCIDR},
	"IPAddress":     {canonicalIP, ipAddressObject},

	"ConfigMap":      {subdomain, configMap},
	"Secret":         {subdomain, secret},
	"Namespace":      {dnsLabel, namespace},
	"ServiceAccount": {subdomain, serviceAccount},
	"Node":           {subdomain, node},
	"Event":          {pathSegment, event},
	"Binding":        {pathSegment, binding},
	"Lease":          {subdomain, lease},

	"Role":               {pathSegment, role},
	"ClusterRole":        {pathSegment, role},
	"RoleBinding":        {pathSegment, roleBinding},
	"ClusterRoleBinding": {pathSegment, roleBinding},

	"PersistentVolume":      {subdomain, persistentVolume},
	"PersistentVolumeClaim": {subdomain, claim},
	"StorageClass":          {subdomain, storageClass},
	"CSIDriver":             {pathSegment, csiDriver},
	"CSINode":               {subdomain, csiNode},
	"CSIStorageCapacity":    {subdomain, storageCapacity},
	"VolumeAttachment":      {subdomain, volumeAttachment},
	"VolumeAttributesClass": {subdomain, attributesClass},

	"DeviceClass":           {subdomain, deviceClass},
	"ResourceClaim":         {subdomain, func(root field) { deviceClaim(root.at("spec", "devices")) }},
	"ResourceClaimTemplate": {subdomain, deviceClaimTemplate},
	"ResourceSlice":         {subdomain, resourceSlice},

	"CertificateSigningRequest":  {pathSegment, signingRequest},
	"FlowSchema":                 {subdomain, flowSchema},
	"PriorityLevelConfiguration": {subdomain, priorityLevel},

	"PodDisruptionBudget":     {pathSegment, disruptionBudget},
	"HorizontalPodAutoscaler": {subdomain, autoscaler},
	"ResourceQuota":           {subdomain, resourceQuota},
	"LimitRange":              {subdomain, limitRange},
	"PriorityClass":           {subdomain, priorityClass},
	"RuntimeClass":            {subdomain, runtimeClass},

	"MutatingWebhookConfiguration":     {subdomain, webhooks},
	"ValidatingWebhookConfiguration":   {subdomain, webhooks},
	"ValidatingAdmissionPolicy":        {subdomain, admissionPolicy},
	"ValidatingAdmissionPolicyBinding": {subdomain, admissionPolicyBinding},
	"CustomResourceDefinition":         {subdomain, definition},
	"APIService":                       {pathSegment, apiService},
}
