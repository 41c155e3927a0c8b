package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	charts "github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
	"github.com/kubetrue/kubetrue/internal/render/helmfile/execute"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// maxQuestions bounds the paths that one template asks for. Each takes another run.
const maxQuestions = 200

// template is a text with what it is given.
type template struct {
	text string
	// at is where the text stands. isVerbatim is set where it is just the text there.
	at         render.Spot
	isVerbatim bool
	// dir has its helpers, and the files that it reads.
	dir    string
	values *values
	data   execute.Data
}

// TemplateSuffix ends the name of each file that is a template as a whole.
const TemplateSuffix = ".gotmpl"

func isTemplate(path string) bool { return strings.HasSuffix(path, TemplateSuffix) }

// of gives the same template for another text.
func (t template) of(at render.Spot, dir string) template {
	t.text, t.at, t.isVerbatim, t.dir = at.Text(), at, true, dir
	return t
}

// run has the sandbox run a template, and answers what that asks.
func (r *reading) run(t template) (*printed, *render.Failure) {
	request := execute.Request{Text: t.text, Data: t.data, Answers: map[string]execute.Answer{}}
	var helpers []*render.File
	for _, path := range r.helpersIn(t.dir) {
		helper, failure := r.read(path, asValues, t.at)
		if failure != nil {
			return nil, failure
		}
		helpers, request.Helpers = append(helpers, helper), append(request.Helpers, helper.Text)
	}
	p := &printed{template: t}
	for range maxQuestions {
		var err error
		p.Response, err = r.call(request)
		switch {
		case err != nil:
			return nil, r.stopped(err, t.at)
		case p.Failure != nil:
			return nil, r.explain(p.Failure, t, helpers)
		case p.Question == nil:
			return p, nil
		}
		answer, file := r.answer(t.dir, *p.Question)
		request.Answers[p.Question.String()] = answer
		if file != nil {
			p.included = append(p.included, file)
		}
	}
	return nil, tooLarge(t.at, "paths that one template asks for", maxQuestions)
}

// helpersIn lists a folder once, however many templates lie in it.
func (r *reading) helpersIn(dir string) []string {
	type helpersAt string
	paths, _ := render.DeriveOnce(r.Files, helpersAt(dir), func() ([]string, error) { return r.matching(dir, "_*.tpl"), nil }) // it gives no error
	return paths
}

// call keeps its answers for the run, since the proof of each repair reads all states again.
func (r *reading) call(request execute.Request) (execute.Response, error) {
	type requestKey cache.Key
	key := cache.KeyOf(request)
	return render.DeriveByContent(r.Files, requestKey(key), func() (execute.Response, error) {
		task := sandbox.Task[execute.Request]{Job: execute.JobName, Key: key, Request: func(bool) execute.Request { return request }}
		return sandbox.Call[execute.Response](r.Context, r.Pool, r.Results, task)
	})
}

func (r *reading) stopped(err error, at render.Spot) *render.Failure {
	if refusal, isRefusal := errors.AsType[*sandbox.Refusal](err); isRefusal {
		return render.FailHarmlessly(render.TooLarge, lineAt(at.File, at.Start), refusal.Why)
	}
	r.Abort(fmt.Errorf("%s: %w", filepath.Base(at.File.Path), err))
	return leave(at, "its template was stopped")
}

func lineAt(file *render.File, offset int) render.Spot {
	return file.Line(1 + strings.Count(file.Text[:offset], "\n"))
}

// harmlessPhrase keeps of a template's error what is known to quote no value.
var harmlessPhrase = secret.Phrases(
	`unexpected (?:EOF|\{\{(?:end|else)\}\}|"[^\w"]{1,2}" in [a-z ]+)`, `missing value for [a-z ]+`, `(?:unclosed|unterminated) [a-z ]+`,
	`undefined variable "\$\w+"`, `bad character U\+\w+ '.'`,
	`nil pointer evaluating `+gotemplate.TypePattern+`\.\w+`, `can't evaluate field \w+`, `range can't iterate`, `can't give argument to non-function`,
	`wrong type for value; expected `+gotemplate.TypePattern+`; got `+gotemplate.TypePattern, `invalid value; expected `+gotemplate.TypePattern, `wrong number of args for \w+: want [\w ]+`,
	`error calling \w+(?:: (?:incompatible types for comparison|the path leads through a value that is no map))?`,
)

