package helmfile

import (
	"cmp"
	"path/filepath"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helmfile/execute"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// environment is the one that -e picks, as far as it has been read.
type environment struct {
	name, kubeContext string
	// defaults has a state's own values, which those of the environment replace.
	values, defaults *node
}

// values is what a template gets as .Values.
type values struct {
	merged  *node
	leaves  func() leaves
	secrets func() render.Secrets
	inFile  parallel.Memo[*render.File, leaves]
}

func (v *values) leavesIn(file *render.File) leaves {
	return v.inFile.Value(file, func() leaves {
		if file.Root().Node == nil {
			return nil
		}
		root, _ := nodeOf(file.Root()) // what is no YAML has none
		return leavesOf(root)
	})
}

func (e environment) merged() *node { return layered(e.defaults, e.values) }

// templateOf gives one without a text, that sees an environment and some values.
func (r *reading) templateOf(e environment, merged *node) template {
	given := r.commandLine().values
	merged = filled(merged, given)
	yaml := func(n *node) string { return string(n.appendYAML(nil)) }
	return template{
		values: &values{
			merged:  merged,
			leaves:  sync.OnceValue(func() leaves { return leavesOf(merged) }),
			secrets: sync.OnceValue(func() render.Secrets { return secretsIn(merged) }),
		},
		data: execute.Data{
			Values:      yaml(merged),
			Environment: execute.Environment{Name: e.name, KubeContext: e.kubeContext, Values: yaml(filled(e.values, given)), Defaults: yaml(e.defaults)},
		},
	}
}

func isFallback(spec *node) bool { return spec.get("mergeStrategy").str() == "fallback" }

// environmentOf gives what is known after one part of a state, as StateCreator.LoadEnvValues does.
func (r *reading) environmentOf(state *node, before environment) (environment, *render.Failure) {
	spec, after := state.get("environments", before.name), before
	own, failure := r.stateValues(spec, before)
	if failure != nil {
		return after, failure
	}
	handler := cmp.Or(spec.get("missingFileHandler").str(), state.get("missingFileHandler").str())
	for _, entry := range spec.get("secrets").list() {
		hidden, failure := r.secretsOf(entry.str(), entry.spot(), handler)
		if failure != nil && failure.Cause != render.Unavailable {
			return after, failure
		} else if failure != nil {
			r.doubt = "the secrets of its environment cannot be read here"
		}
		own = overlay(own, hidden)
	}
	defaults, failure := r.stateValues(mapOf(map[string]*node{"values": state.get("values")}), before)
	after.kubeContext = cmp.Or(before.kubeContext, spec.get("kubeContext").str())
	after.values, after.defaults = layered(before.values, own), overlay(before.defaults, defaults)
	return after, failure
}

// stateValues merges the list of values that an environment, a state or an entry of helmfiles has.
func (r *reading) stateValues(spec *node, seen environment) (merged *node, failure *render.Failure) {
	t := sync.OnceValue(func() template { return r.templateOf(seen, seen.merged()) })
	merge := overlay
	if isFallback(spec) {
		t = func() template { return r.templateOf(seen, overlay(merged, seen.merged())) }
		merge = func(earlier, later *node) *node { return layered(later, earlier) }
	}
	// What cannot be known leaves the rest to be checked.
	take := func(more *node, failure *render.Failure) *render.Failure {
		if failure != nil && failure.Cause == render.Unavailable {
			r.doubt, failure = failure.Message, nil
		}
		merged = merge(merged, more)
		return failure
	}
	for _, entry := range spec.get("values").list() {
		var paths []string
		switch {
		case entry.is(syntax.Map):
			failure = take(withoutOldActions(entry), nil)
		case entry.is(syntax.String):
			paths, failure = r.resolve(entry.text, entry.spot(), spec.get("missingFileHandler").str())
			failure = take(nil, failure)
		default:
			failure = notValues(entry)
		}
		for i := 0; i < len(paths) && failure == nil; i++ {
			failure = take(r.stateValuesIn(paths[i], entry.spot(), t))
		}
		if failure != nil {
			return nil, failure
		}
	}
	return merged, nil
}

func notValues(entry *node) *render.Failure {
	return render.FailHarmlessly(render.Refused, entry.spot(), "helmfile refuses this: each item of values must be a path or a map")
}

func (r *reading) stateValuesIn(path string, at render.Spot, t func() template) (*node, *render.Failure) {
	file, failure := r.read(path, asState, at)
	switch {
	case failure != nil:
		return nil, failure
	case strings.HasSuffix(path, ".hcl"):
		return nil, leave(at, "values in HCL are not read")
	case !isTemplate(path):
		return firstMap(rootsOf(file), true)
	}
	p, failure := r.run(t().of(file.All(), filepath.Dir(path)))
	if failure != nil {
		return nil, failure
	}
	if p.HasGaps {
		r.doubt = "a part of " + filepath.Base(path) + hangsOnUnknown
	}
	return firstMap(p.documents(), p.isSure())
}

func rootsOf(file *render.File) (roots []render.Value) {
	for _, doc := range file.Documents() {
		roots = append(roots, doc.Value(doc.Root))
	}
	return roots
}

// firstMap reads values as helmfile does, which stops after the first document. A text that is not sure has no fault.
func firstMap(roots []render.Value, isSure bool) (*node, *render.Failure) {
	for _, root := range roots {
		n, failure := nodeOf(root)
		if failure == nil && n.isSet() && !n.is(syntax.Map) {
			failure = render.FailHarmlessly(render.Refused, n.spot(), "helmfile cannot read these values, which must be a map")
		}
		switch {
		case failure != nil && !isSure:
			return nil, leave(failure.At, "the form of some values"+hangsOnUnknown)
		case failure != nil:
			return nil, failure
		case n.isSet():
			return n.withScalars(hideEncrypted), nil
		}
	}
	return nil, nil
}

func hide(n *node) *node { return n.withText(execute.Unknown) }

func hideEncrypted(n *node) *node {
	if secret.IsEncrypted(n.at.Node) {
		return hide(n)
	}
	return n
}

// secretsOf gives the keys in some files of secrets, which SOPS leaves readable. No value of theirs is known.
func (r *reading) secretsOf(name string, at render.Spot, handler string) (merged *node, failure *render.Failure) {
	paths, failure := r.resolve(name, at, handler)
	for _, path := range paths {
		file, failure := r.read(path, asSecrets, at)
		if failure != nil {
			return nil, failure
		}
		root, failure := firstMap(rootsOf(file), false)
		if failure != nil || isTemplate(path) || root.get("data").is(syntax.String) {
			return nil, leave(at, "the keys of its secrets cannot be read")
		}
		if root != nil {
			merged = overlay(merged, root.without("sops").withScalars(hide))
		}
	}
	return merged, failure
}
