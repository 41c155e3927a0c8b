package helmfile

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helmfile/execute"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// release is one of a state in one environment.
type release struct {
	reading
	// template has what its values files see. Its own fields see it as it is written, before the state's namespace replaces its own.
	template
	written template
	state   *state
	// inherits counts the templates above it.
	inherits int
	// spec has what it inherits too. It is nil where this only stands for the failure of a state.
	spec *node
	at   render.Spot
	// isOff is set where it is not installed, or its condition is false. Only in the first case it isUninstalled.
	isOff, isUninstalled bool
	failure              *render.Failure

	completed sync.Once
	job       helm.Job
	layers    []layer
	// gap says what is not known of its values, or is "".
	gap string
}

// settle works out which release it is, as HelmState.ExecuteTemplates does.
func (r *release) settle() (failure *render.Failure) {
	r.data.Release = &execute.Release{}
	if !strings.Contains(r.spec.get("name").str(), "{{") {
		r.data.Release.Name = r.spec.get("name").str()
	}
	spec, failure := r.inherited(r.spec, r.withDefaultInherit(), nil)
	if failure != nil {
		return r.unlessInDoubt(failure)
	}
	r.spec, r.mayMakeFiles = spec, r.mayMakeFiles || hasPrepareHook(spec)
	if failure := r.settleFields(); failure != nil {
		return failure
	}
	if r.data.Release.Chart == "" {
		return r.unlessInDoubt(render.FailHarmlessly(render.Broken, r.at, "helmfile refuses a release without a chart"))
	}
	return r.settleSwitches()
}

// refusalOfName gives nil unless Helm refuses that of the release.
func (r *release) refusalOfName() *render.Failure {
	if r.data.Release.Name == "" {
		return r.unlessInDoubt(render.FailHarmlessly(render.Broken, r.at, "Helm refuses a release without a name"))
	}
	return helm.RefusalOfName(render.Literal(syntax.Quote(r.data.Release.Name), r.at))
}

// unlessInDoubt is for a failure that an unknown part of the state might mend.
func (r *release) unlessInDoubt(failure *render.Failure) *render.Failure {
	if r.doubt != "" {
		return leave(failure.At, r.doubt)
	}
	return failure
}

func inheritsOf(spec *node) []*node {
	if one := spec.get("inherit"); one.is(syntax.Map) {
		return []*node{one}
	}
	return spec.get("inherit").list()
}

func (r *release) withDefaultInherit() (inherits []*node) {
	own, defaults := inheritsOf(r.spec), r.state.spec.get("defaultInherit")
	for _, name := range append(slices.Clip(defaults.list()), defaults) {
		isNamed := func(inherit *node) bool { return inherit.get("template").str() == name.str() }
		if name.str() != "" && !slices.ContainsFunc(slices.Concat(inherits, own), isNamed) {
			inherits = append(inherits, mapOf(map[string]*node{"template": name}))
		}
	}
	return append(inherits, own...)
}

// maxInherited bounds the templates above one release, which may name each other many times over.
const maxInherited = 100

// inherited lays a release or a template over those that it names.
func (r *release) inherited(spec *node, inherits []*node, way []string) (merged *node, failure *render.Failure) {
	for _, inherit := range inherits {
		name := inherit.get("template")
		parent := r.state.spec.get("templates", name.str())
		r.inherits++
		switch {
		case name.str() == "":
			return spec, nil
		case name.isUnknown():
			return nil, leave(name.spot(), "what it inherits"+hangsOnUnknown)
		case parent == nil:
			return nil, render.FailHarmlessly(render.Refused, name.spot(), "templates has no "+syntax.Quote(syntax.Clip(name.text, 100)))
		case slices.Contains(way, name.text):
			return nil, render.FailHarmlessly(render.Broken, name.spot(), "the templates inherit from each other without end")
		case r.inherits > maxInherited:
			return nil, tooLarge(r.at, "templates above one release", maxInherited)
		}
		parent, failure = r.inherited(parent, inheritsOf(parent), append(slices.Clip(way), name.text))
		if failure != nil {
			return nil, failure
		}
		merged = extended(merged, parent.without(inherit.get("except").strings()...))
	}
	return extended(merged, spec), nil
}

