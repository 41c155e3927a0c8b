// Package provider knows what Terraform's Kubernetes provider makes of a typed resource, such as kubernetes_service_v1:
// which kind it sends, what its arguments are called, and what it adds or leaves out. The facts are those of version 3.1.
package provider

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// Prefix starts the type of each of the provider's resources.
const Prefix = "kubernetes_"

// Kind is what one type of resource sends.
type Kind struct {
	*schema.Resource
	// Successor is the type to write once the server has dropped this version, or "".
	Successor string
}

// betas has the types that send another version than their name says.
var betas = map[string]struct{ apiVersion, kind, successor string }{
	"certificate_signing_request":       {"certificates.k8s.io/v1beta1", "CertificateSigningRequest", "certificate_signing_request_v1"},
	"cron_job":                          {"batch/v1beta1", "CronJob", "cron_job_v1"},
	"csi_driver":                        {"storage.k8s.io/v1beta1", "CSIDriver", "csi_driver_v1"},
	"horizontal_pod_autoscaler_v2beta2": {"autoscaling/v2beta2", "HorizontalPodAutoscaler", "horizontal_pod_autoscaler_v2"},
	"ingress":                           {"extensions/v1beta1", "Ingress", "ingress_v1"},
	"pod_disruption_budget":             {"policy/v1beta1", "PodDisruptionBudget", "pod_disruption_budget_v1"},
}

var versioned = lazy.Regexp(`^(.*)_(v\d)$`)

// KindOf takes the type of a resource, and the types of the blocks in its spec. It fails for one that sends no whole object.
func KindOf(resourceType string, inSpec []string) (_ Kind, isKnown bool) {
	name := strings.TrimPrefix(resourceType, Prefix)
	if name == "horizontal_pod_autoscaler" && (slices.Contains(inSpec, "metric") || slices.Contains(inSpec, "behavior")) {
		name += "_v2beta2"
	}
	if beta, isBeta := betas[name]; isBeta {
		return Kind{newest(beta.apiVersion, beta.kind), Prefix + beta.successor}, true
	}

	version := "v1"
	if parts := versioned().FindStringSubmatch(name); parts != nil {
		name, version = parts[1], parts[2]
	}
	resource := schema.Newest().ResourceCalled(version, strings.ReplaceAll(name, "_", ""))
	return Kind{Resource: resource}, resource != nil
}

// newest gives a kind as the last release that served it had it. Of one that no known release serves, only the metadata is known.
func newest(apiVersion, kind string) *schema.Resource {
	for _, release := range slices.Backward(schema.Releases()) {
		if resource := release.Resource(apiVersion, kind); resource != nil {
			return resource
		}
	}
	group, version := schema.SplitAPIVersion(apiVersion)
	metadata := schema.Field{Name: "metadata", Type: schema.Newest().ObjectMeta()}
	return &schema.Resource{Group: group, Version: version, Kind: kind, Type: &schema.Type{Kind: schema.Object, Open: true, Fields: []schema.Field{metadata}}}
}
