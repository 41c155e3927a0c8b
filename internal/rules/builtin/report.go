package builtin

import (
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/migrate"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// place is the node to point at. For an unset field it is the null or the empty
// value that stands for it, or else the map that lacks the key.
func (f field) place() (n *syntax.Node, missing []string) {
	if !f.isUnset() {
		return f.node, nil
	}
	if n := f.node.Get(f.unset); n != nil {
		return n, nil
	}
	return f.node, []string{f.unset}
}

func (f field) name() string {
	if f.isUnset() {
		return f.unset
	}
	return rule.Label(f.node)
}

// shown is the field's name with its value, if that is a scalar.
func (f field) shown() string {
	if n, missing := f.place(); missing == nil && n.IsScalar() {
		return f.name() + " " + rule.Show(n)
	}
	return f.name()
}

func (f field) report(r *rule.Rule, message string) *rule.Fault {
	n, missing := f.place()
	fault := f.subject.Errorf(r, n, "%s", message)
	fault.Missing = missing
	if missing != nil {
		migrate.OldDefault(f.subject, fault)
	} else if r == rule.DuplicateItem {
		fault.RemoveCopy()
	}
	return fault
}

// fail reports the field, with a complaint that follows its name and value.
func (f field) fail(r *rule.Rule, complaint string) {
	if f.node != nil {
		f.report(r, f.shown()+" "+complaint)
	}
}

// malformed is fail for a value that is there, and invalid in itself.
func (f field) malformed(complaint string) *rule.Fault {
	fault := f.report(rule.InvalidValue, f.shown()+" "+complaint)
	fault.IsOfOneValue = true
	return fault
}

// invalidIf reports a field that is set, if a condition holds.
func (f field) invalidIf(condition bool, complaint string) field {
	if condition && f.isSet() {
		f.fail(rule.InvalidValue, complaint)
	}
	return f
}

// conflictIf is invalidIf for a value that is wrong only beside another.
func (f field) conflictIf(condition bool, complaint string) field {
	if condition && f.isSet() {
		f.fail(conflict, complaint)
	}
	return f
}

// warn is fail for what the server takes.
func (f field) warn(r *rule.Rule, complaint string) {
	if f.node != nil {
		f.report(r, f.shown()+" "+complaint).Severity = rule.Warning
	}
}

// warnIf reports a field that is set, if a condition holds.
func (f field) warnIf(condition bool, r *rule.Rule, complaint string) field {
	if condition && f.isSet() {
		f.warn(r, complaint)
	}
	return f
}