// settleFields runs the templates in those that describe the release, until they no longer change each other.
func (r *release) settleFields() (failure *render.Failure) {
	const rounds = 6
	labels := overlay(r.spec.get("labels"), r.state.spec.get("commonLabels"))
	describe := func(text func(*node) string) *execute.Release {
		field := func(key string) string { return strings.TrimSpace(text(r.spec.get(key))) }
		described := &execute.Release{
			Name: field("name"), Namespace: field("namespace"), Chart: cmp.Or(field("chart"), field("directory")), ChartVersion: field("version"),
			KubeContext: cmp.Or(r.spec.get("kubeContext").str(), r.state.spec.get("helmDefaults", "kubeContext").str()), Labels: map[string]string{},
		}
		for _, key := range labels.keys() {
			described.Labels[key] = text(labels.get(key))
		}
		return described
	}
	t := r.template
	t.data.Release = describe((*node).str)
	for range rounds {
		next := describe(func(field *node) string {
			text, own := r.textOf(field, t)
			failure = cmp.Or(failure, own)
			return text
		})
		if failure != nil {
			return failure
		}
		if reflect.DeepEqual(next, t.data.Release) {
			r.written = t
			r.data.Release = r.overridden(*next)
			return nil
		}
		t.data.Release = next
	}
	return render.FailHarmlessly(render.Broken, r.at, "the fields of the release refer to each other without end")
}

// overridden gives the release as its values files see it.
func (r *release) overridden(own execute.Release) *execute.Release {
	own.Namespace, own.KubeContext = cmp.Or(r.data.Namespace, own.Namespace), cmp.Or(r.data.KubeContext, own.KubeContext)
	own.Labels = maps.Clone(own.Labels)
	own.Labels["name"], own.Labels["namespace"], own.Labels["chart"] = own.Name, own.Namespace, path.Base(own.Chart)
	return &own
}

// field gives what comes of one that is a template of the release.
func (r *release) field(n *node) (string, *render.Failure) { return r.textOf(n, r.written) }

func (r *release) settleSwitches() *render.Failure {
	installed := r.spec.get("installed")
	if field := r.spec.get("installedTemplate"); field.isSet() {
		text, failure := r.field(field)
		if failure != nil {
			return failure
		}
		installed = field.withText(strings.TrimSpace(text))
	}
	r.isOff = installed.isSet() && !installed.isTrue() && !installed.isUnknown()
	isEnabled, failure := r.isEnabled()
	r.isUninstalled = r.isOff && isEnabled
	switch {
	case failure != nil && (failure.Cause != render.Unavailable || !r.isOff):
		return failure
	case !isEnabled:
		r.isOff = true
	case installed.isUnknown():
		return leave(installed.spot(), "whether it is installed"+hangsOnUnknown)
	}
	return nil
}

// isEnabled is helmfile's ConditionEnabled.
func (r *release) isEnabled() (bool, *render.Failure) {
	field := cmp.Or(r.spec.get("conditionTemplate"), r.spec.get("condition"))
	condition, failure := r.field(field)
	keys := strings.Split(strings.TrimSpace(condition), ".")
	holder := r.values.merged
	for i := 0; i < len(keys)-1 && !holder.isUnknown(); i++ {
		holder = holder.get(keys[i])
	}
	enabled := holder.get("enabled")
	switch {
	case failure != nil:
		return false, failure
	case condition == "" || strings.EqualFold(condition, "true") || strings.EqualFold(condition, "false"):
		return !strings.EqualFold(condition, "false"), nil
	case execute.IsUnknown(condition), holder.isUnknown(), enabled.isUnknown(), enabled == nil && r.doubt != "":
		return false, leave(field.spot(), "its condition"+hangsOnUnknown)
	case keys[len(keys)-1] != "enabled":
		return false, render.FailHarmlessly(render.Broken, field.spot(), `helmfile refuses a condition that does not end in "enabled"`)
	case !holder.is(syntax.Map) && len(keys) > 1:
		return false, r.lack(field.spot(), r.values, "the values have no map for this condition")
	}
	return enabled.is(syntax.Bool) && enabled.isTrue(), nil
}

// fingerprint is the same for two releases that no selector tells apart. It is "" where that is not known.
func (r *release) fingerprint() string {
	text := fmt.Sprint(r.data.Release.KubeContext, r.data.Release.Labels)
	if execute.IsUnknown(text) {
		return ""
	}
	return text
}

// kubeContext is that of its cluster, or "".
func (r *release) kubeContext() string {
	if r.spec == nil {
		return ""
	}
	return cmp.Or(r.data.Release.KubeContext, r.state.spec.get("environments", r.state.env.name, "kubeContext").str())
}
