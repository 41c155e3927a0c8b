package kustomize

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// entries gives a layer's own steps in the order in which kustomize takes them.
func (l *layer) entries() (entries []render.Value) {
	for _, r := range l.resources {
		if r.base == nil {
			entries = append(entries, r.entry)
		}
	}
	for _, key := range []string{
		"configurations", "crds", "configMapGenerator", "secretGenerator", "helmCharts", "generators",
		"patchesStrategicMerge", "patches", "namespace", "namePrefix", "nameSuffix", "labels", "commonLabels", "commonAnnotations",
		"patchesJson6902", "replicas", "images", "replacements", "transformers", "validators", "vars",
	} {
		entries = append(entries, l.items(key)...)
		if l.scalar(key).IsScalar() {
			entries = append(entries, l.scalar(key))
		}
	}
	return entries
}

// step is an entry with its layer.
type step struct {
	render.Value
	layer *layer
}

// stepsOf puts a layer's components after its resources and generators.
func stepsOf(l *layer) (steps []step) {
	for _, r := range l.resources {
		if r.base != nil {
			steps = append(steps, stepsOf(r.base)...)
		}
	}
	entries := l.entries()
	gathering := len(entries) - len(slices.DeleteFunc(slices.Clone(entries), isGathering))
	for _, entry := range entries[:gathering] {
		steps = append(steps, step{entry, l})
	}
	for _, component := range l.components {
		steps = append(steps, stepsOf(component)...)
	}
	for _, entry := range entries[gathering:] {
		steps = append(steps, step{entry, l})
	}
	return steps
}

func isGathering(entry render.Value) bool {
	key := strings.ToLower(entry.Parent.Name())
	return slices.Contains([]string{"resources", "bases", "configurations", "crds", "helmcharts"}, key) || strings.Contains(key, "generator")
}

// explain finds the line of an error, which kustomize does not name: it builds with fewer and fewer steps until the error is gone.
func (b *Build) explain(message string) *render.Failure {
	if failure := b.wrongEncoding(message); failure != nil {
		return failure
	}
	steps, cause := stepsOf(b.root), b.causeOf(message)
	needed := sort.Search(len(steps), func(count int) bool {
		without := map[*syntax.Node]bool{}
		for _, s := range steps[count:] {
			without[s.Node] = true
		}
		response, err := b.call(without)
		b.session.AbortUnlessRefused(err)
		return err == nil && b.causeOf(response.Error) == cause
	})
	failure := render.FailHarmlessly(render.Refused, b.layerAtFault(message), harmlessWords(cause))
	if needed > 0 {
		b.refine(failure, steps[needed-1], cause)
	}
	return failure
}

