package argo

import (
	"cmp"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
)

// refusalOf gives nil unless Argo CD refuses a source, whatever is in it.
func (s *source) refusalOf(o options) *render.Failure {
	failure := cmp.Or(refusalOfDestination(applicationOf(o[0]).Field("spec", "destination")), refusalOfTools(o), refusalOfPath(o[0]))
	if failure != nil {
		failure.IsUnsure = s.MayDiffer
	}
	return failure
}

func refuse(at render.Value, what string) *render.Failure {
	return render.FailHarmlessly(render.Broken, at.Spot(), "Argo CD refuses "+what)
}

func refusalOfDestination(destination render.Value) *render.Failure {
	if destination.Get("server").Str() == "" || destination.Get("name").Str() == "" {
		return nil
	}
	return refuse(destination.Field("name").KeyValue(), "a destination that has both server and name")
}

func refusalOfTools(o options) *render.Failure {
	tools := o.tools()
	if len(tools) < 2 {
		return nil
	}
	return refuse(o.get(tools[1]).KeyValue(), "a source that has both "+tools[0]+" and "+tools[1])
}

func refusalOfPath(written render.Value) *render.Failure {
	name, chart := written.Field("path"), written.Field("chart")
	switch {
	case chart.Str() != "" && written.Get("targetRevision").Str() == "":
		return refuse(chart, "a chart without a targetRevision")
	case name.Str()+chart.Str() == "" && written.Name() == "source":
		return refuse(written.FieldOrSelf("path").KeyValue(), `a source without a path or a chart; the root of the repository is "."`)
	case !strings.HasPrefix(name.Str(), "/") || isChartRepository(written):
		return nil
	}
	failure := refuse(name, "a path that starts with a slash")
	relative := cmp.Or(strings.TrimLeft(name.Str(), "/"), ".")
	if edits := name.Doc.Edits(edit.SetString(name.Node, relative)); edits != nil {
		failure.Repairs = []render.Repair{{At: failure.At, Description: relative, Edits: edits}}
	}
	return failure
}
