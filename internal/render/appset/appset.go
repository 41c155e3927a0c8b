// Package appset expands Argo CD's ApplicationSets into their Applications, as the controller of 3.5 does.
package appset

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/render"
)

// The limits on one set.
const (
	maxApplications = 2000
	// maxRows is for a generator within another, whose rows a selector or a merge may drop.
	maxRows = 20_000
)

// IsPatch reports whether a set is only a part of one.
func IsPatch(set render.Known) bool {
	spec := set.Get("spec")
	return !spec.Get("generators").IsSet() || !spec.At("template", "spec").IsSet()
}

// Target plans that of a set, whose documents are the Applications. It gives nil for a mere patch of one.
// Which files it reads is known only once it has rendered, since one generator may fill in the patterns of another.
func Target(p render.Pointer) *render.Target {
	if IsPatch(p.Known) {
		return nil
	}
	target := p.Target(deployer.ArgoCD, p.Field("spec", "generators").KeyValue())
	policy := p.At("spec", "syncPolicy", "applicationsSync").Str()
	target.Deployer.Prunes, target.Deployer.Cascades = policy != "create-only" && policy != "create-update", true
	target.Build = func(s *render.Session, objects []render.Value) (*render.Output, error) {
		if IsPatch(render.Known{Value: objects[0]}) {
			return render.FailHarmlessly(render.Unavailable, target.At, "it has lost its generators or its template").Output(), nil
		}
		e, err := expand(p, s, objects[0])
		if err != nil {
			return nil, err
		}
		return e.output(), nil
	}
	return target
}

// Expansion is the tracer of a set's output.
type Expansion struct {
	// Applications has one for each document.
	Applications []*Application

	pointer render.Pointer
	session *render.Session
	set     render.Value
	spec    *datum
	isGo    bool
	options []string
	globs   globbing

	// files has those that the generators have read, and elements those of the lists.
	files    map[string]*render.File
	elements []*datum
	// left has the generators that are not expanded.
	left    []*render.Failure
	failure *render.Failure
	// isOfOtherRevision is set where a generator reads what may not be checked out, and globbingMatters where the two ways take other files.
	isOfOtherRevision, globbingMatters bool
	// found has what each pattern takes, since a matrix asks again for each row.
	found map[search][]match
	// size counts the bytes of its parameters and of all that it has printed.
	size int
}

// Of gives nil for the output of any other target.
func Of(output *render.Output) *Expansion {
	e, _ := output.Tracer.(*Expansion)
	return e
}

// Files gives the paths of those that the generators have read.
func (e *Expansion) Files() []string { return slices.Sorted(maps.Keys(e.files)) }

// IsWhole reports whether the set surely deploys its Applications, and no others.
func (e *Expansion) IsWhole() bool {
	return e.isSound() && e.left == nil && !e.isOfOtherRevision && !e.globbingMatters && !e.pointer.MayDiffer
}

func (e *Expansion) isSound() bool {
	return e.failure == nil && !slices.ContainsFunc(e.Applications, (*Application).IsBroken)
}

// expand takes the controller's default globbing, unless only the other makes sense of the set.
func expand(p render.Pointer, s *render.Session, set render.Value) (*Expansion, error) {
	e, err := expandWith(pathspecs, p, s, set)
	if err != nil || !e.globbingMatters || e.isSound() && e.Applications != nil {
		return e, err
	}
	other, err := expandWith(doubleStars, p, s, set)
	if err != nil || !other.isSound() || other.Applications == nil {
		return e, err
	}
	maps.Copy(other.files, e.files)
	why := `it works only if the controller has the new globbing, in which "*" stops at "/"; it is checked so`
	other.left = append(other.left, render.FailHarmlessly(render.Unavailable, set.Spot(), why))
	return other, nil
}

