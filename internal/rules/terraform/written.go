package terraform

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/provider"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Weigh gives the severity of a fault in a kubernetes_manifest that is written in a Terraform file, or "" where it is none there.
// Its path is that of a finding, and computed has those of the resource's computed_fields.
func (t *Target) Weigh(f *rule.Fault, path string, isInHCL bool, computed []string) rule.Severity {
	isComputed := slices.ContainsFunc(computed, func(field string) bool { return strings.HasPrefix(path, field) })
	neverSettles := f.Rule == unmanaged && f.Severity == rule.Warning
	switch {
	case isComputed && (f.Rule == rewritten || neverSettles):
		return ""
	case !t.converts(f):
		return f.Severity
	case losesSpelling(f.Node, isInHCL):
		return rule.Warning
	}
	return ""
}

// WeighTyped is Weigh for a resource such as kubernetes_service_v1, whose document has been converted as the provider does.
func WeighTyped(f *rule.Fault) rule.Severity {
	switch f.Rule.Name {
	case "apply-size":
		return ""
	case "file-mode":
		// The provider reads a mode as octal, so one that is valid is as meant.
		if f.Severity == rule.Warning {
			return ""
		}
	case "version-skew":
		return rule.Warning // the server drops the field, and does not refuse it
	case "string-wanted":
		return rule.Warning // only a number that loses its spelling is left unconverted
	}
	return f.Severity
}

// converts reports whether the provider gives a value the type that its field wants.
func (t *Target) converts(f *rule.Fault) bool {
	n := f.Node
	switch f.Rule.Name {
	case "string-wanted":
		return true
	case "number-wanted":
		return syntax.IsDigits(strings.TrimPrefix(n.Text, "-"))
	case "boolean-wanted":
		return n.Kind == syntax.String && (n.Text == "true" || n.Text == "false")
	case "int-or-string":
		return t.Workloads == nil && n.Kind == syntax.String && syntax.IsDigits(n.Text)
	}
	return false
}

// losesSpelling matches such as 1.10 and yes, which Terraform turns into another text.
func losesSpelling(n *syntax.Node, isInHCL bool) bool {
	switch n.Kind {
	case syntax.Float:
		return provider.LosesSpelling(n)
	case syntax.Int:
		number, _ := n.Int()
		return !isInHCL && strconv.FormatInt(number, 10) != n.Text
	case syntax.Bool:
		return strconv.FormatBool(n.True()) != n.Text
	}
	return false
}
