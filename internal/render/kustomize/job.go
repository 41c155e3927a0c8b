package kustomize

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/kustomize/execute"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Job is one build, for a target of any tool.
type Job struct {
	// Dir is the folder of the kustomization, and Root that of its repository, or "".
	Dir, Root string
	// Home is set where that repository is somebody else's.
	Home *render.Checkout
	// Withholds, if set, says why the deployer does not get a path as it is here, or gives "".
	Withholds func(path string) (cause render.Cause, why string)
	// At is the line that asks for the build.
	At render.Spot
	// Settings are laid over those of the kustomization. With IgnoresFile, they are all there is.
	Settings    Settings
	IgnoresFile bool
	// Manifests, if set, is a chart's output that the build starts from.
	Manifests *render.Output
	// Passes, if set, is true of those of its objects that go past the build.
	Passes func(render.Value) bool
	// LoadsAnywhere lets a kustomization name files outside its folder, as Flux does.
	LoadsAnywhere bool
	// LacksHelm is set where the deployer runs kustomize without --enable-helm.
	LacksHelm bool
	// ForSubstitution asks for the objects that hold a "${" as YAML.
	ForSubstitution bool
}

// Build is a kustomization's output with the way back.
type Build struct {
	*walker
	root *layer
	// sources has each object that goes into the build, and origins that of each document that comes out.
	sources, origins []*source
	output           *render.Output
	heads            []render.Head
	// hollows has the texts that kustomize gets in the place of some files, and schemas what those lack.
	hollows, schemas map[string]string
	// passed has, by their index in the output, the objects that went past the build.
	passed map[int]render.Value
	// unapplied has the patch files of which a part is for objects that are not here.
	unapplied map[string]bool
	// parsed has the documents of the entries that were traced through.
	parsed       map[*syntax.Node][]*render.Document
	instructions map[objectInLayer]*instructions
}

// Render gives an output whose Tracer is a *Build.
func (j Job) Render(s *render.Session) (*render.Output, error) {
	w, root := j.walk(s.Files, s)
	if j.Manifests != nil {
		root.charts = append(root.charts, &inflated{output: j.Manifests, passes: j.Passes})
	}
	b := &Build{
		walker: w, root: root, passed: map[int]render.Value{}, unapplied: map[string]bool{},
		parsed: map[*syntax.Node][]*render.Document{}, instructions: map[objectInLayer]*instructions{},
	}
	b.output = &render.Output{Tracer: b, Stages: []render.Tracer{b}}
	for _, l := range w.layers {
		if l.file != nil {
			b.output.Covers = append(b.output.Covers, l.file.Path)
		}
	}
	if j.Settings == nil && root.file != nil && IsComponent(root.file) {
		w.fail(render.Unavailable, j.At, "it is a component that no kustomization includes")
	}
	if err := b.prepare(); err != nil || b.failure != nil {
		b.output.Failure = b.failure
		return b.output, err
	}
	response, err := b.run()
	if refusal, refused := errors.AsType[*sandbox.Refusal](err); refused {
		b.output.Failure = b.excuse(render.FailHarmlessly(render.TooLarge, j.At, refusal.Why))
		return b.output, nil
	} else if err != nil {
		return nil, err
	}
	if response.Error != "" {
		b.output.Failure = b.excuse(b.explain(response.Error))
		return b.output, nil
	}
	if b.lack != nil && response.Objects == nil {
		b.output.Failure = b.lack
		return b.output, nil
	}
	b.take(response.Objects)
	b.noteLack()
	return b.output, nil
}

// prepare reads the files and renders the charts.
func (b *Build) prepare() error {
	for _, l := range b.layers {
		for _, entry := range l.entries() {
			b.readAll(l, entry)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(b.reads)) {
		b.read(path, b.job.At)
	}
	for _, l := range b.layers {
		if b.failure != nil {
			return nil
		}
		if err := b.inflate(l); err != nil {
			return err
		}
		for _, chart := range l.charts {
			b.takeChart(l, chart)
		}
	}
	if b.failure == nil {
		b.sources, b.hollows = b.accumulate(b.root, nil), b.hollowOut()
		b.omitUnmatched(b.root, false)
	}
	if b.lack != nil && len(b.sources) > maxLocalHalf {
		b.keep(b.lack)
	}
	return nil
}

func (b *Build) takeChart(l *layer, chart *inflated) {
	from, to := chart.output, b.output
	if from.Failure != nil {
		b.doWithout(l, chart.step, from.Failure)
	}
	if from.Lack != nil {
		l.lacksObjects, to.Lack = true, to.Lack.And(from.Lack)
	}
	to.Stages, to.Slips = append(to.Stages, from.Stages...), append(to.Slips, from.Slips...)
	to.Objections, to.Release = to.Objections+from.Objections, cmp.Or(to.Release, from.Release)
}

// readAll reads the files that an entry names, so that one which cannot be read fails there.
func (b *Build) readAll(l *layer, entry render.Value) {
	for n := range entry.All() {
		if path := l.paths[n]; path != "" && b.reads[path] == nil {
			b.read(path, entry.Doc.Value(n).Spot())
		}
	}
}

func (b *Build) take(objects []execute.Object) {
	byKind := map[string][]*source{}
	for _, s := range b.sources {
		byKind[s.Kind] = append(byKind[s.Kind], s)
	}
	byName := indexByName(b.sources)
	for _, object := range objects {
		head := render.Head{APIVersion: object.APIVersion, Kind: object.Kind, Name: object.Name, Namespace: object.Namespace}
		text := b.fill(respelled(object))
		origin := b.sourceOf(head, text, byName, byKind)
		b.heads, b.origins = append(b.heads, head), append(b.origins, origin)
		b.output.Documents = append(b.output.Documents, render.Rendered{Text: text, From: origin.file, IsGuess: origin.isGuess, Reads: b.readsOf(origin)})
	}
	b.respellPatched()
	b.output.Covers = slices.AppendSeq(b.output.Covers, maps.Keys(b.reads))
	for _, l := range b.layers {
		for _, chart := range l.charts {
			b.output.Covers = append(b.output.Covers, chart.output.Covers...)
			b.addPassed(chart)
		}
	}
}

// addPassed adds the CRDs that a chart has only as schemas, and the objects that go past the build.
func (b *Build) addPassed(chart *inflated) {
	for index, document := range chart.output.Documents {
		isPassed := !document.SchemaOnly && chart.passes != nil && chart.passes(chart.output.Object(index))
		if isPassed {
			b.passed[len(b.output.Documents)] = chart.output.Object(index)
		}
		document.IsInstalled = document.IsInstalled && (chart.output == b.job.Manifests || field(chart.entry, "includeCRDs").True())
		if isPassed || document.SchemaOnly {
			b.output.Documents = append(b.output.Documents, document)
		}
	}
}
