package diff

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file says what follows from a delta in a running cluster.

// outcome is the same for the deltas of one change.
type outcome struct {
	effect    change.Effect
	isRefused bool
	pruner    string
}

func (d *delta) outcome(isRefused bool) (o outcome) {
	switch {
	case d.before == nil:
	case d.after == nil && d.before.isDeleted():
		o.pruner = d.before.Target.Deployer.Tool.String()
		if holdsData(d.before) {
			o.effect = change.DataLoss
		}
	case d.after == nil:
	case isRefused:
		o.isRefused = true
	case d.restarts():
		o.effect = change.Restart
	case d.makesClaimAnew():
		o.effect, o.pruner = change.DataLoss, d.after.Target.Deployer.Tool.String()
	}
	return o
}

func holdsData(o *object) bool {
	switch o.Head.Group() + "/" + o.Head.Kind {
	case "/PersistentVolumeClaim", "/PersistentVolume", "/Namespace", "apiextensions.k8s.io/CustomResourceDefinition":
		return true
	case "apps/StatefulSet":
		return o.At("spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted").Str() == "Delete"
	}
	return false
}

// isDeleted takes an object of the commit that its target no longer has.
func (o *object) isDeleted() bool {
	if o.IsInstalled && o.Target.Deployer.Tool != deployer.ArgoCD {
		return false
	}
	return o.version.side.deletes(o.Target, o.Node)
}

// deletes goes by today's settings of a target that stays, and by the last ones of a target that goes.
func (then *side) deletes(t *render.Target, object *syntax.Node) bool {
	if heir := then.heirOf(t); heir != nil {
		return heir.Deployer.DeletesLeft(object)
	}
	d, pointer := t.Deployer, t.Pointer()
	d.Cascades = d.Cascades || then.other.Plan.Uninstalls(t)
	if pointer == nil || !d.DeletesWithTarget(object) {
		return d.DeletesWithTarget(object)
	}
	holder := pointer.Target
	if holder == nil {
		holder = then.Plan.Role(pointer.Path).Folder()
	}
	// Whoever applies a pointer by hand will delete it too.
	return holder == nil || holder.Deployer.Tool == deployer.Kubectl || then.deletes(holder, pointer.Node)
}

// heirOf gives the target of today that its deployer takes for the same, or nil. An Application may only have lost one of its sources.
func (then *side) heirOf(t *render.Target) *render.Target {
	if heir := then.couples[t].versionOn(then.other); heir != nil && isSameOwner(t, heir.Target) {
		return heir.Target
	}
	others := then.other.Plan.TargetsIn(t.ID.Cluster)
	if i := slices.IndexFunc(others, func(other *render.Target) bool { return t.Pointer() != nil && isSameOwner(t, other) }); i >= 0 {
		return others[i]
	}
	return nil
}

func (d *delta) restarts() bool {
	kinds := []string{"apps/Deployment", "apps/StatefulSet", "apps/DaemonSet", "argoproj.io/Rollout", "apps.openshift.io/DeploymentConfig"}
	if !slices.Contains(kinds, d.after.Head.Group()+"/"+d.after.Head.Kind) {
		return false
	}
	runs := func(o *object) bool { return o.At("spec", "replicas").Str() != "0" }
	spec := d.after.Get("spec")
	waits := spec.Get("paused").True() || spec.At("updateStrategy", "type").Str() == "OnDelete"
	return d.changes("spec.template.") && runs(d.before) && runs(d.after) && !waits && d.after.Target.Deployer.Sends(d.after.Node)
}

func (d *delta) makesClaimAnew() bool {
	isFixed := func(x difference) bool {
		return strings.HasPrefix(x.path, "spec.") && !strings.HasPrefix(x.path, "spec.resources.") && x.path != "spec.volumeAttributesClassName"
	}
	return d.after.Head.Kind == "PersistentVolumeClaim" && d.after.Target.Deployer.Recreates(d.after.Node) && slices.ContainsFunc(d.differences, isFixed)
}

func (d *delta) changes(prefix string) bool {
	return slices.ContainsFunc(d.differences, func(x difference) bool { return strings.HasPrefix(x.path, prefix) })
}
