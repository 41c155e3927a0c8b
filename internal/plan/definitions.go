package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// This file reads the CRDs of files and targets.

// define gives the CRDs in one document.
func (p *Plan) define(text string) []schema.Definition {
	return p.crds.byText.Value(text, func() []schema.Definition {
		if crd, isAlone := schema.DefineByHead(text); isAlone {
			return []schema.Definition{crd}
		}
		return engine.CRDs(text)
	})
}

func (p *Plan) defineAll(texts []string) []schema.Definition {
	found, _ := parallel.Map(texts, func(text string) ([]schema.Definition, error) { return p.define(text), nil })
	return slices.Concat(found...)
}

func (p *Plan) inFiles(files []*inventory.File, takes func(*inventory.File) bool) []schema.Definition {
	var texts []string
	for _, file := range files {
		if file.CRDTexts != nil && file.About.Template == "" && takes(file) {
			texts = append(texts, file.CRDTexts...)
		}
	}
	return p.defineAll(texts)
}

func (p *Plan) inOutput(output *render.Output) []schema.Definition {
	var texts []string
	for _, document := range output.Documents {
		if strings.Contains(document.Text, engine.CRDKind) {
			texts = append(texts, document.Text)
		}
	}
	return p.defineAll(texts)
}

// inTarget takes the CRDs of its files as they are, unless it renders them.
func (p *Plan) inTarget(t *render.Target) ([]schema.Definition, error) {
	var files []*inventory.File
	for _, path := range slices.Sorted(maps.Keys(t.Sources.Files)) {
		if file := p.Inventory.File(path); file != nil {
			files = append(files, file)
		}
	}
	if t.IsPlain || !p.scout.mayDefine(t) {
		return p.inFiles(files, p.isNoPatch), nil
	}
	output, err := p.Outputs.Of(t)
	if err != nil {
		return nil, err
	}
	if output.Failure != nil {
		return append(p.inFiles(files, p.isNoPatch), p.inOutput(output)...), nil
	}
	return p.inOutput(output), nil
}
