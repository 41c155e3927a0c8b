package helm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	chartloader "helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// withoutChart is for a remote one that is not to be had. Values that Helm cannot read fail whatever it is.
func (j Job) withoutChart(failure *render.Failure) *render.Output {
	for _, layer := range j.Layers {
		if failure.Cause != render.Unavailable {
			break
		}
		if !isReadable(layer.Text) {
			failure = unreadable(layer, notAMap)
		}
	}
	return failure.Output()
}

// isReadable spares Helm's slow reader the one line of JSON in which a pointer's values mostly come. To Helm, that is YAML.
func isReadable(values string) bool {
	parser := syntax.Borrow()
	defer parser.Return()
	if !strings.Contains(values, "\n") && parser.YAML(values).Root.Type() == syntax.Map && json.Valid([]byte(values)) {
		return true
	}
	_, err := chartloader.LoadValues(strings.NewReader(values))
	return err == nil
}

func (j Job) unloadable(files *render.Files, cause error) (*render.Output, error) {
	path := j.Path
	if !strings.HasSuffix(path, ".tgz") {
		path = filepath.Join(path, ChartFile)
	}
	file, err := files.Read(path)
	if errors.Is(err, disk.ErrOutside) {
		file = render.NewFile(path, nil)
	} else if err != nil {
		return nil, err
	}
	message := strings.ReplaceAll(cause.Error(), filepath.Dir(path)+string(filepath.Separator), "")
	failure := render.FailHarmlessly(render.CauseOfRead(cause), render.Spot{File: j.Home.Adopt(file)}, message)
	if errors.Is(cause, errTooLarge) {
		failure.Cause = render.TooLarge
	}
	return failure.Output(), nil
}

// explain says why there is no output, or gives nil.
func (r *Rendering) explain() *render.Failure {
	failure := cmp.Or(r.brokenDependency(), r.missing.hidesAll(), r.wrongEncoding())
	if failure != nil {
		return failure
	}
	f := r.response.Failure
	mayFollowFromLack := f == nil || f.Step == execute.Executing
	lacking := slices.IndexFunc(r.response.SchemaFaults, r.isLacking)
	switch {
	case mayFollowFromLack && lacking >= 0 && render.Weigh(render.Ungiven, r.Basis) != render.Fails:
		path := strings.Join(r.response.SchemaFaults[lacking].Path, ".")
		return render.FailHarmlessly(render.Ungiven, r.chartSpot(), "values.schema.json needs a value for "+path)
	case f == nil:
		return nil
	}
	return r.explainError(f)
}

func (r *Rendering) isLacking(fault execute.SchemaFault) bool {
	value := r.Values().Find(fault.Path)
	return fault.Absent || value != nil && value.isEmpty()
}

func (r *Rendering) explainError(f *execute.Failure) *render.Failure {
	file := r.bundle.files[f.File]
	switch f.Step {
	case execute.Loading:
		return unloadableFile(file, f.Message)
	case execute.ReadingValues:
		return unreadable(r.Layers[f.Layer], notAMap)
	case execute.Assigning:
		at := r.chartSpot()
		if r.Parameters != nil {
			unreadable := slices.IndexFunc(r.Parameters, func(p Parameter) bool { return !p.IsReadable() })
			at = r.Parameters[max(unreadable, 0)].Value.Spot()
		}
		return render.FailHarmlessly(render.Refused, at, "a parameter or a --set does not fit the values")
	case execute.Merging:
		return render.FailHarmlessly(render.Refused, r.chartSpot(), "Helm cannot merge the values"+after(": ", mergePhrase(f.Message)))
	case execute.ReadingSchema:
		return brokenSchema(file, f)
	case execute.Printing:
		return render.FailHarmlessly(render.TooLarge, r.chartSpot(), fmt.Sprintf("the output is larger than the limit of %d MiB", execute.MaxOutput>>20))
	}
	return r.templateFailure(f)
}

func unloadableFile(file *render.File, message string) *render.Failure {
	if strings.HasSuffix(file.Path, "values.yaml") {
		return unreadable(FileLayer(file), notAMap)
	}
	if strings.Contains(message, "UTF-8") {
		return cmp.Or(file.NotUTF8("Helm"), unreadable(FileLayer(file), message))
	}
	return unreadable(FileLayer(file), message)
}

func brokenSchema(file *render.File, f *execute.Failure) *render.Failure {
	const start = "Helm cannot use this schema: "
	doc := new(syntax.Parser).JSON(strings.Replace(file.Text, "\ufeff", "   ", 1))
	if doc.Err != nil {
		return render.FailHarmlessly(render.Broken, render.Spot{File: file, Start: doc.Err.Offset, End: doc.Err.Offset}, start+doc.Err.Cause)
	}
	at := file.Line(1)
	if n := doc.Root.Follow(f.Pointer); n != nil && f.Pointer != nil {
		at.Start, at.End = doc.Extent(n)
	}
	return render.FailHarmlessly(render.Broken, at, start+syntax.Clip(f.Message, longestMessage))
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

// unreadable prefers our own words for a wrong encoding or a syntax error, which come with their place.
func unreadable(layer Layer, message string) *render.Failure {
	failure := render.Fail(render.Refused, layer.At, message)
	failure.IsHarmless = message == notAMap
	if message == notAMap && !utf8.ValidString(layer.Text) {
		return cmp.Or(layer.At.File.NotUTF8("Helm"), failure)
	}
	for _, root := range layer.Documents() {
		if err := root.Doc.Err; err != nil {
			return render.FailHarmlessly(render.Refused, root.Doc.Spot(err.Offset, err.Offset), err.Cause)
		}
	}
	return failure
}

func (r *Rendering) templateFailure(f *execute.Failure) *render.Failure {
	at := r.chartSpot()
	if f.File != 0 {
		at = r.bundle.files[f.File].Line(f.Line)
	}
	if f.Step == execute.Parsing {
		return unparsable(at, f.Message)
	}
	stop := r.plainDemand(f, at)
	if stop == nil {
		stop = r.record().Stop
	}
	failure := render.FailHarmlessly(render.Refused, at, syntax.Clip(r.harmlessWords(f, stop, at), longestMessage))
	switch {
	case stop != nil:
		r.findCause(failure, f, stop)
	case f.IsDeliberate:
		failure.Cause = render.Ungiven
	}
	return failure
}

// RefusalOfName gives nil unless a value is the name of a release, and Helm surely refuses it.
func RefusalOfName(name render.Value) *render.Failure {
	if name.Str() == "" || strings.ContainsAny(name.Str(), "${") || chartutil.ValidateReleaseName(name.Str()) == nil {
		return nil
	}
	return render.FailHarmlessly(render.Broken, name.Spot(), "Helm refuses this name for the release, which may have at most 53 small letters, digits, dashes and dots")
}
