package diff

import (
	"cmp"
	"slices"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/stored"
)

// This file pairs the objects of the two sides.

type object struct {
	*deployed.Object
	version *version
	// stored is set once it is compared.
	stored *stored.Object
}

// isLoose reports whether it stands in a file that no target reads.
func (o *object) isLoose() bool { return o.Target.IsPlain && o.Target.Basis == render.Conventional }

// delta is an object on both sides. Either is nil where it is added or removed.
type delta struct {
	before, after *object
	differences   []difference
	// shuffled has the lists whose items have changed places, though their order has no meaning.
	shuffled []difference
}

func (d *delta) newest() *object { return cmp.Or(d.after, d.before) }

func (d *delta) couple() *couple { return d.newest().version.couple }

func (d *delta) action() change.Action {
	switch {
	case d.before == nil:
		return change.Added
	case d.after == nil:
		return change.Removed
	}
	return change.Changed
}

// address is an object in a cluster, whatever its version.
type address struct{ group, kind, namespace, name string }

func addressOf(o *deployed.Object) address {
	name := cmp.Or(o.Head.Name, o.At("metadata", "generateName").Str())
	return address{o.Head.Group(), o.Head.Kind, cmp.Or(o.Head.Namespace, "default"), name}
}

// withoutHash is for the kinds that are named after their content, by kustomize or by a chart.
func (a address) withoutHash() address {
	if slices.Contains([]string{"ConfigMap", "Secret", "Job"}, a.kind) {
		a.name = finding.WithoutHash(a.name)
	}
	return a
}

// meeting is where objects look for their other selves: in their couple, or else in their cluster.
type meeting struct {
	address
	couple  *couple
	cluster render.ClusterID
	text    string
}

func (c *Comparison) pairObjects() (deltas []*delta) {
	var before, after []*object
	for _, pair := range c.couples {
		before, after = append(before, pair.before.allObjects()...), append(after, pair.after.allObjects()...)
	}
	for _, meetingOf := range []func(*object) meeting{
		func(o *object) meeting { return meeting{address: addressOf(o.Object), couple: o.version.couple} },
		func(o *object) meeting {
			return meeting{address: addressOf(o.Object).withoutHash(), couple: o.version.couple}
		},
		func(o *object) meeting {
			return meeting{address: addressOf(o.Object), cluster: o.cluster(), text: o.Doc.Text}
		},
		func(o *object) meeting {
			return meeting{address: addressOf(o.Object).withoutHash(), cluster: o.cluster()}
		},
	} {
		var met []*delta
		met, before, after = meet(before, after, meetingOf)
		deltas = append(deltas, met...)
	}
	for _, o := range after {
		deltas = append(deltas, &delta{after: o})
	}
	for _, o := range before {
		deltas = append(deltas, &delta{before: o})
	}
	return deltas
}

func (v *version) allObjects() []*object {
	if v == nil {
		return nil
	}
	return v.objects
}

// cluster is none for a standby without pointers, since no deployer is known to take that anywhere.
func (o *object) cluster() render.ClusterID {
	s := o.version.side
	if o.version.couple.isStandby && !s.holders[o.Owner()] {
		return render.ClusterID{}
	}
	return s.clusters.nameOf(o.Target.ID.Cluster)
}

func meet(before, after []*object, meetingOf func(*object) meeting) (met []*delta, leftBefore, leftAfter []*object) {
	waiting, isMet := map[meeting][]*object{}, map[*object]bool{}
	for _, o := range before {
		waiting[meetingOf(o)] = append(waiting[meetingOf(o)], o)
	}
	for _, o := range after {
		at := meetingOf(o)
		i := slices.IndexFunc(waiting[at], func(earlier *object) bool { return mayHaveBecome(earlier, o) })
		if i < 0 {
			leftAfter = append(leftAfter, o)
			continue
		}
		met, isMet[waiting[at][i]] = append(met, &delta{before: waiting[at][i], after: o}), true
		waiting[at][i] = waiting[at][0]
		waiting[at] = waiting[at][1:]
	}
	return met, slices.DeleteFunc(before, func(o *object) bool { return isMet[o] }), leftAfter
}

// mayHaveBecome takes two objects with one address.
func mayHaveBecome(earlier, o *object) bool {
	from, to := earlier.version, o.version
	switch {
	case holdsData(earlier) && !from.side.stays(from.Target, to.Target) && earlier.isDeleted():
		return false // the old owner may delete it before the new one takes it over
	case from.couple == to.couple:
		return true
	case o.cluster() != render.ClusterID{}:
		// A pointer that a lasting target lists or drops comes or goes, though its file stays.
		return (!from.couple.isStandby || to.other() == nil) && (!to.couple.isStandby || from.other() == nil)
	case from.IsPlain && to.IsPlain:
		return from.stage() == to.stage()
	}
	// Two targets that both stay, and are in no known cluster, are mostly meant for two.
	isHandedOver := from.IsPlain || to.IsPlain || from.other() == nil || to.other() == nil
	return isHandedOver && !plan.AreKnownToDiffer(from.stage(), to.stage())
}

func (v *version) stage() string { return v.side.Plan.StageOf(v.Target) }

// counts is false for a delta that changes nothing, that was not asked for, or that may come only of what is not known.
func (c *Comparison) counts(d *delta) bool {
	isAskedFor := func(o *object) bool {
		return o != nil && o.version.couple.isSelected && (!o.isLoose() || c.isNamed(o.From.Path))
	}
	if d.action() == change.Changed {
		return d.differences != nil && (isAskedFor(d.before) || isAskedFor(d.after))
	}
	v := d.newest().version
	mayBeInLack := v.other() != nil && v.other().output.Lack != nil && v.output.Lack == nil
	return isAskedFor(d.newest()) && !v.couple.isStandby && !mayBeInLack
}
