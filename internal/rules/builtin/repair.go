package builtin

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// The repairs here chain as the checks do. Each follows the check whose fault it repairs, and does nothing where that has passed.

// fault gives the one that a check has just reported of the field, if that is of a rule and has no fix yet. Else it gives nil.
func (f field) fault(r *rule.Rule) *rule.Fault {
	if f.node == nil {
		return nil
	}
	latest := f.subject.Latest()
	if latest == nil || latest.Rule != r || latest.Stage != rule.Validate || latest.Fix != nil {
		return nil
	}
	n, missing := f.place()
	if latest.Node != n || !slices.Equal(latest.Missing, missing) {
		return nil
	}
	return latest
}

// absence gives the fault of a map that lacks just that key, or nil. An empty value may be what a template has left.
func (f field) absence(key string) *rule.Fault {
	if fault := f.fault(rule.Required); fault != nil && fault.Missing != nil && f.unset == key {
		return fault
	}
	return nil
}

// orAdd writes the usual value, which is JSON, for a field that is required. That is always a guess.
func (f field) orAdd(key, json string) field {
	if fault := f.absence(key); fault != nil {
		fault.Repair(rule.Unsafe, "add "+key+": "+json, edit.Insert(f.node, json, key))
	}
	return f
}

// orWrite replaces a text that a rule has refused.
func (f field) orWrite(r *rule.Rule, safety rule.Safety, text string) field {
	if fault := f.fault(r); fault != nil {
		fault.ReplaceString(safety, text)
	}
	return f
}

// orRemove takes away a field that is forbidden. Mostly the other field may be the wrong one, and that is unsafe.
func (f field) orRemove(safety rule.Safety) field {
	if fault := f.fault(conflict); fault != nil {
		fault.Remove(safety)
	}
	return f
}

var toDashes = strings.NewReplacer("_", "-", " ", "-")

// respell offers the nearest text that has a format. A new name is unsafe, since others may refer to the old one.
func respell(fault *rule.Fault, form *format) {
	n := fault.Node
	if n.Kind != syntax.String || n.IsKey() {
		return
	}
	text, safety := strings.ToLower(strings.TrimSpace(n.Text)), rule.Unsafe
	switch form {
	case subdomain, dnsLabel, dns1035Label, portName:
		// Such as YOUR_NAME, which is yet to be replaced.
		if strings.Contains(text, "_") && n.Text == strings.ToUpper(n.Text) {
			return
		}
		text = toDashes.Replace(text)
	case wildcardHost:
		text = strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(text, "https://"), "http://"), "/")
		// DNS knows no case.
		safety = rule.SafeIf(strings.EqualFold(text, n.Text))
	case cidr:
		text += map[string]string{"IPv4": "/32", "IPv6": "/128"}[familyOf(text)]
	case subPath:
		text = strings.TrimLeft(n.Text, "/")
	default:
		return
	}
	if text != "" && form.matches(text) {
		fault.ReplaceString(safety, text)
	}
}
