package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// This file reads the CRDs of files and targets.

// worthCaching is the size from which reading a text takes longer than finding it in the cache.
const worthCaching = 16 << 10

// define gives the CRDs in a text.
func (p *Plan) define(text string) ([]schema.Definition, error) {
	return p.crds.byText.Get(text, func() (crds []schema.Definition, err error) {
		if len(text) < worthCaching {
			return engine.CRDs(text), nil
		}
		read := func() ([]placedCRD, error) { return placeCRDs(text), nil }
		placed, err := cache.Work[[]placedCRD]{Key: p.settings.KeyOfText(text), Do: read}.Through(p.settings.Results)
		for _, crd := range placed {
			crd.Text += text[crd.Start:crd.End]
			crds = append(crds, crd.Definition)
		}
		return crds, err
	})
}

// placedCRD has a range in the place of its Text, if that is a part of the whole, so that the cache keeps no copy.
type placedCRD struct {
	schema.Definition
	Start, End int
}

func placeCRDs(text string) (placed []placedCRD) {
	for _, crd := range engine.CRDs(text) {
		own := placedCRD{Definition: crd}
		if start := strings.Index(text, crd.Text); start >= 0 {
			own.Text, own.Start, own.End = "", start, start+len(crd.Text)
		}
		placed = append(placed, own)
	}
	return placed
}

func (p *Plan) defineAll(texts []string) []schema.Definition {
	found, err := parallel.Map(texts, p.define)
	if err != nil {
		p.Outputs.Abort(err)
	}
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
