package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/test/apiserver"
)

// The mutants have the common kinds. These are the others, with what the server needs to get as far as their metadata.
func TestANegativeGenerationIsRefusedJustWhereWeSaySo(t *testing.T) {
	s, e := apiserver.Shared(t, newest), newEngine(t, newest)
	for _, c := range []struct{ apiVersion, kind, rest string }{
		{"v1", "Event", "involvedObject: {namespace: default}"},
		{"v1", "Node", ""},
		{"v1", "PodTemplate", ""},
		{"apps/v1", "ControllerRevision", "data: {a: b}"},
		{"apps/v1", "ReplicaSet", ""},
		{"admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", ""},
		{"admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", ""},
		{"certificates.k8s.io/v1", "CertificateSigningRequest", ""},
		{"coordination.k8s.io/v1", "Lease", ""},
		{"discovery.k8s.io/v1", "EndpointSlice", "addressType: IPv4"},
		{"flowcontrol.apiserver.k8s.io/v1", "FlowSchema", ""},
		{"flowcontrol.apiserver.k8s.io/v1", "PriorityLevelConfiguration", ""},
		{"networking.k8s.io/v1", "IPAddress", ""},
		{"networking.k8s.io/v1", "ServiceCIDR", ""},
		{"node.k8s.io/v1", "RuntimeClass", "handler: runc"},
		{"resource.k8s.io/v1", "DeviceClass", ""},
		{"resource.k8s.io/v1", "ResourceClaim", ""},
		{"resource.k8s.io/v1", "ResourceClaimTemplate", ""},
		{"resource.k8s.io/v1", "ResourceSlice", ""},
		{"storage.k8s.io/v1", "CSIDriver", "spec: {}"},
		{"storage.k8s.io/v1", "CSINode", ""},
		{"storage.k8s.io/v1", "CSIStorageCapacity", "storageClassName: fast"},
		{"storage.k8s.io/v1", "VolumeAttachment", ""},
		{"storage.k8s.io/v1", "VolumeAttributesClass", ""},
	} {
		document := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: web, generation: -1}\n%s\n", c.apiVersion, c.kind, c.rest)
		answer := s.Create(t, []byte(document))
		isFound := slices.ContainsFunc(judge(t, e, document).Findings, func(f finding.Finding) bool { return f.Path == "metadata.generation" })
		if isFound != strings.Contains(answer.Message, "metadata.generation") {
			t.Errorf("we find it in a %s: %t, and the server says %.300v", c.kind, isFound, answer)
		}
	}
}
