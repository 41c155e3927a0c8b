// Package gate knows the feature gates that change what the server accepts.
package gate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/schema"
)

// Gate is the name of a feature gate.
type Gate string

// The gates that a rule asks about.
const (
	ContainerRestartRules              Gate = "ContainerRestartRules"
	ContainerStopSignals               Gate = "ContainerStopSignals"
	CrossNamespaceVolumeDataSource     Gate = "CrossNamespaceVolumeDataSource"
	EnvFiles                           Gate = "EnvFiles"
	HostnameOverride                   Gate = "HostnameOverride"
	HPAConfigurableTolerance           Gate = "HPAConfigurableTolerance"
	HPAScaleToZero                     Gate = "HPAScaleToZero"
	ImageVolume                        Gate = "ImageVolume"
	MaxUnavailableStatefulSet          Gate = "MaxUnavailableStatefulSet"
	MutableJobResources                Gate = "MutablePodResourcesForSuspendedJobs"
	MutablePVNodeAffinity              Gate = "MutablePVNodeAffinity"
	PodLevelResources                  Gate = "PodLevelResources"
	PreferSameTrafficDistribution      Gate = "PreferSameTrafficDistribution"
	RelaxedEnvironmentVariables        Gate = "RelaxedEnvironmentVariableValidation"
	RelaxedServiceNames                Gate = "RelaxedServiceNameValidation"
	RestartAllContainers               Gate = "RestartAllContainersOnContainerExits"
	SELinuxMount                       Gate = "SELinuxMount"
	SidecarContainers                  Gate = "SidecarContainers"
	StatefulSetRecreateStrategy        Gate = "StatefulSetRecreateStrategy"
	StrictIPCIDRValidation             Gate = "StrictIPCIDRValidation"
	TaintTolerationComparisonOperators Gate = "TaintTolerationComparisonOperators"
	UserNamespacesHostNetworkSupport   Gate = "UserNamespacesHostNetworkSupport"
)

// onFrom gives the first release that has a gate on by default, or 0.
func onFrom(g Gate) schema.Release {
	switch g {
	case SidecarContainers:
		return 29
	case RelaxedEnvironmentVariables:
		return 32
	case PodLevelResources, PreferSameTrafficDistribution:
		return 34
	case ContainerRestartRules, EnvFiles, HostnameOverride, HPAConfigurableTolerance, ImageVolume:
		return 35
	case MutableJobResources, RelaxedServiceNames, RestartAllContainers, StrictIPCIDRValidation:
		return 36
	case HPAScaleToZero, MaxUnavailableStatefulSet, SELinuxMount:
		return 37
	case StatefulSetRecreateStrategy:
		return 38
	}
	return 0
}

// Set has the gates that a cluster switches on or off. It may be nil.
type Set map[Gate]bool

// IsOn reports whether a gate is on in a release.
func (s Set) IsOn(g Gate, r schema.Release) bool {
	if isOn, isSet := s[g]; isSet {
		return isOn
	}
	return onFrom(g) != 0 && r >= onFrom(g)
}

// Parse reads pairs such as "HPAScaleToZero=true". It takes any name, so that a cluster's whole list can be pasted.
func Parse(pairs []string) (Set, error) {
	s := Set{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		isOn, err := strconv.ParseBool(strings.TrimSpace(value))
		if err != nil || strings.TrimSpace(name) == "" {
			return nil, fmt.Errorf("a feature gate is written as Name=true or Name=false, and not as %q", pair)
		}
		s[Gate(strings.TrimPrefix(strings.TrimSpace(name), "kube:"))] = isOn
	}
	return s, nil
}
