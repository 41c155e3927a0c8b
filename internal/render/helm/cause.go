package helm

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file tells a value that a chart leaves to its user from a mistake in a template, and from a value that it refuses.

// findCause gives a failure its cause, and the values that have a part in it.
func (r *Rendering) findCause(failure *render.Failure, f *execute.Failure, stop *execute.Stop) {
	facts := stop.Inputs.Facts
	for _, condition := range stop.Conditions {
		if f.IsDeliberate {
			facts |= condition.Facts
		}
	}
	failure.IsAssigned, failure.IsInValue = slices.ContainsFunc(stop.Inputs.Reads, r.isAssigned), f.IsInText
	switch {
	case stop.Lost != nil && !f.IsDeliberate && !f.IsInText && speaksOfField(f.Message):
		r.blameDot(failure, stop.Lost)
	case !f.IsDeliberate && !f.IsInText && (wrongCall().MatchString(f.Message) || missingDefine(f, failure.At) != ""):
		failure.IsMisprinted = true
		if name := strings.Trim(missingDefine(f, failure.At), `"`); r.Basis == render.Explored && name != "" && r.Chart().speaksOf(name) {
			failure.Cause = render.Ungiven // it is for a parent to define
		}
	case facts&r.Cluster != 0 && (f.IsDeliberate || f.IsInText || speaksOfNothing(f.Message) || stop.Inputs.Reads == nil):
		failure.Cause, failure.Message = render.Unavailable, "it depends on what the cluster has: "+failure.Message
	case f.IsDeliberate && stop.Requires:
		failure.Cause = render.Ungiven
		r.blameTypo(failure, stop.Inputs.Reads)
	case f.IsDeliberate:
		r.weighRefusal(failure, f, stop)
	case speaksOfNothing(f.Message):
		r.weighNothing(failure, f, stop)
	case strings.Contains(f.Message, "expected string; got "):
		r.blameNumber(failure, stop)
	case strings.HasPrefix(f.Message, "error calling") && r.areEmpty(stop.Reads):
		failure.Cause = render.Ungiven
	default:
		r.relate(failure, stop.Reads)
	}
	r.moveToCall(failure, stop.Calls)
}

// wrongCall matches what fails whatever the values are.
var wrongCall = lazy.Regexp(`wrong number of args|give argument to non-function|cannot be invoked as function|is not a method but`)

const theDefine = "the define"

// moveToCall takes a failure out of a library, whose user has called it wrongly as likely as not, and out of somebody else's chart.
func (r *Rendering) moveToCall(failure *render.Failure, calls []execute.Site) {
	isOthers := func(file *render.File) bool {
		return IsInTemplates(file.Path) && (file.Anchor != nil || r.bundle.charts[r.bundle.ids[file]].IsLibrary())
	}
	if !isOthers(failure.At.File) || failure.Repairs != nil {
		return
	}
	for _, call := range slices.Backward(calls) {
		if at := r.Spot(call); !isOthers(at.File) {
			failure.At, failure.Related = at, slices.Insert(failure.Related, 0, render.Related{Spot: failure.At, Message: theDefine})
			return
		}
	}
}

// isAssigned reports whether a read leads to what a --set has given, or into that.
func (r *Rendering) isAssigned(read execute.Read) bool {
	return !read.IsChart && r.holeAt(read.Path).parent.isAssigned()
}

func speaksOfField(message string) bool {
	return strings.Contains(message, "can't evaluate field") || speaksOfNothing(message)
}

// areEmpty reports whether an action has read nothing but values that the chart leaves empty.
func (r *Rendering) areEmpty(reads []execute.Read) bool {
	isFilled := func(read execute.Read) bool {
		h := r.holeAt(read.Path)
		return read.IsChart || h.depth == 0 || h.parent.Given || !h.parent.isEmpty()
	}
	return reads != nil && !slices.ContainsFunc(reads, isFilled)
}

var demand = lazy.Regexp(`\brequired "([^"\\]*)" \$?\.Values\.([\w.]+)`)

// plainDemand spares the commonest failure a second render: an excused call of required, whose line says it all. It gives nil for any other.
func (r *Rendering) plainDemand(f *execute.Failure, at render.Spot) *execute.Stop {
	call := demand().FindStringSubmatch(at.Text())
	isExcused := render.Weigh(render.Ungiven, r.Basis) != render.Fails
	if call == nil || call[1] != f.Message || !isExcused || r.bundle.charts[f.File] != r.Chart() {
		return nil
	}
	reads := []execute.Read{{Path: strings.Split(call[2], ".")}}
	return &execute.Stop{Literals: call[1:2], Requires: true, Inputs: execute.Inputs{Reads: reads}}
}

func speaksOfNothing(message string) bool {
	signs := []string{"nil pointer evaluating", "invalid value; expected", "got interface {}", "of nil pointer", "untyped nil", "interface {} is nil"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(message, sign) })
}

// relate adds the value of an action that has read just one.
func (r *Rendering) relate(failure *render.Failure, reads []execute.Read) {
	if len(reads) != 1 {
		return
	}
	if value := r.read(reads[0]); value != nil && value.Doc != nil {
		failure.Related = []render.Related{{Spot: value.Spot(), Message: "the value"}}
	}
}

// moveTo makes a value the place of a failure.
func moveTo(failure *render.Failure, value *Value) {
	failure.Origin = render.Origin{At: value.Spot(), Related: []render.Related{{Spot: failure.At, Message: finding.TheTemplate}}}
}

// blameNumber moves a failure to the one value that should have been a string.
func (r *Rendering) blameNumber(failure *render.Failure, stop *execute.Stop) {
	suspects := slices.DeleteFunc(r.readsOf(&stop.Piece), func(v *Value) bool {
		return v.Doc == nil || !v.IsScalar() || v.Kind == syntax.String
	})
	if len(suspects) != 1 {
		r.relate(failure, stop.Reads)
		return
	}
	value := suspects[0]
	moveTo(failure, value)
	failure.Message = value.Doc.Path(value.Doc.Root, value.Node) + " needs quotes: the template hands it to a function that takes only strings"
	failure.Repairs = []render.Repair{Quoting(value)}
}
