package appset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Application is one that a set makes.
type Application struct {
	// MayDiffer and MayBeStale are as in render.Known.
	MayDiffer, MayBeStale bool

	row  row
	root *datum
	text string
	// patch is the templatePatch as it was filled in, or nil.
	patch    *datum
	blanks   []blank
	absences map[*datum]absence
}

func (a *Application) name() *datum { return a.root.get("metadata", "name") }

func (a *Application) shownName() string { return syntax.Quote(syntax.Clip(a.name().str(), 100)) }

// apply makes an Application of each row.
func (e *Expansion) apply(template *datum, rows []row) error {
	if len(e.Applications)+len(rows) > maxApplications {
		return stopAt(render.TooLarge, e.spec.get("generators").key, fmt.Sprintf("this set makes more than the limit of %d Applications", maxApplications))
	}
	if len(rows) == 0 {
		return nil
	}
	filled, err := e.fill([]*datum{template, e.spec.get("templatePatch")}, rows)
	if err != nil {
		return err
	}
	var made []*Application
	for i, r := range rows {
		a := &Application{row: r, patch: filled[i][1], MayDiffer: e.pointer.MayDiffer || r.isUnsure}
		if err := e.finish(a, filled[i][0]); err != nil {
			return err
		}
		made = append(made, a)
	}
	e.findAbsences(made)
	for _, a := range made {
		// A pattern may well take a folder that was never meant to have all that its neighbours do.
		a.MayBeStale = e.pointer.MayBeStale || e.isOfOtherRevision || a.row.isFolder && !a.lacksWhatAllLack()
	}
	e.Applications = append(e.Applications, made...)
	return nil
}

func (e *Expansion) finish(a *Application, template *datum) error {
	patch, err := a.patch.parsed("the templatePatch")
	if err != nil {
		return err
	}
	object := template
	switch {
	case patch.is(syntax.Map):
		object = patched(template, patch)
	case patch.isSet():
		return refused(patch, "the templatePatch must give a map")
	}
	a.root = e.complete(object, template.get("spec", "project"))
	a.text, a.blanks = emit(a.root), e.blanksIn(a.root, patch)
	return e.count(len(a.text), template)
}

// complete gives the object as the controller sends it: in the set's namespace, and with the fields that its Go type always has.
func (e *Expansion) complete(object, project *datum) *datum {
	at := e.spec.get("template").key.written
	mapAt := func(key string) *datum {
		if own := object.get(key); own.is(syntax.Map) {
			return own
		}
		return impliedMap(at).named(key)
	}
	metadata := mapAt("metadata").joined([]*datum{implied("", at).named("namespace")}, func(_, _ *datum) *datum {
		return datumOf(e.set.Field("metadata", "namespace"))
	})
	if metadata.get("finalizers").items() == nil && !e.spec.get("syncPolicy", "preserveResourcesOnDeletion").isTrue() {
		finalizers := &datum{kind: syntax.List, children: []*datum{implied(deployer.ArgoFinalizer, at)}, written: at, isImplied: true}
		metadata = metadata.with(finalizers.named("finalizers"))
	}
	// No patch changes the project.
	spec := mapAt("spec").with(cmp.Or(project, implied("", at).named("project")))
	spec = spec.joined([]*datum{impliedMap(at).named("destination")}, func(own, empty *datum) *datum { return cmp.Or(own, empty) })
	return impliedMap(at, implied("argoproj.io/v1alpha1", at).named("apiVersion"), implied("Application", at).named("kind"), metadata, spec)
}

// underlay follows mergeGeneratorTemplate: the set's template fills in what is empty in a generator's own.
func underlay(own, under *datum) *datum {
	switch {
	case !own.isSet():
		return under
	case own.kind == syntax.Map && under.is(syntax.Map) && own.name() != "valuesObject":
		return under.joined(own.children, func(under, own *datum) *datum { return underlay(own, under) })
	case own.kind != syntax.Map && own.isEmpty():
		return under
	}
	return own
}

// isEmpty reports whether Go reads it as the zero value.
func (d *datum) isEmpty() bool {
	if d.kind == syntax.String {
		return d.text == ""
	}
	return len(d.children) == 0 && slices.Contains([]string{"", "false", "0"}, d.text)
}

// patched applies a strategic merge patch. Of an Application's lists, only the finalizers are merged.
func patched(own, patch *datum) *datum {
	directive := patch.get("$patch").str()
	switch {
	case patch.kind == syntax.Null, directive == "delete":
		return nil
	case patch.name() == "finalizers" && patch.kind == syntax.List:
		return patch.holding(slices.Concat(patch.children, slices.DeleteFunc(slices.Clone(own.items()), func(old *datum) bool {
			return slices.ContainsFunc(patch.children, func(item *datum) bool { return item.text == old.text })
		})))
	case patch.kind == syntax.List:
		return patch.holding(slices.DeleteFunc(slices.Clone(patch.children), func(item *datum) bool { return item.get("$patch") != nil }))
	case patch.kind != syntax.Map:
		return patch
	case !own.is(syntax.Map), directive == "replace":
		own = patch.holding(nil)
	}
	return own.joined(slices.DeleteFunc(slices.Clone(patch.children), isDirective), patched)
}

func isDirective(entry *datum) bool {
	name, _, _ := strings.Cut(entry.name(), "/")
	return slices.Contains([]string{"$patch", "$retainKeys", "$setElementOrder", "$deleteFromPrimitiveList"}, name)
}

// checkNames follows validateGeneratedApplications.
func (e *Expansion) checkNames() error {
	named := map[string]*Application{}
	var distinct []*Application
	for _, a := range e.Applications {
		name := a.name().str()
		earlier := named[name]
		if earlier == nil || name == "" {
			named[name], distinct = a, append(distinct, a)
			continue
		}
		// Names that lack their value are the same for that reason, and the first stands for all.
		if _, isBlank := e.blankIn(name); !isBlank {
			return sameName(earlier, a)
		}
	}
	e.Applications = distinct
	return nil
}

// sameName blames the parameter that repeats another, or else the template, which leaves out what tells the two apart.
func sameName(earlier, later *Application) error {
	failure := refused(later.name(), "two Applications get the name "+later.shownName())
	if other := earlier.name().origin().At; other != failure.At {
		failure.Related = append(failure.Related, render.Related{Spot: other, Message: "the other one"})
		return failure
	}
	failure.Origin = render.Origin{At: later.name().written.Spot()}
	for _, origin := range slices.Concat(earlier.row.origins, later.row.origins) {
		if related := (render.Related{Spot: origin.Spot(), Message: theElement}); !slices.Contains(failure.Related, related) {
			failure.Related = append(failure.Related, related)
		}
	}
	return failure
}
