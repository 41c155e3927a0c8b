package helm

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func unloadable(files *render.Files, path string, cause error) (*render.Output, error) {
	if !strings.HasSuffix(path, ".tgz") {
		path = filepath.Join(path, ChartFile)
	}
	file, err := files.Read(path)
	if err != nil {
		return nil, err
	}
	failure := &render.Failure{Cause: render.Broken, Message: cause.Error(), Origin: render.Origin{At: render.Spot{File: file}}}
	if errors.Is(cause, errTooLarge) {
		failure.Cause = render.TooLarge
	}
	return &render.Output{Failure: failure}, nil
}

// failure explains why there is no output, or gives nil.
func (r *Rendering) failure() *render.Failure {
	if len(r.response.Missing) > 0 {
		missing := r.response.Missing[0]
		owner := r.bundle.charts[missing.Chart]
		declared := owner.Dependency(missing.Name)
		message := fmt.Sprintf("the dependency %s is not there; run `helm dependency build`", missing.Name)
		err := owner.lacks[declared.Get("name").Str()]
		if err != nil {
			message += ": " + err.Error()
		}
		return failAt(render.CauseOf(err), declared.Spot(), message)
	}
	if failure := r.wrongEncoding(); failure != nil {
		return failure
	}
	for _, fault := range r.response.SchemaFaults {
		value := r.Values().Find(fault.Path)
		isLacking := fault.Absent || value != nil && value.isEmpty()
		if isLacking && !r.Named {
			return failAt(render.NeedsValue, r.chartSpot(), "values.schema.json needs a value for "+strings.Join(fault.Path, "."))
		}
	}
	f := r.response.Failure
	switch {
	case f == nil:
		return nil
	case f.Message == execute.ErrTooMuch:
		return failAt(render.TooLarge, r.chartSpot(), f.Message)
	case f.Values > 0:
		return unreadable(r.Layers[f.Values-1], notAMap)
	case f.File == 0 && f.Deliberate:
		return failAt(render.Unavailable, r.chartSpot(), f.Message)
	case f.File == 0 && r.Parameters != nil && strings.HasPrefix(f.Message, "--set"):
		return failAt(render.Broken, r.Parameters[0].Value.Spot(), "a parameter does not fit the values")
	case f.File == 0:
		return failAt(render.Broken, r.chartSpot(), r.withoutSecrets(f.Message))
	case f.Line == 0 && strings.HasSuffix(r.bundle.files[f.File].Path, "values.yaml"):
		return unreadable(FileLayer(r.bundle.files[f.File]), notAMap)
	case f.Line == 0 && strings.Contains(f.Message, "UTF-8"):
		return cmp.Or(r.bundle.files[f.File].NotUTF8("Helm"), unreadable(FileLayer(r.bundle.files[f.File]), f.Message))
	case f.Line == 0:
		return unreadable(FileLayer(r.bundle.files[f.File]), f.Message)
	}
	return r.templateFailure(f)
}

const notAMap = "Helm cannot read these values, which must be a map"

// wrongEncoding looks at the templates and the schemas. Helm sees no action in UTF-16, and
// refuses a byte that is no UTF-8 once a template has printed it.
func (r *Rendering) wrongEncoding() *render.Failure {
	printsBadByte := slices.ContainsFunc(r.response.Outputs, func(o execute.Output) bool { return !utf8.ValidString(o.Text) })
	for _, scope := range r.Scopes() {
		files := slices.Collect(scope.Templates())
		if schema := scope.Files["values.schema.json"]; schema != nil {
			files = append(files, schema)
		}
		for _, file := range files {
			isSuspect := printsBadByte || file.Encoding != syntax.UTF8
			if !isSuspect || strings.HasSuffix(file.Path, "NOTES.txt") {
				continue
			}
			if failure := file.NotUTF8("Helm"); failure != nil {
				return failure
			}
		}
	}
	return nil
}

func failAt(cause render.Cause, at render.Spot, message string) *render.Failure {
	return &render.Failure{Cause: cause, Message: message, Origin: render.Origin{At: at}}
}

