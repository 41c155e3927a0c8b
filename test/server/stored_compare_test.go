package server_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// The server sets these whatever is written.
var owned = []string{"ObjectMeta.uid", "ObjectMeta.creationTimestamp", "ObjectMeta.generation", "ObjectMeta.managedFields"}

// The server takes these from the request, or allocates them, where they are not written.
var allocated = []string{
	"ObjectMeta.namespace", "ObjectMeta.name",
	"CertificateSigningRequestSpec.username", "CertificateSigningRequestSpec.groups", "CertificateSigningRequestSpec.uid", "CertificateSigningRequestSpec.extra",
	"ServiceSpec.clusterIP", "ServiceSpec.clusterIPs", "ServiceSpec.ipFamilies", "ServiceSpec.healthCheckNodePort", "ServicePort.nodePort",
}

// A Job or a DaemonSet gets these labels and annotations for its controller.
var marks = []string{
	"controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name", "batch.kubernetes.io/job-tracking",
	"deprecated.daemonset.template.generation",
}

// gated has the first release that keeps a field with its default gates. We keep it in all, since a cluster may have the gate on.
var gated = map[string]schema.Release{
	"Endpoint.hints": 24,
	"PersistentVolumeClaimSpec.dataSourceRef": 24,
	"PodSpec.os": 24,
	"JSONSchemaProps.x-kubernetes-validations":             25,
	"ObjectMeta.clusterName":                               25,
	"Probe.terminationGracePeriodSeconds":                  25,
	"JobSpec.podFailurePolicy":                             26,
	"TopologySpreadConstraint.nodeAffinityPolicy":          26,
	"TopologySpreadConstraint.nodeTaintsPolicy":            26,
	"CSIPersistentVolumeSource.nodeExpandSecretRef":        27,
	"MetricSpec.containerResource":                         27,
	"StatefulSetSpec.persistentVolumeClaimRetentionPolicy": 27,
	"TopologySpreadConstraint.matchLabelKeys":              27,
	"TopologySpreadConstraint.minDomains":                  27,
	"LifecycleHandler.sleep":                               30,
	"PodAffinityTerm.matchLabelKeys":                       31,
	"PodAffinityTerm.mismatchLabelKeys":                    31,
	"JobSpec.managedBy":                                    32,
	"Container.resizePolicy":                               33,
	"PodSecurityContext.supplementalGroupsPolicy":          33,
	"PodSpec.hostUsers":                                    33,
	"SecurityContext.procMount":                            33,
	"PersistentVolumeClaimSpec.volumeAttributesClassName":  34,
	"PersistentVolumeSpec.volumeAttributesClassName":       34,
	"PodSpec.resourceClaims":                               34,
	"PodSpec.resources":                                    34,
	"ResourceRequirements.claims":                          34,
	"Container.restartPolicyRules":                         afterNewest,
	"EnvVarSource.fileKeyRef":                              afterNewest,
	"Lifecycle.stopSignal":                                 afterNewest,
	"PodSpec.hostnameOverride":                             afterNewest,
	"RollingUpdateStatefulSetStrategy.maxUnavailable":      afterNewest,
	"TypedObjectReference.namespace":                       afterNewest,
	"Volume.image":                                         afterNewest,
	"VolumeProjection.clusterTrustBundle":                  afterNewest,
	"VolumeProjection.podCertificate":                      afterNewest,
}

const afterNewest = 35

// storedField is a place in an object.
type storedField struct {
	// id is such as "PodSpec.volumes". An item, or the entry of a map, has that of its field.
	path, id, name string
	t              *schema.Type
	written        *syntax.Node
	// isOptional is set where a zero in the answer differs from no value.
	isOptional, isUnknown bool
}

func (f storedField) below(n *syntax.Node) storedField {
	t := f.t
	if t.Kind == schema.Union {
		t = t.Choices[0]
	}
	part := storedField{path: f.path + "." + n.Step(), id: f.id, name: n.Name(), t: cmp.Or(t.Elem, &schema.Type{}), written: stepTo(f.written, n), isOptional: true}
	if field := t.Field(n.Name()); field != nil {
		part.id, part.t, part.isOptional = t.Name+"."+field.Name, field.Type, field.Pointer
	} else {
		part.isUnknown = t.Kind == schema.Object && t.Custom == nil && n.Key != nil
	}
	return part
}

