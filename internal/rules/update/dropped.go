package update

import "github.com/kubetrue/kubetrue/internal/gate"

// isDropped reports whether the server throws a field away, so that it is the same whatever is written.
func (p *pair) isDropped() bool {
	switch p.up.t.Name + "." + p.name {
	case "PersistentVolumeClaim.apiVersion", "PersistentVolumeClaim.kind":
		return true // where the claim is a part of another object
	case "PodSpec.serviceAccount":
		return true // serviceAccountName wins
	case "Container.restartPolicy":
		if p.isOfSidecar() {
			return p.isOff(gate.SidecarContainers)
		}
		return p.isOff(gate.ContainerRestartRules)
	case "Container.restartPolicyRules":
		return p.isOff(gate.ContainerRestartRules)
	case "Lifecycle.stopSignal":
		return p.isOff(gate.ContainerStopSignals)
	case "EnvVarSource.fileKeyRef":
		return p.isOff(gate.EnvFiles)
	case "PodSpec.hostnameOverride":
		return p.isOff(gate.HostnameOverride)
	case "PodSpec.resources":
		return p.isOff(gate.PodLevelResources)
	case "VolumeProjection.podCertificate", "VolumeProjection.clusterTrustBundle", "DeviceConstraint.distinctAttribute",
		"ExactDeviceRequest.capacity", "ExactDeviceRequest.tolerations", "DeviceSubRequest.capacity", "DeviceSubRequest.tolerations":
		return true // it may be, since their gates are not known here
	}
	return false
}

func (p *pair) isOfSidecar() bool {
	return p.up.label() == "initContainers" && (p.before.Str() == "Always" || p.after.Str() == "Always")
}

func (c *Change) isOff(g gate.Gate) bool { return !c.subject.Gates.IsOn(g, c.subject.Release) }
