package kustomize

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/kustomize/execute"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file hands a build to kustomize.

// run leaves out a job's patches if they are all for kinds that the build lacks, as those for every HelmRelease often are.
// The folder is then built once, however many pointers bring such patches.
func (b *Build) run() (execute.Response, error) {
	if !b.mayIgnorePatches() {
		return b.call(nil)
	}
	request := b.request(nil)
	delete(request.Files, filepath.Join(b.root.dir, FileNames[0]))
	request.Files[b.root.file.Path] = b.root.file.Raw
	response, err := b.send(request)
	if err != nil {
		return response, err
	}

	// They may be at fault even so, and another patch may have changed a kind.
	patches, err := b.send(execute.Request{
		Dir: b.root.dir, Files: map[string]string{b.root.file.Path: b.job.Settings.text(render.Value.JSON)},
	})
	isPatched := func(o execute.Object) bool { return b.job.mayPatch(o.Kind) }
	if err != nil || response.Error+patches.Error != "" || slices.ContainsFunc(response.Objects, isPatched) {
		return b.call(nil)
	}
	return response, nil
}

func (b *Build) mayIgnorePatches() bool {
	hasOnlyPatches := len(b.job.Settings) == 1 && b.job.Settings.items("patches") != nil
	isPatched := func(s *source) bool { return b.job.mayPatch(s.Kind) }
	// These come after the patches, and may tell of them or change a kind back.
	hasLaterSteps := b.root.items("buildMetadata", "patchesJson6902", "replacements", "transformers") != nil
	return hasOnlyPatches && !hasLaterSteps && b.root.file != nil && !b.root.isEdited && !slices.ContainsFunc(b.sources, isPatched)
}

func (j *Job) mayPatch(kind string) bool {
	return slices.ContainsFunc(j.Settings.items("patches"), func(patch render.Value) bool {
		return matches(field(patch, "target", "kind").Str(), []string{kind})
	})
}

// call runs kustomize, as if some entries were not there.
func (b *Build) call(without map[*syntax.Node]bool) (execute.Response, error) {
	return b.send(b.request(without))
}

func (b *Build) request(without map[*syntax.Node]bool) execute.Request {
	request := execute.Request{Dir: b.root.dir, Files: map[string]string{}, Links: b.links}
	mayDeployItself := false
	for path, file := range b.reads {
		request.Files[path] = cmp.Or(b.hollows[path], file.Raw)
		mayDeployItself = mayDeployItself || strings.Contains(request.Files[path], "Build:")
	}
	// A folder that holds its own Kustomization, with a postBuild, is then built once for itself and for that.
	request.WantsJSON, request.WantsYAML = mayDeployItself || !b.job.ForSubstitution, mayDeployItself || b.job.ForSubstitution
	for _, l := range b.layers {
		if l.isEdited || without != nil || l == b.root && len(b.job.Settings) > 0 {
			b.rewrite(l, without, request.Files)
		}
	}
	return request
}

func (b *Build) send(request execute.Request) (execute.Response, error) {
	response, err := sandbox.Call[execute.Response](b.session.Context, b.session.Pool, b.session.Results, sandbox.Task[execute.Request]{
		Job: execute.JobName, Key: cache.KeyOf(request), Topic: execute.JobName, Request: func(bool) execute.Request { return request },
	})
	if b.job.ForSubstitution {
		response = response.ForSubstitution()
	}
	return response, err
}

// rewrite gives kustomize a kustomization with our settings, and with plain files in the place of charts and URLs.
func (b *Build) rewrite(l *layer, without map[*syntax.Node]bool, files map[string]string) {
	settings := maps.Clone(l.Settings)
	delete(settings, "helmcharts")
	for number, chart := range l.charts {
		if without[chart.step.Node] {
			continue
		}
		var texts []string
		for _, index := range chart.objects() {
			texts = append(texts, chart.output.Documents[index].Text)
		}
		name := fmt.Sprintf("<chart %d>.yaml", number)
		files[filepath.Join(l.dir, name)] = strings.Join(texts, "\n---\n")
		settings.Add("resources", render.Literal("["+syntax.Quote(name)+"]", b.job.At))
	}
	for _, name := range FileNames {
		delete(files, filepath.Join(l.dir, name))
	}
	files[filepath.Join(l.dir, FileNames[0])] = settings.text(func(entry render.Value) string {
		if without[entry.Node] || b.omitted[entry.Node] {
			return ""
		}
		text := entry.JSON()
		for n := range entry.All() {
			if name := b.renamed[n]; name != "" {
				text = strings.Replace(text, syntax.Quote(n.Text), syntax.Quote(name), 1)
			}
		}
		return text
	})
}
