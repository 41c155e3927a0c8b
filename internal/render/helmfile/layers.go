package helmfile

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helmfile/execute"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// layer is one item of a release's values.
type layer struct {
	helm.Layer
	// mayReplace is set where it may hold more than is known. It reports whether that may have a key.
	mayReplace func(key string) bool
}

func anyKey(string) bool { return true }
func noKey(string) bool  { return false }

// keysIn goes by the text of a template, unless that takes some from elsewhere.
func keysIn(template *render.File) func(string) bool {
	if printsTrees().MatchString(template.Text) {
		return anyKey
	}
	return func(key string) bool { return strings.Contains(template.Text, key) }
}

var printsTrees = lazy.Regexp(`\b(?:exec|envExec|readFile|include|tpl|toYaml|toJson)\b`)

// complete reads the chart and the values once. The proof of a repair needs those of only some releases.
func (r *release) complete() { r.completed.Do(r.readValues) }

// readValues makes the job. A fault in the values counts even where the chart cannot be had.
func (r *release) readValues() {
	if r.spec == nil || r.data.Release.Chart == "" {
		return
	}
	ofChart := cmp.Or(r.findChart(), r.changedOutput())
	ofValues := r.addValues()
	if r.passesValues() {
		r.addUnknown(leave(r.at, "helmDefaults hands Helm more arguments"), false)
	}
	if r.commandLine().givesCharts {
		r.addUnknown(leave(r.at, "a script gives it more values"), true)
	}
	r.failure = cmp.Or(r.failure, r.refusalOfName(), ofValues, ofChart)

	own, defaults := r.data.Release, r.state.spec.get("helmDefaults")
	known := func(text string) string {
		if execute.IsUnknown(text) {
			r.gap, text = "its name or its namespace"+hangsOnUnknown, ""
		}
		return text
	}
	r.job.Release, r.job.Namespace, r.job.Cluster = known(own.Name), known(own.Namespace), helm.AsksCluster
	r.job.SkipsSchemas = cmp.Or(r.spec.get("skipSchemaValidation"), defaults.get("skipSchemaValidation")).isTrue()
	r.job.APIVersions = cmp.Or(r.spec.get("apiVersions"), r.state.spec.get("apiVersions")).strings()
	for _, l := range r.layers {
		r.job.Layers = append(r.job.Layers, l.Layer)
		if execute.IsUnknown(l.Text) {
			r.gap = someUnknown
		}
	}
	r.gap = cmp.Or(r.doubt, r.gap)
}

const someUnknown = "some of its values come from the environment, a program or a secret"

// addValues goes on after a failure, so that all of the release's files are known.
func (r *release) addValues() (first *render.Failure) {
	add := func(key string, read func(*node) *render.Failure) {
		for _, entry := range r.spec.get(key).list() {
			failure := read(entry)
			if failure != nil && failure.Cause == render.Unavailable {
				r.addUnknown(failure, key == "secrets")
			} else {
				first = cmp.Or(first, failure)
			}
		}
	}
	add("valuesTemplate", r.addTemplated)
	add("values", r.addEntry)
	add("secrets", r.addSecrets)
	add("setTemplate", r.addTemplatedSet)
	add("set", func(entry *node) *render.Failure { return r.addSet(entry, false) })
	add("setString", func(entry *node) *render.Failure { return r.addSet(entry, true) })
	add("env", func(entry *node) *render.Failure {
		return r.addSet(overlay(entry, mapOf(map[string]*node{"value": hide(entry)})), false)
	})
	return first
}

// addUnknown stands for values of which nothing is known. Secrets and flags are taken to add to the others, and not to mend them.
func (r *release) addUnknown(failure *render.Failure, onlyAdds bool) {
	r.gap = failure.Message
	l := layer{Layer: helm.Layer{At: failure.At, Documents: func() []render.Value { return nil }}, mayReplace: anyKey}
	if file := failure.At.File; onlyAdds {
		l.mayReplace = noKey
	} else if r.files[file.Path] == asValues {
		l.mayReplace = keysIn(file)
	}
	r.layers = append(r.layers, l)
}

func (r *release) handler() string {
	return cmp.Or(r.spec.get("missingFileHandler").str(), r.state.spec.get("missingFileHandler").str())
}

func (r *release) addEntry(entry *node) *render.Failure {
	switch {
	case entry.is(syntax.Map):
		for _, n := range entry.all() {
			if n.mayBeOldAction() {
				r.gap = "helmfile 0.x would fill in some of its values, and later versions do not"
			}
		}
		return r.addInline(entry)
	case !entry.is(syntax.String):
		return r.unlessInDoubt(notValues(entry))
	}
	name, failure := r.field(entry)
	if failure != nil {
		return failure
	}
	paths, failure := r.resolve(r.spec.get("valuesPathPrefix").str()+name, entry.spot(), r.handler())
	switch {
	case failure != nil && failure.Cause == render.Refused && name != entry.text:
		return r.unlessInDoubt(failure)
	case len(paths) == 0:
		return failure
	case len(paths) > 1:
		return render.FailHarmlessly(render.Refused, entry.spot(), "helmfile refuses a pattern that matches several values files of a release")
	}
	file, failure := r.read(paths[0], asValues, entry.spot())
	if failure != nil {
		return failure
	}
	return r.addFile(file, paths[0])
}

func (r *release) addFile(file *render.File, path string) *render.Failure {
	l := layer{Layer: helm.FileLayer(file)}
	if isTemplate(path) {
		p, failure := r.run(r.of(file.All(), filepath.Dir(path)))
		if failure != nil {
			return failure
		}
		l = layer{Layer: helm.Layer{Text: p.Text, At: file.Line(1), Documents: sync.OnceValue(p.documents)}}
		if p.HasGaps || r.doubt != "" {
			l.mayReplace, r.gap = keysIn(file), "a part of "+filepath.Base(file.Path)+hangsOnUnknown
		}
		if p.ChangesValues {
			r.doubt = filepath.Base(file.Path) + " changes the values of the state"
		}
		isNoMap := func(root render.Value) bool { return root.Doc.Err != nil || root.IsSet() && root.Kind != syntax.Map }
		if (!p.isSure() || l.mayReplace != nil) && slices.ContainsFunc(l.Documents(), isNoMap) {
			return leave(l.At, "the form of "+filepath.Base(file.Path)+hangsOnUnknown)
		}
	}
	// helmfile writes a file with a reference anew, and so reads it in its own way.
	if execute.HasReference(l.Text) || file.IsSealed() {
		root, failure := firstMap(l.Documents(), true)
		if root == nil {
			return failure
		}
		if l.Layer, failure = layerOf(root); failure != nil {
			return failure
		}
	}
	r.layers = append(r.layers, l)
	return nil
}

func (r *release) addSecrets(entry *node) *render.Failure {
	if !entry.is(syntax.String) {
		return leave(entry.spot(), "its secrets are not read")
	}
	name, failure := r.field(entry)
	if failure != nil {
		return failure
	}
	hidden, failure := r.secretsOf(r.spec.get("valuesPathPrefix").str()+name, entry.spot(), r.handler())
	if hidden == nil {
		return failure
	}
	return r.addInline(hidden)
}
