package helmfile

import (
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helmfile/execute"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// leaveGap narrows helm.Doubt, which trusts every value that is given, to those that no unknown one has a part in.
func (r *release) leaveGap(output *render.Output, charts []string, why string) {
	helm.Doubt(output, charts, why)
	output.LeaveOpen()
	gap, unsure := *output.Gap, sync.OnceValue(r.unsureSpots)
	isUntouched := gap.IsUntouched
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
func (r *release) unsureSpots() map[place]bool {
	unsure := map[place]bool{}
	add := func(v render.Value) { unsure[placeOf(v.Spot())], unsure[placeOf(v.KeyValue().Spot())] = true, true }
	for i, l := range r.layers {
		for _, root := range l.Documents() {
			for n := range root.All() {
				if r.mayChange(n, i) {
					add(root.Doc.Value(n))
				}
				for holder := n; isUnknown(n) && holder.Parent != nil; holder = holder.Parent {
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

func isUnknown(n *syntax.Node) bool { return execute.IsUnknown(n.Text) || execute.IsUnknown(n.Name()) }

// mayChange reports whether what is not known of a layer, or of a later one, may replace a value or add to it.
func (r *release) mayChange(n *syntax.Node, layer int) bool {
	if n.Parent == nil {
		return false
	}
	if r.doubt != "" && !n.IsScalar() {
		return true
	}
	for i, l := range r.layers {
		mayReplace := i > layer && (l.mayHold == "" || strings.Contains(l.mayHold, n.Name()))
		if l.isPartial && (mayReplace || !n.IsScalar()) {
			return true
		}
	}
	return false
}