// stepTo finds in one tree what n is in another.
func stepTo(holder, n *syntax.Node) *syntax.Node { return holder.Follow([]string{n.Step()}) }

// isAlteredBy reports whether the server drops something that we keep on purpose: a gated field, or an unknown one deep in a CRD.
func (f storedField) isAlteredBy(release schema.Release) bool {
	isSidecar := release >= 29 && f.written.Str() == "Always" && strings.Contains(f.path, ".initContainers.")
	isGated := release < gated[f.id] || f.id == "Container.restartPolicy" && !isSidecar
	if f.isUnknown || isGated && f.written.IsSet() {
		return true
	}
	return slices.ContainsFunc(slices.Collect(f.written.Children()), func(n *syntax.Node) bool { return f.below(n).isAlteredBy(release) })
}

// storedComparison finds where our stored object is not the server's answer. It uses nothing of package stored.
type storedComparison struct {
	root        storedField
	resource    *schema.Resource
	release     schema.Release
	differences []storedDifference
}

type storedDifference struct{ field, message string }

func (c *storedComparison) compare(f storedField, ours, theirs *syntax.Node) {
	switch {
	case ours == nil && c.isTheirsAlone(f, theirs):
	case f.name == "metrics" && c.release < 27 && c.resource.Group == "autoscaling" && ours.Len() > 1:
		// Such a server stores them in the form of v1, which moves that of the CPU and keeps only one of it.
	case ours.Type() >= syntax.Map && ours.Type() == theirs.Type():
		for n := range ours.Children() {
			c.compare(f.below(n), n, stepTo(theirs, n))
		}
		for n := range theirs.Children() {
			if stepTo(ours, n) == nil {
				c.compare(f.below(n), nil, n)
			}
		}
	case ours == nil || theirs == nil || !isSameValue(ours, theirs, f.t):
		message := fmt.Sprintf("%s (%s) is %.200s, and the server has %.200s", f.path, f.id, show(ours), show(theirs))
		c.differences = append(c.differences, storedDifference{f.id, message})
	}
}

// isTheirsAlone takes what only a server can fill in, and the zeros that Go prints for what is absent.
func (c *storedComparison) isTheirsAlone(f storedField, n *syntax.Node) bool {
	isWritten := f.written.Len() > 0 || f.written.Str() != "" && f.written.Str() != "0"
	isAllocated := !isWritten && (slices.Contains(allocated, f.id) || slices.Contains(marks, f.name))
	isStatus := f.path == c.root.path+".status" && (c.resource.Type.Custom == nil || c.resource.IgnoresStatus)
	// An old server repeats a Pod's seccompProfile in an annotation.
	isRepeated := c.release < 25 && c.resource.Kind == "Pod" && strings.Contains(f.name, "seccomp.security.alpha.kubernetes.io/")
	switch {
	case isAllocated, isRepeated, isStatus, slices.Contains(owned, f.id):
		return true
	case n.Kind == syntax.Null:
		return f.t.Custom == nil && (f.t.Kind != schema.Any || f.t.Name != "")
	case n.First != nil:
		return !slices.ContainsFunc(slices.Collect(n.Children()), func(child *syntax.Node) bool { return !c.isTheirsAlone(f.below(child), child) })
	}
	isZero := slices.Contains([]string{`""`, "0", "false", "{}", "[]"}, show(n)) || f.t.Kind == schema.Quantity && n.Text == "0"
	return isZero && !f.isOptional
}

func isSameValue(a, b *syntax.Node, t *schema.Type) bool {
	if t.Kind != schema.Quantity {
		return syntax.Equal(a, b)
	}
	first, firstErr := resource.ParseQuantity(a.Text)
	second, secondErr := resource.ParseQuantity(b.Text)
	return firstErr == nil && secondErr == nil && first.Cmp(second) == 0
}

func show(n *syntax.Node) string {
	if n == nil {
		return "absent"
	}
	text, _ := n.AppendJSON(nil) // it has been through JSON
	return string(text)
}
