package plan

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/hcl"
)

// This file is the scout's look for kinds.

// ofDownloads is all that is looked for in what another target takes from elsewhere. A rule asks for these only once it has a refusal,
// and to look for the others would make a check of one file download all charts.
var ofDownloads = engine.Contents{Kinds: []string{"MutatingWebhookConfiguration", "MutatingAdmissionPolicy"}}

// mayHold tells from a target's sources whether its output can have some contents.
func (s *scout) mayHold(t *render.Target, fits func(engine.Contents) bool) bool {
	if s.downloads(t) && fits(ofDownloads) || slices.ContainsFunc(t.Sources.Charts, func(dir string) bool { return fits(s.contentsOfChart(dir)) }) {
		return true
	}
	for path := range t.Sources.Files {
		if fits(s.contentsOfFile(path)) {
			return true
		}
	}
	return slices.ContainsFunc(t.Consults, func(k render.Known) bool { return fits(s.contentsOfObject(k.Value)) })
}

func (s *scout) contentsOfFile(path string) engine.Contents {
	if file := s.inventory.File(path); file != nil && !file.IsTerraform() && !inventory.IsTargetFile(path) && !s.inventory.IsOnlyTemplate(file) {
		return file.Contents
	}
	return s.contents.Value(path, func() (c engine.Contents) {
		if file, err := s.files.Read(path); err == nil {
			c.AddText(file.Text)
			if hcl.IsFile(path) {
				c.Kinds = append(c.Kinds, hcl.Kinds(file.Text)...)
			}
			if strings.Contains(strings.ToLower(file.Text), "generator") {
				c.Kinds = append(c.Kinds, "ConfigMap", "Secret")
			}
		}
		return c
	})
}

func (s *scout) contentsOfChart(path string) engine.Contents {
	return s.contents.Value(path, func() (c engine.Contents) {
		for text := range s.chartAt(path).Texts() {
			c.AddText(text)
		}
		return c
	})
}

func (s *scout) contentsOfObject(object render.Value) (c engine.Contents) {
	c.AddText(object.Doc.Source(object.Node))
	return c
}

func (s *scout) contentsOfNamespace(t *render.Target) engine.Contents {
	c := s.contentsOfObject(t.Pointer().Value)
	c.Kinds = []string{namespaceKind}
	return c
}
