package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/appset"
	"github.com/kubetrue/kubetrue/internal/render/argo"
)

// holdings has the objects of an output or of some files that are pointers, or that those may name.
type holdings struct {
	pointers []render.Known
	byName   map[string][]render.Known
	// covers has the files whose objects are among them, as they are deployed.
	covers []string
}

func (h *holdings) add(object render.Known) {
	switch {
	case reachOfKind(object.Head) != reachesNothing:
		h.pointers = append(h.pointers, object)
	default:
		if h.byName == nil {
			h.byName = map[string][]render.Known{}
		}
		h.byName[object.Head.Name] = append(h.byName[object.Head.Name], object)
	}
}

func holdingsOf(t *render.Target, output *render.Output, mayDiffer bool) *holdings {
	h, expansion := &holdings{covers: output.Covers}, appset.Of(output)
	for index, document := range output.Documents {
		if document.SchemaOnly || !mayBeWanted(document.Text) {
			continue
		}
		object := output.Object(index)
		known := render.Known{
			Ref: render.Ref{Target: t, Index: index}, Value: object, Head: render.HeadOf(object.Node),
			MayRead: t.MayRead, MayDiffer: mayDiffer || output.Gap != nil || document.IsGuess, HasUnknowns: document.HasUnknowns,
		}
		if document.Reads != nil {
			known.MayRead = func(path string) bool { return document.Reads(path) || t.IsSteeredBy(path) }
		}
		if expansion != nil {
			application := expansion.Applications[index]
			if application.IsBroken() {
				continue
			}
			known.MayDiffer, known.MayBeStale = application.MayDiffer, application.MayBeStale
		}
		h.add(known)
	}
	return h
}

func mayBeWanted(text string) bool {
	return (mentions(text, pointerWords) || mentions(text, namedKinds)) && !strings.Contains(text, "openAPIV3Schema")
}

// holdingsOfFile gives only the pointers. What they name is looked for among all files.
func (w *worklist) holdingsOfFile(path string) *holdings {
	h := new(holdings)
	h.addPointers(w.files, path, w.layout.isUnderKustomization(path))
	for i, pointer := range h.pointers {
		// One that nothing lists is applied by hand, as it is, or not at all.
		isArgos := argo.IsApplication(pointer.Head) || argo.IsApplicationSet(pointer.Head)
		if isArgos && w.includers[path] == nil {
			h.pointers[i].MayDiffer, h.pointers[i].MayBeStale = false, pointer.MayDiffer
		}
	}
	return h
}

func (p *Plan) holdingsOfFolder(t *render.Target) *holdings {
	h := &holdings{covers: slices.Sorted(maps.Keys(t.Sources.Files))}
	for _, path := range h.covers {
		if file := p.Inventory.File(path); file != nil && reachOfFile(file) != reachesNothing && file.About.Template == "" {
			h.addPointers(p.files, path, false)
		}
	}
	return h
}

func (h *holdings) addPointers(files *render.Files, path string, mayDiffer bool) {
	file, err := files.Read(path)
	if err != nil {
		return // pointerFiles tells of it
	}
	for ref, object := range file.ObjectsWhere(func(text string) bool { return mentions(text, pointerWords) }) {
		if reachOfKind(render.HeadOf(object.Node)) != reachesNothing {
			h.add(inFile(ref, object, mayDiffer))
		}
	}
}

func inFile(ref render.Ref, object render.Value, mayDiffer bool) render.Known {
	return render.Known{
		Ref: ref, Value: object, Head: render.HeadOf(object.Node),
		MayRead:   func(path string) bool { return path == ref.Path },
		MayDiffer: mayDiffer, HasUnknowns: strings.Contains(object.Doc.Source(object.Node), "${"),
	}
}