var unknownFunction = lazy.Regexp(`^function "(\w+)" not defined`)

func (r *reading) explain(f *execute.Failure, t template, helpers []*render.File) *render.Failure {
	at := t.at
	if f.Helper > 0 {
		at = lineAt(helpers[f.Helper-1], f.Offset)
	} else if t.isVerbatim {
		at = lineAt(at.File, at.Start+f.Offset)
	}
	words := cmp.Or(harmlessPhrase(f.Message), "helmfile fails on this template")
	// A word that is nearly no function's name may be a piece of a password.
	if name := unknownFunction().FindStringSubmatch(f.Message); name != nil {
		words = "the template calls a function that helmfile lacks"
		if charts.IsNearFunction(name[1]) {
			words = name[0]
		}
	}
	switch {
	case f.Fault == execute.Unparsable:
		return render.FailHarmlessly(render.Broken, at, words)
	case f.Fault == execute.TooLarge:
		return render.FailHarmlessly(render.TooLarge, at, fmt.Sprintf("the output is larger than the limit of %d MiB", execute.MaxOutput>>20))
	case f.Fault == execute.Unsure:
		return leave(at, "a template"+hangsOnUnknown)
	case r.doubt != "":
		return leave(at, r.doubt+", and a template fails without that")
	case f.Fault == execute.MissingFile && strings.Contains(t.text, filepath.Base(f.Message)):
		return r.absent(disk.Absolute(t.dir, f.Message), f.Message, at)
	case f.Fault == execute.MissingFile:
		words = "a file that the template reads does not exist"
	case f.Fault == execute.MissingKey:
		return r.lack(at, t.values, missingKey(f.Message, t.text, at))
	case f.Fault == execute.Deliberate && isSpelledOut(f.Message, t.text):
		return r.lack(at, t.values, "the template refuses these values: "+syntax.Clip(f.Message, 400))
	case f.Fault == execute.Deliberate:
		return r.lack(at, t.values, "the template refuses these values")
	}
	return render.FailHarmlessly(render.Refused, at, words)
}

func isSpelledOut(message, text string) bool {
	return strings.Contains(text, `required "`+message+`"`) || strings.Contains(text, `fail "`+message+`"`)
}

// missingKey names the key only if the template spells it, since any other is a value.
func missingKey(key, text string, at render.Spot) string {
	message := "the values lack a key that the template asks for"
	if strings.Contains(text, "."+key) || strings.Contains(text, `get "`+key) {
		message = "the values have no key " + syntax.Quote(key)
	}
	if strings.Contains(at.Text(), "default ") {
		message += failsBeforeDefault
	}
	return message
}

const failsBeforeDefault = "; helmfile fails on that before default is called, so use get"

// lack is the failure for a value that is not there. It is excused where a script may give it, and unsure where only the command line can.
func (r *reading) lack(at render.Spot, given *values, message string) *render.Failure {
	const unless = ", unless the command line gives more"
	if r.commandLine().mayGiveMore {
		return leave(at, message+unless)
	}
	failure := render.FailHarmlessly(render.Refused, at, message)
	if len(given.merged.fields()) == 0 && !r.definesValues && !strings.HasSuffix(message, failsBeforeDefault) {
		failure.Message, failure.IsUnsure = message+unless, true
	}
	return failure
}

// textOf gives what comes of a field that is a template of its own.
func (r *reading) textOf(field *node, t template) (string, *render.Failure) {
	if !strings.Contains(field.str(), "{{") {
		return field.str(), nil
	}
	t.text, t.at, t.isVerbatim, t.dir = field.text, field.spot(), false, r.dir
	p, failure := r.run(t)
	switch {
	case failure != nil:
		return "", failure
	case p.HasGaps:
		return execute.Unknown, nil
	}
	return p.Text, nil
}
