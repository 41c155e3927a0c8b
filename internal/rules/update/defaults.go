package update

import (
	"cmp"
	"path"
	"strings"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// side picks the earlier or the new value of a pair.
type side func(*pair) *syntax.Node

// orDefault gives what the server puts in the place of a value that is unset, or else the value.
func (p *pair) orDefault(n *syntax.Node, of side) *syntax.Node {
	// Nothing is filled into an object that is behind a pointer and is not there.
	hasNoHolder := of(p.up) == nil && p.up.keepsZero
	if !p.isUnset(n) || hasNoHolder {
		return n
	}
	field := p.up.t.Name + "." + p.name
	if derived := p.derivedDefault(field, of); derived != nil {
		return derived
	}
	if text, hasDefault := constantDefault(field, p.subject.Kind == "Pod"); hasDefault {
		return new(syntax.Parser).YAML(text).Root
	}
	return n
}

// isUnset also takes a zero, where the server cannot tell that from an absent value.
func (p *pair) isUnset(n *syntax.Node) bool {
	if n == nil || p.keepsZero {
		return n == nil
	}
	if n.IsScalar() {
		return valueOf(n, p.t) == ""
	}
	return n.IsEmpty() && p.t.Kind != schema.Object
}

// derivedDefault is for the defaults that follow from another field.
func (p *pair) derivedDefault(field string, of side) *syntax.Node {
	holder, isPod := of(p.up), p.subject.Kind == "Pod"
	switch field {
	case "Container.imagePullPolicy":
		return pullPolicyOf(holder.Get("image").Str())
	case "ImageVolumeSource.pullPolicy":
		return pullPolicyOf(holder.Get("reference").Str())
	case "PodSpec.serviceAccountName":
		return p.twin(holder, "serviceAccount")
	case "PersistentVolumeClaimSpec.dataSource":
		return p.twin(holder, "dataSourceRef")
	case "PersistentVolumeClaimSpec.dataSourceRef":
		return p.twin(holder, "dataSource")
	case "NodeSpec.podCIDR":
		return cmp.Or(firstOf(holder.Get("podCIDRs")), p.before)
	}
	switch {
	case isPod && field == "ContainerPort.hostPort":
		container := p.up.up.up
		podSpec := container.up.up
		if of(podSpec).Get("hostNetwork").True() {
			return holder.Get("containerPort")
		}
	case isPod && p.up.name == "requests" && p.up.up.t.Name == "ResourceRequirements":
		return of(p.up.up).At("limits", p.name)
	}
	return nil
}

// twin is for two fields that the server fills from each other. The one that was never written keeps the value for both.
func (p *pair) twin(holder *syntax.Node, key string) *syntax.Node {
	if other := holder.Get(key); other.IsSet() || p.up.applied.Get(key) != nil {
		return unlessNull(other)
	}
	return p.before
}

func pullPolicyOf(image string) *syntax.Node {
	name, _, hasDigest := strings.Cut(image, "@")
	_, tag, hasTag := strings.Cut(path.Base(name), ":")
	if tag == "latest" || !hasTag && !hasDigest {
		return &syntax.Node{Kind: syntax.String, Text: "Always"}
	}
	return &syntax.Node{Kind: syntax.String, Text: "IfNotPresent"}
}

// constantDefault gives YAML for a field, which is named with its Go type.
func constantDefault(field string, isPod bool) (text string, hasDefault bool) {
	text, hasDefault = defaults[field]
	if !hasDefault && isPod {
		text, hasDefault = podDefaults[field]
	}
	return text, hasDefault
}

// podDefaults are not given to a template.
var podDefaults = map[string]string{
	"PodSpec.enableServiceLinks": "true",
	"PodSpec.preemptionPolicy":   "PreemptLowerPriority",
	"PodSpec.priority":           "0",
}

// defaults has only those within fields that cannot change.
var defaults = map[string]string{
	"PodSpec.dnsPolicy":                     "ClusterFirst",
	"PodSpec.restartPolicy":                 "Always",
	"PodSpec.schedulerName":                 "default-scheduler",
	"PodSpec.securityContext":               "{}",
	"PodSpec.terminationGracePeriodSeconds": "30",

	"Container.terminationMessagePath":   "/dev/termination-log",
	"Container.terminationMessagePolicy": "File",
	"ContainerPort.protocol":             "TCP",
	"ObjectFieldSelector.apiVersion":     "v1",
	"FileKeySelector.optional":           "false",

	"Probe.timeoutSeconds":   "1",
	"Probe.periodSeconds":    "10",
	"Probe.successThreshold": "1",
	"Probe.failureThreshold": "3",
	"HTTPGetAction.path":     "/",
	"HTTPGetAction.scheme":   "HTTP",
	"GRPCAction.service":     "''",

	"ConfigMapVolumeSource.defaultMode":               "420",
	"DownwardAPIVolumeSource.defaultMode":             "420",
	"ProjectedVolumeSource.defaultMode":               "420",
	"SecretVolumeSource.defaultMode":                  "420",
	"ServiceAccountTokenProjection.expirationSeconds": "3600",
	"HostPathVolumeSource.type":                       "''",
	"ISCSIVolumeSource.iscsiInterface":                "default",
	"ISCSIPersistentVolumeSource.iscsiInterface":      "default",
	"RBDVolumeSource.pool":                            "rbd",
	"RBDVolumeSource.user":                            "admin",
	"RBDVolumeSource.keyring":                         "/etc/ceph/keyring",
	"RBDPersistentVolumeSource.pool":                  "rbd",
	"RBDPersistentVolumeSource.user":                  "admin",
	"RBDPersistentVolumeSource.keyring":               "/etc/ceph/keyring",
	"AzureDiskVolumeSource.cachingMode":               "ReadWrite",
	"AzureDiskVolumeSource.fsType":                    "ext4",
	"AzureDiskVolumeSource.kind":                      "Shared",
	"AzureDiskVolumeSource.readOnly":                  "false",

	"PersistentVolumeClaimSpec.volumeMode": "Filesystem",
	"PersistentVolumeClaimStatus.phase":    "Pending",
	"PersistentVolumeSpec.volumeMode":      "Filesystem",
	"StorageClass.reclaimPolicy":           "Delete",
	"StorageClass.volumeBindingMode":       "Immediate",
	"CSIDriverSpec.attachRequired":         "true",
	"CSIDriverSpec.fsGroupPolicy":          "ReadWriteOnceWithFSType",
	"CSIDriverSpec.podInfoOnMount":         "false",
	"CSIDriverSpec.volumeLifecycleModes":   "[Persistent]",

	"StatefulSetSpec.podManagementPolicy":           "OrderedReady",
	"StatefulSetSpec.revisionHistoryLimit":          "10",
	"JobSpec.completionMode":                        "NonIndexed",
	"PodFailurePolicyOnPodConditionsPattern.status": "'True'",

	"ExactDeviceRequest.allocationMode": "ExactCount",
	"ExactDeviceRequest.count":          "1",
	"DeviceSubRequest.allocationMode":   "ExactCount",
	"DeviceSubRequest.count":            "1",

	"PriorityClass.preemptionPolicy": "PreemptLowerPriority",
	"RoleRef.apiGroup":               "rbac.authorization.k8s.io",
	"Secret.type":                    "Opaque",
}
