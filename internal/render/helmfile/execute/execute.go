// Package execute runs the templates of a helmfile in the sandbox.
package execute

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
)

// run is the state of one request.
type run struct {
	Request
	response  Response
	output    buffer
	functions template.FuncMap
	// current is the set of templates that include looks in.
	current *template.Template
	// depth counts the calls of include and tpl that are under way.
	depth int
	// sites and choices are what the instrumented trees refer to by number.
	sites   []Piece
	choices []choice
	// offset is that of the last site that was reached.
	offset int
	// isTainted is set once a built-in function has been given an unknown value, until its pipeline ends.
	isTainted bool
	// isSkipping is set between an unknown condition and its else.
	isSkipping bool
	// hasUnknowns is set once there is any such value.
	hasUnknowns bool
}

// Run executes a template as helmfile's pkg/tmpl does. Where that needs a file, it stops and asks for it.
func Run(request Request) Response {
	r := &run{Request: request, hasUnknowns: IsUnknown(request.Data.Values)}
	r.functions = r.makeFunctions()
	t, failure := r.parse(request.Text, true)
	if failure != nil {
		return Response{Failure: failure}
	}
	values := decodeMap(request.Data.Values)
	r.current = t
	err := t.Execute(&r.output, request.Data.dot(values))
	switch {
	case r.response.Question != nil:
		return Response{Question: r.response.Question}
	case err != nil:
		return Response{Failure: r.explain(err)}
	}
	r.response.Text = r.output.String()
	r.response.ChangesValues = mayWrite().MatchString(request.Text) && !reflect.DeepEqual(values, decodeMap(request.Data.Values))
	return r.response
}

// dot gives the types that helmfile does, since a field that a struct lacks is another failure than a key that a map lacks.
func (d Data) dot(values map[string]any) any {
	type environment struct {
		Name, KubeContext              string
		Values, Defaults, CLIOverrides map[string]any
	}
	type stateData struct {
		Environment environment
		Namespace   string
		Values      map[string]any
		StateValues *map[string]any
	}
	type releaseData struct {
		Environment                   environment
		Release                       Release
		Values                        map[string]any
		StateValues                   *map[string]any
		KubeContext, Namespace, Chart string
	}
	e := d.Environment
	picked := environment{e.Name, e.KubeContext, decodeMap(e.Values), decodeMap(e.Defaults), map[string]any{}}
	if d.Release == nil {
		return &stateData{picked, d.Namespace, values, &values}
	}
	return releaseData{picked, *d.Release, values, &values, d.KubeContext, d.Namespace, d.Chart}
}

const templateName = "template"

// parse gives a text with the helpers. Only the places of the request's own text are recorded.
func (r *run) parse(text string, isOwn bool) (*template.Template, *Failure) {
	t := template.New(templateName).Option("missingkey=error").Funcs(r.functions)
	done := map[*parse.Tree]bool{}
	for i, part := range append(slices.Clip(r.Helpers), text) {
		isHelper := i < len(r.Helpers)
		if _, err := t.Parse(part); err != nil {
			failure := unparsable(part, err)
			if isHelper {
				failure.Helper = i + 1
			}
			return nil, failure
		}
		r.instrumentNew(t, done, part, isOwn && !isHelper)
	}
	return t, nil
}

func unparsable(text string, err error) *Failure {
	number, message := gotemplate.SplitError(err)
	failure := &Failure{Fault: Unparsable, Message: message}
	for line := range strings.Lines(text) {
		if number--; number <= 0 {
			break
		}
		failure.Offset += len(line)
	}
	return failure
}

// stop is an error of one of our functions whose kind is known.
type stop struct {
	fault   Fault
	message string
}

func (s stop) Error() string { return s.message }

var (
	missingKey = lazy.Regexp(`map has no entry for key "([^"]*)"$`)
	lastCause  = lazy.Regexp(`(?s)^.*executing "[^"]*" at <.*?>: `)
)

func (r *run) explain(err error) *Failure {
	failure := &Failure{Fault: Other, Message: lastCause().ReplaceAllString(err.Error(), ""), Offset: r.offset}
	if own, isOwn := errors.AsType[stop](err); isOwn {
		failure.Fault, failure.Message = own.fault, own.message
	} else if key := missingKey().FindStringSubmatch(err.Error()); key != nil {
		failure.Fault, failure.Message = MissingKey, key[1]
	}
	mayHangOnUnknown := r.isTainted || r.response.HasGaps || failure.Fault == Other && r.hasUnknowns
	if mayHangOnUnknown && failure.Fault != TooLarge {
		failure.Fault = Unsure
	}
	return failure
}

// buffer takes no more than MaxOutput.
type buffer struct{ strings.Builder }

func (b *buffer) Write(text []byte) (int, error) {
	if b.Len()+len(text) > MaxOutput {
		return 0, stop{fault: TooLarge}
	}
	return b.Builder.Write(text)
}

// maxDepth is helmfile's limit on includes within each other.
const maxDepth = 1000

// nested runs a template within an action, which prints what comes of that.
func (r *run) nested(t *template.Template, name string, dot any) (string, error) {
	if r.depth > maxDepth {
		return "", errors.New("templates include each other without end")
	}
	outer, wasTainted := r.current, r.isTainted
	r.current, r.isTainted = t, false
	r.depth++
	var output buffer
	err := t.ExecuteTemplate(&output, name, dot)
	r.depth--
	r.current, r.isTainted = outer, wasTainted || r.isTainted
	return output.String(), err
}

func (r *run) include(name string, dot any) (string, error) {
	if IsUnknown(name) {
		return Unknown, nil
	}
	return r.nested(r.current, name, dot)
}

func (r *run) tpl(text string, dot any) (string, error) {
	t, failure := r.parse(text, false)
	if failure != nil {
		return "", errors.New("tpl cannot parse its text")
	}
	return r.nested(t, templateName, dot)
}
