package argo

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// edits is what `kustomize edit` does to a source's kustomization.
type edits struct {
	kustomize.Job
	*environment
	options options
	files   *render.Files
	failure *render.Failure
}

func (s *source) planKustomization(o options) builder {
	s.editsOf(s.Files, o).Plan(s.Files, &s.target.Sources)
	return func(session *render.Session, o options) (*render.Output, error) {
		e := s.editsOf(session.Files, o)
		if e.failure != nil && !s.MayDiffer {
			return e.failure.Output(), nil
		}
		output, err := e.Render(session)
		if err != nil {
			return nil, err
		}
		output.Slips = append(output.Slips, e.slips...)
		if s.HasUnknowns {
			output.LeaveOpen()
		}
		return output, nil
	}
}

func (s *source) editsOf(files *render.Files, o options) *edits {
	at, dir := o[0].FieldOrSelf("path").Spot(), s.place.Path
	// Whether files outside the folder may be loaded is a setting of the server.
	job := kustomize.Job{Dir: dir, Root: files.RepositoryOf(dir), Home: s.place.Home(at), At: at, Settings: kustomize.Settings{}, LoadsAnywhere: true}
	e := &edits{Job: job, environment: s.environmentOf(o), options: o, files: files}
	for _, key := range []string{"namespace", "namePrefix", "nameSuffix", "patches"} {
		e.Settings.Add(key, e.get(key))
	}
	e.addComponents()
	e.addLabels()
	e.addAnnotations()
	for replica := range e.get("replicas").Items() {
		if count := replica.Field("count"); syntax.Resolve(count.Str()) == syntax.Int {
			text := fmt.Sprintf(`[{"name":%s,"count":%s}]`, replica.Field("name").JSON(), count.Str())
			e.Settings.Add("replicas", render.Literal(text, count.Spot()))
		}
	}
	for image := range e.get("images").Items() {
		text, _ := e.expand(image)
		e.Settings.AddImage(imageOf(text), image.Spot())
	}
	return e
}

func (e *edits) get(key string) render.Value { return e.options.get(kustomizeTool, key) }

// addComponents passes over one that is there already.
func (e *edits) addComponents() {
	var taken []string
	for _, own := range kustomize.Own(e.files, e.Dir, "components") {
		taken = append(taken, own.Str())
	}
	for component := range e.get("components").Items() {
		isMissing := e.get("ignoreMissingComponents").True() && !e.files.Exists(filepath.Join(e.Dir, component.Str()))
		if !isMissing && !slices.Contains(taken, component.Str()) {
			taken = append(taken, component.Str())
			e.Settings.AddItem("components", component)
		}
	}
}

func (e *edits) addLabels() {
	for _, pairs := range e.options.all(kustomizeTool, "commonLabels") {
		if !e.get("labelWithoutSelector").True() {
			e.refuseRepeated(pairs, "forceCommonLabels")
			e.Settings.Add("commonLabels", e.expandAll(pairs))
			continue
		}
		text := fmt.Sprintf(`[{"pairs":%s,"includeTemplates":%t}]`, e.expandAll(pairs).JSON(), e.get("labelIncludeTemplates").True())
		e.Settings.Add("labels", render.Derived(text, pairs.Doc.File, func(f render.Clue) render.Origin { return pairs.TraceBelow(2, f) }))
	}
}

func (e *edits) addAnnotations() {
	for _, pairs := range e.options.all(kustomizeTool, "commonAnnotations") {
		e.refuseRepeated(pairs, "forceCommonAnnotations")
		if e.get("commonAnnotationsEnvsubst").True() {
			pairs = e.expandAll(pairs)
		}
		e.Settings.Add("commonAnnotations", pairs)
	}
}

func (e *edits) refuseRepeated(pairs render.Value, force string) {
	for _, own := range kustomize.Own(e.files, e.Dir, pairs.Name()) {
		if pair := pairs.Field(own.Name()); pair.Node != nil && !e.get(force).True() {
			e.failure = render.FailHarmlessly(render.Broken, pair.KeyValue().Spot(), "the kustomization has this key already, which fails without "+force)
		}
	}
}

func (e *edits) expandAll(pairs render.Value) render.Value {
	if !strings.Contains(pairs.JSON(), "$") {
		return pairs
	}
	expanded := map[string]string{}
	for pair := range pairs.Items() {
		expanded[pair.Name()], _ = e.expand(pair)
	}
	text, _ := json.Marshal(expanded) // it is all strings
	return render.Derived(string(text), pairs.Doc.File, func(f render.Clue) render.Origin {
		f.Intents = nil // they are for another text
		return pairs.TraceTwin(f)
	})
}

// imageOf reads "[old=]new[:tag][@digest]", as `kustomize edit set image` does.
func imageOf(text string) (image kustomize.Image) {
	old, rest, isRenamed := strings.Cut(text, "=")
	if !isRenamed {
		rest = old
	}
	image.NewName, image.Digest, _ = strings.Cut(rest, "@")
	if i := strings.LastIndexByte(image.NewName, ':'); i > strings.LastIndexByte(image.NewName, '/') {
		image.NewName, image.NewTag = image.NewName[:i], image.NewName[i+1:]
	}
	image.Name = image.NewName
	if isRenamed {
		image.Name = old
	}
	return image
}
