package stored

import (
	_ "embed"
	"sync"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

//go:embed constants.yaml
var constantsText string

var constants = sync.OnceValue(func() syntax.Finder { return new(syntax.Parser).YAML(constantsText).Root.Finder() })

// Constant gives the default of a field of a built-in type, such as PodSpec, where that hangs on nothing else.
// It is nil where there is none. The node is shared, and must not be changed.
func Constant(typeName, field string) *syntax.Node { return constants().Get(typeName).Get(field) }

func (p part) fillDefaults() {
	for constant := range constants().Get(p.t.Name).Children() {
		p.fill(constant.Name(), constant)
	}
	// A struct that is behind no pointer is always there, and so it gets its defaults.
	for _, field := range p.t.Fields {
		if field.Type.Kind == schema.Object && !field.Pointer && !p.has(field.Name) {
			p.fill(field.Name, emptyMap())
		}
	}
	if derive := derivationOf(p.t.Name); derive != nil {
		derive(p)
	}
}

// derivationOf is for the defaults that hang on another field, or on the release.
func derivationOf(typeName string) func(part) {
	switch typeName {
	case "Pod":
		return pod
	case "PodSpec":
		return podSpec
	case "Container", "EphemeralContainer":
		return container
	case "Volume":
		return volume
	case "ImageVolumeSource":
		return imageVolume

	case "DeploymentStrategy", "DaemonSetUpdateStrategy":
		return rollingUpdate
	case "StatefulSetSpec":
		return statefulSetSpec
	case "StatefulSetUpdateStrategy":
		return statefulSetStrategy
	case "ReplicationController":
		return replicationController
	case "Job":
		return job
	case "HorizontalPodAutoscalerSpec":
		return autoscalerSpec

	case "ServiceSpec":
		return serviceSpec
	case "ServicePort":
		return servicePort
	case "NetworkPolicySpec":
		return networkPolicySpec

	case "Secret":
		return secret
	case "Namespace":
		return namespace
	case "NodeSpec":
		return nodeSpec
	case "LimitRangeItem":
		return limitRangeItem
	case "CSIDriverSpec":
		return csiDriverSpec
	case "Subject":
		return subject
	case "CustomResourceDefinitionNames":
		return definitionNames
	case "CustomResourceConversion":
		return conversion
	case "ExactDeviceRequest", "DeviceSubRequest":
		return deviceRequest
	}
	return nil
}
