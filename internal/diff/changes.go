package diff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/batch"
	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
)

// This file joins the deltas that are alike into one change each.

// group has one delta for each of some targets. The first speaks for all.
type group struct {
	deltas  []*delta
	outcome outcome
	told    change.Change
}

// likeness is the same for the deltas of a group.
type likeness struct {
	action            change.Action
	group, kind, name string
	outcome           outcome
	differences       string
}

// Changes gives what the comparison has found. The function says whether the server refuses an update. It may render again.
func (c *Comparison) Changes(isRefused func(*deployed.Object) bool) []change.Change {
	deltas := slices.DeleteFunc(slices.Clone(c.deltas), func(d *delta) bool { return !c.counts(d) })
	for _, own := range batch.By(deltas, (*delta).couple) {
		c.markVersions(own[0].couple(), own)
	}
	groups := groupAll(deltas, isRefused)
	batches := batch.By(groups, func(g *group) *couple { return g.deltas[0].couple() })
	data := c.dataOfSecrets()
	parallel.Each(batches, func(own *[]*group) { c.tell(*own, data, rendersForEach(len(batches))) })

	changes := make([]change.Change, len(groups))
	for i, g := range groups {
		changes[i] = g.told
	}
	slices.SortStableFunc(changes, func(a, b change.Change) int {
		return cmp.Or(strings.Compare(a.Targets[0], b.Targets[0]), strings.Compare(a.Kind, b.Kind), strings.Compare(a.Name, b.Name))
	})
	return changes
}

// rendersForEach shares out those for trials, so that a change to many targets stays quick.
func rendersForEach(targets int) int {
	const least, most, inAll = 6, 48, 400
	return min(max(inAll/targets, least), most)
}

// groupAll keeps apart the namesakes in one target, which are different objects.
func groupAll(deltas []*delta, isRefused func(*deployed.Object) bool) (groups []*group) {
	type namesake struct {
		likeness
		target *render.Target
	}
	known, seen := map[likeness][]*group{}, map[namesake]int{}
	deleted := deletedNamespaces(deltas)
	for _, d := range deltas {
		o := d.newest()
		result := d.outcome(d.after != nil && isRefused(d.after.Object), deleted)
		key := likeness{d.action(), o.Head.Group(), o.Head.Kind, o.Head.Name, result, d.fingerprint()}
		rank := seen[namesake{key, o.Target}]
		seen[namesake{key, o.Target}]++
		if rank == len(known[key]) {
			known[key] = append(known[key], &group{outcome: result})
			groups = append(groups, known[key][rank])
		}
		known[key][rank].deltas = append(known[key][rank].deltas, d)
	}
	return groups
}

// fingerprint leaves out what a reader would not be shown: the lines of a text that stay, and the values of a checksum.
func (d *delta) fingerprint() string {
	var out []byte
	for _, x := range d.differences {
		out = append(append(out, x.path...), 0)
		switch {
		case x.followsVersion:
		case x.summary != "":
			out = append(out, x.summary...)
		case x.isChecksum():
			out = append(out, '#')
		case x.isLongText():
			before, after := linesOf(unfolded(x.before.Str())), linesOf(unfolded(x.after.Str()))
			lines := slices.DeleteFunc(comparedLines(before, after, before, after, 0), func(line string) bool { return line == change.Gap })
			out = append(out, strings.Join(lines, "\n")...)
		default:
			out = x.after.AppendCanonical(append(x.before.AppendCanonical(out), 0))
		}
	}
	return string(out)
}
