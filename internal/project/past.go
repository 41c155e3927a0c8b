package project

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// past knows what the objects were before: at a commit, or in a cluster. It is safe for concurrent use.
type past interface {
	// These give nil where there is nothing to compare with. The namespace is that of the objects that name none.
	ofFile(in *input) rule.History
	ofTarget(target render.Target, namespace string) (rule.History, error)
	// tell adds what could not be compared.
	tell(*Result)
	close()
}

func (p *Project) openPast() (err error) {
	switch {
	case p.Since != "":
		p.past, err = p.openCommit()
		if err != nil {
			return fmt.Errorf("--since: %w", err)
		}
	case p.Cluster != nil && !p.Rendered:
		p.past = &live{cluster: p.Cluster}
	default:
		return nil
	}
	p.targets.HistoryOf = p.historyOfTarget
	return nil
}

func (p *Project) historyOfTarget(unit *deployed.Unit) (rule.History, error) {
	if recipe, isRecipe := unit.Target.(*render.Recipe); isRecipe && recipe.Replaces {
		return nil, nil
	}
	return p.past.ofTarget(unit.Target, namespaceOf(unit.Target))
}

func namespaceOf(target render.Target) string {
	switch target := target.(type) {
	case *render.Recipe:
		return target.Namespace
	case *helm.Target:
		return target.Namespace
	}
	return ""
}

func (p *Project) historyOfFile(in *input) rule.History {
	if p.past == nil {
		return nil
	}
	for dir := filepath.Dir(in.Abs); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, isReplaced := p.replaced.Load(dir); isReplaced {
			return nil
		}
	}
	return p.past.ofFile(in)
}

// remarks collects notes from several goroutines, each once.
type remarks struct{ known sync.Map }

func (r *remarks) add(note string) { r.known.Store(note, true) }

func (r *remarks) sorted() (notes []string) {
	for note := range r.known.Range {
		notes = append(notes, note.(string))
	}
	slices.Sort(notes)
	return notes
}
