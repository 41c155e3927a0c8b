package helmfile

import (
	"cmp"
	"sync"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helmfile/execute"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// leaveGap narrows helm.Doubt, which trusts every value that is given, to those that no unknown one has a part in.
func (r *release) leaveGap(output *render.Output, charts []string, c caution) {
	helm.Doubt(output, charts, cmp.Or(r.gap, c.ofValues))
	output.LeaveOpen()
	unsure := sync.OnceValue(func() map[place]bool { return r.unsureSpots(r.doubt != "" || c.ofValues != "") })
	gap, isUntouched := *output.Gap, output.Gap.IsUntouched
	gap.IsUntouched = func(at render.Spot) bool { return isUntouched(at) && !unsure()[placeOf(at)] }
	output.LeaveGap(&gap)
}

// place is where a spot starts, in any copy of its file.
type place struct {
	path  string
	start int
}

func placeOf(at render.Spot) place { return place{at.File.Path, at.Start} }

// unsureSpots gives the places of the values that are unknown, hold such a one, or may be completed or replaced by one.
func (r *release) unsureSpots(mayGetMore bool) map[place]bool {
	unsure := map[place]bool{}
	add := func(v render.Value) { unsure[placeOf(v.Spot())], unsure[placeOf(v.KeyValue().Spot())] = true, true }
	for i, l := range r.layers {
		// A key that all layers lack is reported at the last.
		if r.mayChange(nil, i, mayGetMore) {
			unsure[placeOf(l.At)] = true
		}
		for _, root := range l.Documents() {
			for n := range root.All() {
				if r.mayChange(n, i, mayGetMore) {
					add(root.Doc.Value(n))
				}
				for holder := n; isUnknown(root.Doc.Value(n)) && holder.Parent != nil; holder = holder.Parent {
					add(root.Doc.Value(holder))
				}
			}
		}
	}
	for _, p := range r.job.Parameters {
		if isUnknownParameter(p) {
			add(p.Value)
		}
	}
	return unsure
}

func isUnknown(v render.Value) bool {
	return execute.IsUnknown(v.Text) || execute.IsUnknown(v.Name()) || hasOldAction(v.Text) && !isTemplate(v.Doc.File.Path)
}

// mayChange reports whether what is not known may fill a value in or add to it, or whether a later layer may replace it.
func (r *release) mayChange(n *syntax.Node, layer int, mayGetMore bool) bool {
	isFinished := n.IsScalar() && n.Text != ""
	for i, l := range r.layers {
		if l.mayReplace != nil && (!isFinished || i > layer && l.mayReplace(n.Name())) {
			return true
		}
	}
	return mayGetMore && !isFinished
}
