package project

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/across"
)

// relate holds the objects of plain files against the others of their folder, and against their earlier selves.
func (p *Project) relate() {
	folders := slices.Collect(maps.Values(p.plainFolders()))
	parallel.Each(folders, func(folder *[]*input) { indexFolder(*folder) })
	parallel.Each(p.inputs, func(in *input) {
		if !in.isPlain() {
			return
		}
		history := p.historyOfFile(in)
		if history == nil && in.neighbours == nil {
			return
		}
		e := *in.setup.engine
		if in.neighbours != nil {
			e = e.With(in.neighbours.Pass(&in.reduced))
		}
		e.History = history
		in.err = p.judgeAgain(in, e)
	})
}

// indexFolder gives a folder's index to the inputs that it has a complaint about.
func indexFolder(folder []*input) {
	sources := make([]*across.Source, len(folder))
	for i, in := range folder {
		sources[i] = &in.reduced
	}
	index := across.NewIndex(across.Folder, sources)
	for _, in := range folder {
		if index.HasComplaint(&in.reduced) {
			in.neighbours = index
		}
	}
}

// plainFolders groups the inputs that are deployed as they are. A pipe stands alone, and so does a file that is there to be copied.
func (p *Project) plainFolders() map[string][]*input {
	folders := map[string][]*input{}
	for i := range p.inputs {
		in := &p.inputs[i]
		if !in.isPlain() {
			continue
		}
		folder, name := filepath.Split(in.Abs)
		isSample := strings.Contains(name, ".example.") || strings.Contains(name, ".sample.")
		if in.hasNoFile() || isSample {
			folder = in.Abs
		}
		folders[folder] = append(folders[folder], in)
	}
	return folders
}

func (in *input) isPlain() bool {
	isJudgedAlone := in.err == nil && !in.isCovered && !in.isExcluded
	return isJudgedAlone && in.about.Form == rule.Object && in.result.Documents > 0
}

// judgeAgain replaces an input's findings. It makes the same repairs in memory, so that the places are right.
func (p *Project) judgeAgain(in *input, e engine.Engine) error {
	content, err := p.open(in)
	if err != nil {
		return err
	}
	defer content.Close()

	e.Fix = in.isRepaired
	result, err := e.Run(in.about, content.Reader(), nil)
	in.result.Findings, in.result.Unlisted = result.Findings, result.Unlisted
	return err
}
