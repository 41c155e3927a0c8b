package update

import (
	"fmt"
	"slices"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// fixed reports the first change in a field, outside the exceptions that difference takes.
func (p pair) fixed(exceptions ...string) {
	if changed := p.difference(exceptions...); changed != nil {
		changed.refuse(p.label() + " is fixed")
	}
}

// eachFixed is fixed for some fields of an object, each with a finding of its own.
func (p pair) eachFixed(keys ...string) {
	for _, key := range keys {
		p.get(key).fixed()
	}
}

// fixedOnceSet lets a field be filled in later.
func (p pair) fixedOnceSet() {
	if !p.isUnset(p.before) {
		p.fixed()
	}
}

// refuse reports a change, with the rule that it breaks.
func (p pair) refuse(because string) *rule.Fault {
	at := p.anchor
	isNewKey := p.before == nil && p.missing == nil && at.Key != nil
	if isNewKey {
		at = at.Key
	}
	f := p.subject.Errorf(Immutable, at, "%s, but once the %s exists, %s", p.describe(), p.subject.Kind, because)
	f.Missing = p.missing
	return f
}

func (p pair) describe() string {
	switch {
	case p.after == nil && p.name == "":
		return p.label() + " loses an item"
	case p.after == nil:
		return p.label() + " is removed"
	case p.before == nil && p.name == "":
		return p.label() + " gains an item"
	case p.before == nil:
		return p.label() + " is added"
	case p.before.IsScalar() && p.mayShowValues():
		return fmt.Sprintf("%s changes from %s to %s", p.label(), rule.Show(p.before), rule.Show(p.after))
	}
	return p.label() + " changes"
}

// mayShowValues rules out the kinds that hold credentials, since nothing has marked those in the earlier object.
func (p pair) mayShowValues() bool {
	private := []string{"Secret", "ConfigMap", "Pod", "Job", "PersistentVolume", "VolumeAttachment", "ControllerRevision", "ResourceClaim", "ResourceClaimTemplate"}
	return !p.anchor.IsSecret() && p.up.name != "parameters" && !slices.Contains(private, p.subject.Kind)
}

// label gives the name of a list for its items.
func (p pair) label() string {
	if p.name == "" && p.up != nil {
		return p.up.label()
	}
	name := rule.Reveal(p.anchor.Key, p.name)
	if p.up != nil && p.up.t.Kind == schema.Map {
		return p.up.label() + "." + name
	}
	return name
}
