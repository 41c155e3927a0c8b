package diff

import (
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file says which objects of the commit their deployers delete. All its methods are for that side.

// isNamesake reports whether the deployer knows two targets by one name. Only a pointer or a release has one.
func isNamesake(a, b *render.Target) bool {
	isInOneModule := a.Deployer.Tool == deployer.Terraform && a.Deployer.Method != deployer.Release && filepath.Dir(a.Home()) == filepath.Dir(b.Home())
	return a.Basis != render.Declared || isInOneModule || a.ID.HasNameOf(b.ID)
}

// stays reports whether a target of today is an earlier one to its deployer, and has not been deleted and made anew.
func (then *side) stays(before, after *render.Target) bool {
	return then.keepsPointer(before, after) && before.Deployer.Release == after.Deployer.Release
}

// keepsPointer is false too where the pointer passes to another target, and the old one deletes it.
func (then *side) keepsPointer(before, after *render.Target) bool {
	from, to := then.Plan.Parent(before), then.other.Plan.Parent(after)
	isHandedOver := from != nil && to != nil && from.Basis == render.Declared && !then.stays(from, to)
	return isNamesake(before, after) && (!isHandedOver || !then.deletes(from, before.Pointer().Node))
}

// isDeleted takes an object that its target no longer has.
func (o *object) isDeleted() bool {
	if o.IsInstalled && o.Target.Deployer.Tool != deployer.ArgoCD {
		return false
	}
	return o.version.side.deletes(o.Target, o.Node)
}

// deletes goes by today's settings of a target that stays, and by the last ones of a target that goes.
func (then *side) deletes(t *render.Target, object *syntax.Node) bool {
	if heir := then.heirOf(t); heir != nil {
		// What is pointed to another cluster forgets the old one.
		return heir.Deployer.Destination == t.Deployer.Destination && heir.Deployer.DeletesLeft(object)
	}
	d, parent := t.Deployer, then.Plan.Parent(t)
	d.Cascades = d.Cascades || then.other.Plan.Uninstalls(t)
	// Whoever applies a pointer by hand will delete it too.
	isByHand := parent == nil || parent.Deployer.Tool == deployer.Kubectl
	return d.DeletesWithTarget(object) && (isByHand || then.deletes(parent, t.Pointer().Node))
}

// heirOf gives the target of today with the same pointer, or nil. That may have lost one of its sources, or have another destination.
func (then *side) heirOf(t *render.Target) *render.Target {
	return then.heirs.Value(t, func() *render.Target {
		if heir := then.couples[t].versionOn(then.other); heir != nil && then.keepsPointer(t, heir.Target) {
			return heir.Target
		}
		isHeir := func(other *render.Target) bool {
			return t.Pointer() != nil && isNamesake(t, other) && then.Plan.Host(t) == then.other.Plan.Host(other) && then.keepsPointer(t, other)
		}
		others := then.other.Plan.Targets
		if i := slices.IndexFunc(others, isHeir); i >= 0 {
			return others[i]
		}
		return nil
	})
}
