package deployed

import (
	"cmp"
	"slices"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/secret"
)

// Object is one that a target sends. It has a document of its own, in which the values of Secrets are marked.
type Object struct {
	render.Value
	// Head has the namespace that it ends in.
	Head   render.Head
	Target *render.Target
	From   *render.File
	// Resource is nil where there is no schema.
	Resource *schema.Resource
	Release  schema.Release
	// IsInstalled is as in render.Rendered.
	IsInstalled bool
}

// Objects gives those in some documents of an output, by their indexes. A document that is no YAML is a failure.
func (j *Job) Objects(t *render.Target, output *render.Output, indexes []int) (objects []*Object, _ *render.Failure) {
	e, _ := j.Plan.EngineFor(t, output) // the check fails on that, and here it only leaves a kind without defaults
	for _, index := range indexes {
		document := output.Documents[index]
		var docs []*render.Document
		switch {
		case document.IsInstalled:
			docs = document.From.Documents()
		case !document.SchemaOnly:
			docs = []*render.Document{output.OwnObject(index).Doc}
		}
		if slices.ContainsFunc(docs, func(doc *render.Document) bool { return doc.Err != nil }) {
			return nil, render.FailHarmlessly(render.Broken, document.From.Line(1), "one of its documents is no YAML")
		}
		for _, value := range render.ObjectsOf(docs) {
			if document.IsInstalled || value.Node != value.Doc.Root {
				value = render.Derived(value.JSON(), document.From, value.TraceTwin)
			}
			o := &Object{Value: value, Head: render.HeadOf(value.Node), Target: t, From: document.From, IsInstalled: document.IsInstalled}
			if o.Head.Kind != "" && !engine.IsForeign(o.Node) && !t.Deployer.Skips(o.Node) {
				objects = append(objects, o.settled(e))
			}
		}
	}
	return objects, nil
}

func (o *Object) settled(e engine.Engine) *Object {
	secret.ConcealData(o.Doc.Document)
	head := &o.Head
	o.Release, o.Resource = e.Release, e.Release.Resource(head.APIVersion, head.Kind)
	if o.Resource == nil {
		custom, _ := e.Catalog.Find(e.Release, head.APIVersion, head.Kind) // as above
		o.Resource = custom.Resource
	}
	head.Namespace = cmp.Or(head.Namespace, o.Target.Deployer.Namespace)
	if r := o.Resource; r != nil && !r.Namespaced && !r.ScopeUnknown {
		head.Namespace = ""
	}
	return o
}

// AllObjects is Objects for a whole output, which may have failed.
func (j *Job) AllObjects(t *render.Target, output *render.Output) ([]*Object, *render.Failure) {
	if output.Failure != nil {
		return nil, output.Failure
	}
	indexes := make([]int, len(output.Documents))
	for i := range indexes {
		indexes[i] = i
	}
	return j.Objects(t, output, indexes)
}

// UnreadableIn gives the failure of a plain folder with a manifest that is no YAML, or nil. Its output just lacks those objects.
func (j *Job) UnreadableIn(t *render.Target, paths []string) *render.Failure {
	for _, path := range paths {
		if t.IsPlain && t.Sources.Files[path] && j.Plan.IsBroken(path) {
			return render.FailHarmlessly(render.Broken, t.At, j.Inventory.Name(path)+" is no YAML")
		}
	}
	return nil
}

// Why gives as much of a failure's message as may be printed.
func (j *Job) Why(failure *render.Failure) string { return j.start().wordsOf(failure) }