// wrongEncoding finds the file behind an error that speaks of UTF-8. kustomize reads YAML in UTF-16, but no env file.
func (b *Build) wrongEncoding(message string) *render.Failure {
	var suspects []*render.File
	for _, l := range b.layers {
		for _, g := range l.allGenerators() {
			if strings.Contains(message, "invalid utf8") {
				suspects = append(suspects, b.envFilesOf(g)...)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(b.reads)) {
		isYAML := disk.IsManifestName(path) || slices.Contains(FileNames, filepath.Base(path))
		if isYAML && b.reads[path].Encoding == syntax.UTF8 && mayBeOfEncoding(message) {
			suspects = append(suspects, b.reads[path])
		}
	}
	for _, file := range suspects {
		if failure := file.NotUTF8("kustomize"); failure != nil {
			return failure
		}
	}
	return nil
}

// mayBeOfEncoding knows that kustomize gives no cause for a patch that it cannot parse.
func mayBeOfEncoding(message string) bool {
	return strings.Contains(message, "UTF-8") || strings.Contains(message, "unable to parse")
}

// layerAtFault gives the entry that includes the innermost kustomization which an error names.
func (b *Build) layerAtFault(message string) render.Spot {
	for _, l := range b.layers {
		if l.file != nil && (l == b.root || strings.Contains(message, "'"+l.dir+"'")) {
			return cmp.Or(l.scalar("kind"), l.file.Root(), render.Literal("null", l.file.Line(1))).Spot()
		}
	}
	return b.job.At
}

// refine moves a failure from an entry to the line within what that names.
func (b *Build) refine(failure *render.Failure, s step, cause string) {
	failure.At = s.Spot()
	documents := b.documentsOf(s.layer, s.Value)
	for _, chart := range s.layer.charts {
		if chart.step.Node == s.Node {
			documents = chart.documents()
		}
	}
	moveTo := func(at render.Spot) {
		failure.At, failure.Related = at, []render.Related{{Spot: s.Spot(), Message: theSetting}}
	}
	if len(documents) > 0 && documents[0].File.IsSealed() {
		failure.Cause, failure.Message = render.Unavailable, filepath.Base(documents[0].File.Path)+" has to be decrypted first"
		return
	}
	for literal := range field(s.Value, "literals").Items() {
		if !strings.Contains(literal.Str(), "=") {
			failure.At, failure.Message = literal.Spot(), "a literal must be KEY=VALUE"
			return
		}
	}
	if fault := cmp.Or(render.SyntaxFault(documents), duplicateFault(documents)); fault != nil {
		moveTo(fault.At)
		failure.Message = fault.Message
		return
	}
	for _, doc := range documents {
		if strings.HasPrefix(cause, "unable to parse") && lacksHead(doc.Root) {
			failure.Message = "kind or metadata.name is missing, and a patch needs both even where it has a target"
		}
		if culprit := blamed(doc, cause); culprit.Node != nil {
			moveTo(culprit.Spot())
			return
		}
	}
	for n := range s.All() {
		if n.IsScalar() && strings.EqualFold(n.Parent.Name(), "fieldPaths") && strings.Contains(cause, n.Text) {
			failure.At = s.Doc.Value(n).Spot()
		}
	}
}

// lacksHead reports whether a map lacks the kind or the name by which kustomize knows an object.
func lacksHead(root *syntax.Node) bool {
	head := render.HeadOf(root)
	lacksName := head.Name == "" && !strings.HasSuffix(head.Kind, "List")
	return root.Type() == syntax.Map && (head.Kind == "" || lacksName)
}

func (c *inflated) documents() (documents []*render.Document) {
	for _, index := range c.objects() {
		documents = append(documents, c.output.Object(index).Doc)
	}
	return documents
}

func duplicateFault(documents []*render.Document) *render.Failure {
	for _, doc := range documents {
		for _, o := range doc.Overrides {
			if !o.Loser.IsMerged() && !o.Winner.IsMerged() {
				return render.FailHarmlessly(render.Broken, doc.Value(o.Winner.Key).Spot(), "kustomize refuses a key that is there twice")
			}
		}
	}
	return nil
}

// blamed finds the part of a document that an error speaks of.
func blamed(doc *render.Document, message string) render.Value {
	root := doc.Value(doc.Root)
	if root.Type() == syntax.List {
		for operation := range root.Items() {
			if path := operation.Field("path"); path.Str() != "" && mentions(message, path.Text) {
				return path
			}
		}
		return render.Value{}
	}
	head := render.HeadOf(root.Node)
	switch {
	case !root.IsSet():
		return render.Value{}
	case strings.Contains(message, "missing") && (root.IsScalar() || lacksHead(root.Node)):
		return cmp.Or(present(root.Field("metadata")), root)
	case head.Name != "" && strings.Contains(message, head.Kind+".") && strings.Contains(message, "/"+head.Name+"."):
		return root.Field("metadata", "name")
	}
	return render.Value{}
}

// mentions reports whether a message has a whole JSON Pointer.
func mentions(message, pointer string) bool {
	return slices.ContainsFunc(strings.Fields(message), func(word string) bool { return strings.Trim(word, `:",'`) == pointer })
}
