package builtin

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/migrate"
	"github.com/kubetrue/kubetrue/internal/schema"
)

var deprecated = &rule.Rule{
	Name:         "deprecated",
	Summary:      "An API version, field, label or annotation is on its way out",
	Problem:      "The server says so in a warning, or a later release no longer has it. Use these findings to plan an upgrade, or switch the rule off.",
	Server:       "Stores the object.",
	Aside:        true,
	Example:      rule.Example{Before: rule.PodWith("nodeSelector: {beta.kubernetes.io/os: linux}"), After: rule.PodWith("nodeSelector: {kubernetes.io/os: linux}")},
	IsOccasional: true,
}

// isDeprecated reports a field that is set, with some advice.
func (f field) isDeprecated(advice string) {
	if f.isSet() {
		name := f.name()
		if f.node.IsKey() {
			name = rule.Show(f.node)
		}
		f.report(deprecated, name+" is deprecated; "+advice).Severity = rule.Warning
	}
}

// laterRemoval is for a version that is served by default. The others have a warning of their own.
func laterRemoval(root field) {
	s := root.subject
	if s.Resource.Version == "v1" || s.Resource.Optional {
		return
	}
	for later := s.Release + 1; later <= schema.Newest(); later++ {
		if later.Resource(s.APIVersion, s.Kind) != nil {
			continue
		}
		version := root.get("apiVersion")
		f := version.report(deprecated, version.shown()+" is removed in Kubernetes "+later.String())
		f.Severity = rule.Warning
		if why, _ := later.Unserved(s.APIVersion, s.Kind); why.Kind == s.Kind {
			f.Message += "; use " + why.APIVersion
			migrate.Offer(s, f, why.APIVersion, rule.Unsafe)
		}
		return
	}
}

var oldNodeLabels = map[string]string{
	"beta.kubernetes.io/arch":                  "kubernetes.io/arch",
	"beta.kubernetes.io/os":                    "kubernetes.io/os",
	"beta.kubernetes.io/instance-type":         "node.kubernetes.io/instance-type",
	"failure-domain.beta.kubernetes.io/region": "topology.kubernetes.io/region",
	"failure-domain.beta.kubernetes.io/zone":   "topology.kubernetes.io/zone",
	"node-role.kubernetes.io/master":           "node-role.kubernetes.io/control-plane",
}

// nodeLabel takes a key or a value that names one.
func nodeLabel(f field) {
	if successor := oldNodeLabels[f.text()]; successor != "" {
		// Old nodes may have only the old label.
		fault := f.subject.Warnf(deprecated, f.node, "the node label %s is deprecated; use %s", rule.Show(f.node), successor)
		switch {
		case f.text() == "node-role.kubernetes.io/master": // its value may differ too, and both are often listed
		case !f.node.IsKey():
			fault.ReplaceString(rule.Unsafe, successor)
		case f.node.Parent.Parent.Get(successor) == nil:
			fault.Rename(rule.Unsafe, successor)
		}
	}
}

func nodeLabels(selector field) {
	labels(selector)
	for label := range selector.entries() {
		nodeLabel(label.key())
	}
}

// deadSources has the release from which each kind of volume no longer works.
var deadSources = map[string]string{
	"photonPersistentDisk": "1.16", "scaleIO": "1.22", "flocker": "1.25", "storageos": "1.25", "quobyte": "1.25",
	"glusterfs": "1.26", "cephfs": "1.31", "rbd": "1.31", "gitRepo": "1.33",
}

func deadSource(source field) {
	if release := deadSources[source.node.Name()]; release != "" {
		source.key().isDeprecated("such a volume does not work from " + release + " on")
	}
}

func oldPodAnnotation(annotation, spec field) {
	key := annotation.node.Name()
	switch {
	case key == "scheduler.alpha.kubernetes.io/critical-pod":
		annotation.key().isDeprecated("it has no effect, so use priorityClassName")
	case key == "security.alpha.kubernetes.io/sysctls", key == "security.alpha.kubernetes.io/unsafe-sysctls":
		annotation.key().isDeprecated("it has no effect, so use securityContext.sysctls")
	case key == podSeccomp, strings.HasPrefix(key, containerSeccomp):
		if profileFor(key, spec, "seccompProfile").isUnset() {
			annotation.key().isDeprecated("it has no effect from 1.27 on, so use securityContext.seccompProfile")
		}
	case strings.HasPrefix(key, containerAppArmor):
		if profileFor(key, spec, "appArmorProfile").isUnset() {
			annotation.key().since(30).isDeprecated("use securityContext.appArmorProfile")
		}
	}
}

// oldAnnotation reports a deprecated annotation in an object's own metadata.
func oldAnnotation(root field, key, advice string) {
	if annotation := root.at("metadata", "annotations").ptr(key); annotation.isSet() {
		annotation.key().isDeprecated(advice)
	}
}
