package helm

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// weighRefusal is for a call of fail. It is a fault unless the chart only asks for a value.
func (r *Rendering) weighRefusal(failure *render.Failure, f *execute.Failure, stop *execute.Stop) {
	deciding := r.deciding(stop.Conditions)
	var given []*Value
	var blanks, switches [][]string
	for _, read := range deciding.Reads {
		switch value := r.read(read); {
		case read.IsChart:
		case isBlank(value):
			blanks = append(blanks, read.Path)
		case value.Given:
			given = append(given, value)
		case value.Kind == syntax.Bool && !value.True():
			switches = append(switches, read.Path)
		}
	}
	isSetting := func(v *Value) bool { return v.Kind != syntax.Bool }
	var isUngiven bool
	switch {
	case deciding.Facts&execute.Absence != 0 && !slices.ContainsFunc(given, (*Value).IsScalar):
		isUngiven = true
	case given == nil:
		isUngiven = blanks != nil || switches != nil || deciding.Facts&r.inventedFacts() != 0
	case slices.ContainsFunc(given, isSetting):
		isUngiven = r.isMendedByAny(blanks, f.Message)
	default:
		isUngiven = blanks != nil
	}
	switch {
	case isUngiven:
		failure.Cause = render.Ungiven
	case len(given) > 0 && len(given) == len(deciding.Reads) && given[0].Doc != nil:
		moveTo(failure, given[0])
	default:
		r.relate(failure, deciding.Reads)
	}
}

// deciding joins the innermost conditions, up to the first that is more than a switch.
func (r *Rendering) deciding(conditions []execute.Inputs) (inputs execute.Inputs) {
	isMore := func(read execute.Read) bool { return r.read(read) == nil || r.read(read).Kind != syntax.Bool }
	for _, condition := range conditions {
		inputs.Reads, inputs.Facts = append(inputs.Reads, condition.Reads...), inputs.Facts|condition.Facts
		if condition.Facts != 0 || slices.ContainsFunc(condition.Reads, isMore) {
			break
		}
	}
	return inputs
}

// inventedFacts gives those that nobody has told us.
func (r *Rendering) inventedFacts() (facts execute.Facts) {
	if r.Release == "" || r.Namespace == "" {
		facts |= execute.Release
	}
	if !r.session.IsNamed {
		facts |= execute.KubeVersion
	}
	return facts
}

var standIn = lazy.Regexp(`(?i)change.?me|replace.?me|^(todo|fixme|tbd|x{3,})$|^<.*>$|^\$\{.*\}$|\bexample\.(com|org|local)\b`)

// isBlank reports whether a value is not there, or only stands in for the real one, as a chart's own password does.
func isBlank(v *Value) bool {
	if v == nil || v.isEmpty() || standIn().MatchString(v.Str()) {
		return true
	}
	isOwnPassword := func(v *Value) bool { return !v.Given && secret.IsNamedSo(v.Node) }
	return isOwnPassword(v) || !v.Given && slices.ContainsFunc(slices.Collect(maps.Values(v.children)), isOwnPassword)
}

// isMendedByAny renders with each of some values filled in, and then with all, to see whether the chart still says the same.
func (r *Rendering) isMendedByAny(paths [][]string, message string) bool {
	const mostTrials = 8
	var layers []string
	for _, path := range paths {
		layer := `"filled"`
		for _, key := range slices.Backward(path) {
			layer = "{" + syntax.Quote(key) + ":" + layer + "}"
		}
		layers = append(layers, layer)
	}
	trials := slices.Collect(slices.Chunk(layers[:min(len(layers), mostTrials)], 1))
	if len(layers) > 1 {
		trials = append(trials, layers)
	}
	return slices.ContainsFunc(trials, func(filling []string) bool {
		request := r.request
		request.Values = slices.Concat(request.Values, filling)
		again := r.callAgain(request).Failure
		return again == nil || !hasAllLines(again.Message, message)
	})
}

func hasAllLines(text, lines string) bool {
	for line := range strings.Lines(lines) {
		if !strings.Contains(text, strings.TrimSpace(line)) {
			return false
		}
	}
	return true
}