// unreadable prefers our own words for a wrong encoding or a syntax error, which come with their place.
func unreadable(layer Layer, message string) *render.Failure {
	if message == notAMap && !utf8.ValidString(layer.Text) {
		return cmp.Or(layer.At.File.NotUTF8("Helm"), failAt(render.Broken, layer.At, message))
	}
	for _, root := range layer.Documents() {
		if err := root.Doc.Err; err != nil {
			return failAt(render.Broken, root.Doc.Spot(err.Offset, err.Offset), err.Cause)
		}
	}
	return failAt(render.Broken, layer.At, message)
}

func (r *Rendering) templateFailure(f *execute.Failure) *render.Failure {
	file := r.bundle.files[f.File]
	message := f.Message
	if !strings.Contains(file.Text, message) {
		message = r.withoutSecrets(message)
	}
	isTelling := strings.Trim(f.Expression, "0123456789") != "" && len(f.Expression) < 100
	if isTelling && !secret.IsWrittenIn(file.Text) {
		message = f.Expression + ": " + message
	}
	failure := failAt(render.Broken, file.Line(f.Line), syntax.Clip(message, 400))
	path, isValue := valuePath(f.Expression)
	value := r.Values().Find(path)
	if isValue && value != nil && value.Doc != nil {
		failure.Related = []render.Related{{Spot: value.Spot(), Message: "the value"}}
	}
	if strings.Contains(f.Message, "expected string; got ") {
		r.blameNumber(failure)
	}
	failure.MayLackValue = strings.Contains(f.Message, nilPointer)
	if !r.Named && (f.Deliberate || r.lacksValue(f)) {
		failure.Cause = render.NeedsValue
	}
	if r.InCluster && asksCluster(failure.At) {
		failure.Cause, failure.Message = render.Unavailable, "it depends on what the cluster has: "+failure.Message
	}
	return failure
}

// asksCluster looks at the line of a failure, and at the few before it.
func asksCluster(at render.Spot) bool {
	const reach = 5
	lines := strings.Split(at.File.Text[:at.End], "\n")
	near := strings.Join(lines[max(len(lines)-reach, 0):], "\n")
	return strings.Contains(near, ".Capabilities.APIVersions") || strings.Contains(near, "lookup ")
}

// blameNumber moves a failure to the value that should have been a string.
func (r *Rendering) blameNumber(failure *render.Failure) {
	value := r.notText()
	if value == nil {
		return
	}
	failure.Message = value.Doc.Path(value.Doc.Root, value.Node) + " needs quotes: the template hands it to a function that takes only strings"
	failure.Origin = render.Origin{
		At:      value.Spot(),
		Related: []render.Related{{Spot: failure.At, Message: finding.TheTemplate}},
		Repairs: []render.Repair{r.Quoting(value)},
	}
}

const nilPointer = "nil pointer evaluating"

func valuePath(expression string) (path []string, isValue bool) {
	rest, isValue := strings.CutPrefix(strings.TrimPrefix(expression, "$"), ".Values.")
	return strings.Split(rest, "."), isValue
}

// lacksValue tells a value that the chart leaves to its user from a mistake in a template.
func (r *Rendering) lacksValue(f *execute.Failure) bool {
	if !strings.Contains(f.Message, nilPointer) {
		nothingGiven := []string{"invalid value; expected", "got interface {}", "of nil pointer", "untyped nil", "interface {} is nil"}
		return slices.ContainsFunc(nothingGiven, func(words string) bool { return strings.Contains(f.Message, words) })
	}
	path, isValue := valuePath(f.Expression)
	if !isValue {
		return false
	}
	value := r.Values()
	for _, key := range path {
		if value.Child(key) == nil {
			break
		}
		value = value.Child(key)
	}
	return path[0] == "global" || value.isEmpty() && value != r.Values() || r.isInOtherValues(path)
}

// isInOtherValues reports whether one of the chart's own sets has a value, as where they are meant to be used together.
func (r *Rendering) isInOtherValues(path []string) bool {
	for name, file := range r.bundle.root.Files {
		if isOwnValues(name) && file.Root().At(path[:len(path)-1]...).IsSet() {
			return true
		}
	}
	return false
}
