package decode

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Reconcile leaves one fault for each cause. The first `walked` faults are the
// walk's, which says more than a later pass does about the same value.
func Reconcile(s *rule.Subject, walked int) {
	if walked > 0 && walked < len(s.Faults) {
		dropEchoes(s, walked)
	}
	s.Faults = slices.DeleteFunc(s.Faults, func(f rule.Fault) bool { return isEncrypted(f.Node) })
	for i := range s.Faults {
		if f := &s.Faults[i]; f.Severity == rule.Error && isPlaceholder(f.Node) && f.Rule != duplicateKey {
			f.Rule, f.Fix = placeholder, nil
			f.Message = named(f.Node) + " holds a placeholder, and the field cannot take that text"
		}
	}
}

func dropEchoes(s *rule.Subject, walked int) {
	byNode := make(map[*syntax.Node]*rule.Fault, walked)
	misspelt := map[*syntax.Node]bool{}
	for i := range walked {
		f := &s.Faults[i]
		byNode[f.Node] = f
		if f.Rule == fieldName || f.Rule == unknownField && f.Fix != nil || f.Rule == yamlKey {
			misspelt[f.Node.Parent.Parent] = true
		}
	}
	later := slices.DeleteFunc(s.Faults[walked:], func(f rule.Fault) bool {
		first := byNode[f.Node]
		if first == nil || first.Rule == residue || first.Rule == refusedEmpty && first.Severity == rule.Warning {
			return f.Rule == rule.Required && misspelt[f.Node]
		}
		if f.Severity == rule.Error {
			first.Severity = rule.Error
		}
		// The server would refuse the empty value in its right shape too.
		if first.Rule == emptyShape && first.Fix != nil && f.Severity == rule.Error {
			first.Remove(rule.Unsafe)
		}
		return true
	})
	s.Faults = s.Faults[:walked+len(later)]
}