func expandWith(globs globbing, p render.Pointer, s *render.Session, set render.Value) (*Expansion, error) {
	e := &Expansion{
		pointer: p, session: s, set: set, spec: datumOf(set.Field("spec")), globs: globs,
		files: map[string]*render.File{}, found: map[search][]match{},
	}
	err := e.run()
	if stop, isStop := errors.AsType[stop](err); isStop {
		e.failure, e.Applications, err = stop.Failure, nil, nil
	}
	return e, err
}

// run follows GenerateApplications, in which one failure stops the whole set.
func (e *Expansion) run() error {
	if err := e.readDialect(); err != nil {
		return err
	}
	for _, item := range e.spec.get("generators").items() {
		for _, generator := range generatorsIn(item) {
			if err := e.add(generator, item.get("selector")); err != nil {
				return err
			}
		}
	}
	if i := slices.IndexFunc(e.Applications, (*Application).IsBroken); i >= 0 && e.pointer.MayDiffer {
		return refused(e.Applications[i].blanks[0].value, "an Application lacks a value")
	}
	return e.checkNames()
}

// add makes the Applications of one generator. Of one that cannot be expanded, it only parses the template.
func (e *Expansion) add(generator, selector *datum) error {
	template, earlier := underlay(generator.get("template"), e.spec.get("template")), maps.Clone(e.files)
	rows, err := e.selected(generator, selector, 0)
	if err == nil {
		err = e.apply(template, rows)
	}
	stop, isStop := errors.AsType[stop](err)
	if !isStop || stop.Cause != render.Unavailable {
		return err
	}
	// Nothing has shown where the values of its files go, so it does not speak for those.
	e.files, e.left = earlier, append(e.left, stop.Failure)
	if _, err = e.fill([]*datum{template, e.spec.get("templatePatch")}, nil); err != nil || e.spec.get("templatePatch").isSet() {
		return err
	}
	return e.checkPaths(template)
}

// checkPaths looks for those that a template spells out, and that so are the same for all parameters.
func (e *Expansion) checkPaths(template *datum) error {
	for _, source := range sourcesOf(template) {
		name, from := source.get("path"), e.repositoryOf(source)
		if name.str() == "" || source.get("chart").isSet() || from.Owner != render.Ours || strings.Contains(name.str()+from.URL+from.Ref, "{{") {
			continue
		}
		if _, failure := e.pointer.Locate(name.str(), from, name.written.Spot()); failure != nil && failure.Cause == render.Broken {
			return stop{failure}
		}
	}
	return nil
}

func (e *Expansion) output() *render.Output {
	output := &render.Output{Tracer: e, Stages: []render.Tracer{e}, Failure: e.failure}
	var reasons []string
	for _, left := range e.left {
		if !slices.Contains(reasons, left.Message) {
			reasons = append(reasons, left.Message)
		}
	}
	for _, a := range e.Applications {
		reads := func(path string) bool { return slices.Contains(a.row.files, path) }
		output.Documents = append(output.Documents, render.Rendered{Text: a.text, From: e.set.Doc.File, Reads: reads})
		if a.IsBroken() {
			reasons = append(reasons, "the Application "+a.shownName()+" lacks a value, and is not followed")
		}
	}
	for _, why := range reasons {
		output.Unread = append(output.Unread, e.pointer.Label+": "+why)
	}
	switch {
	case e.failure != nil:
		e.excuse(e.failure)
	case e.left != nil && e.Applications == nil:
		output.Failure = render.FailHarmlessly(render.Unavailable, e.left[0].At, strings.Join(reasons, "; "))
	case e.pointer.HasUnknowns:
		output.LeaveOpen()
	}
	return output
}

// excuse takes back a failure that may come of other parameters than the controller's.
func (e *Expansion) excuse(f *render.Failure) {
	switch {
	case f.Cause != render.Refused:
	case e.pointer.MayDiffer:
		f.Cause, f.Message = render.Unavailable, "it may be deployed with other values, and as it stands "+f.Message
	case e.isOfOtherRevision:
		f.Cause, f.Message = render.Unavailable, "it reads another revision, and in this one "+f.Message
	}
}
