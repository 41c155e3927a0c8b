package deployed

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// A switch is a field that decides which others are allowed, such as a Service's type. It is open where its value is not known, or it may be absent.

// isUnderOpenSwitch looks around and above a fault.
func (m *member) isUnderOpenSwitch(f *rule.Fault) bool {
	var from *syntax.Node
	for n := f.Node; n != nil; from, n = n, n.Parent {
		for entry := range n.Children() {
			if entry != from && m.isOpen(entry, f) && mayDecide(entry, f) {
				return true
			}
		}
	}
	// A name or an annotation may have to agree with the spec.
	isInMetadata := from != nil && slices.Index(syntax.StepsTo(f.Node), "metadata") == 0 && !f.IsAbsence()
	return isInMetadata && from.Get("spec").HasChild(isUnknown)
}

func (m *member) isOpen(n *syntax.Node, f *rule.Fault) bool {
	if decidesFromWithin(n.Name(), f) {
		return m.MayLack(n) || m.holdsOpen(n)
	}
	isWhole := strings.HasPrefix(n.Text, "${") && strings.HasSuffix(n.Text, "}")
	mayBeEnum := isUnknown(n) && unicode.IsUpper(rune(n.Text[0]))
	return m.MayLack(n) || isWhole || mayBeEnum
}

// decidesFromWithin reports whether the fields of a map may be switches for those around it.
func decidesFromWithin(name string, f *rule.Fault) bool {
	switch name {
	case "securityContext":
		return f.Stage == rule.Admit || !f.IsAbsence()
	case "resources":
		return f.Stage == rule.Admit
	}
	return name == "os"
}

// decidesNothing has the fields whose values have no say in what the others may be.
var decidesNothing = []string{
	"affinity", "args", "automountServiceAccountToken", "command", "concurrencyPolicy", "defaultBackend", "env", "envFrom", "failedJobsHistoryLimit",
	"host", "hostAliases", "image", "imagePullPolicy", "imagePullSecrets", "ingressClassName", "lifecycle", "livenessProbe", "nodeSelector",
	"priorityClassName", "readinessProbe", "replicas", "revisionHistoryLimit", "runtimeClassName", "schedule", "selector", "serviceAccountName",
	"startupProbe", "storageClassName", "successfulJobsHistoryLimit", "suspend", "targetPort", "terminationGracePeriodSeconds", "tls", "tolerations",
	"topologySpreadConstraints", "volumeMounts", "volumes", "workingDir",
}

func mayDecide(n *syntax.Node, f *rule.Fault) bool {
	switch {
	case n.Key == nil:
		// Of two ports, each needs a name.
		return f.Stage == rule.Admit || n.Parent.Name() == "ports" && f.IsAbsence()
	case n.Parent.Name() == "metadata":
		return false
	case n.Name() == "value":
		return n.Parent == f.Node.Parent && f.Node.Name() != "name"
	case n.Name() == "name":
		return f.Node.Name() == "number" // an Ingress names a port by one of the two
	case f.Stage == rule.Admit:
		return n.Name() != "image"
	}
	return !slices.Contains(decidesNothing, n.Name())
}
