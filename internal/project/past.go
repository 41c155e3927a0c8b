package project

import (
	"fmt"
	"path/filepath"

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

// openPast puts the cluster first, since it knows what a commit only intends.
func (p *Project) openPast() error {
	if p.Cluster != nil && !p.Rendered {
		p.pasts = append(p.pasts, &live{cluster: p.Cluster})
	}
	if p.Since != "" {
		earlier, err := p.openCommit()
		if err != nil {
			return fmt.Errorf("--since: %w", err)
		}
		p.pasts = append(p.pasts, earlier)
	}
	if p.pasts != nil {
		p.targets.HistoryOf = p.historyOfTarget
	}
	return nil
}

func (p *Project) historyOfTarget(unit *deployed.Unit) (history rule.History, err error) {
	if recipe, isRecipe := unit.Target.(*render.Recipe); isRecipe && recipe.Replaces {
		return nil, nil
	}
	for _, past := range p.pasts {
		next, err := past.ofTarget(unit.Target, namespaceOf(unit.Target))
		if err != nil {
			return nil, err
		}
		history = either(history, next)
	}
	return history, nil
}

// either asks the second history about what the first does not know. Both may be nil.
func either(first, second rule.History) rule.History {
	switch {
	case first == nil:
		return second
	case second == nil:
		return first
	}
	return func(s *rule.Subject) *rule.Earlier {
		if earlier := first(s); earlier != nil {
			return earlier
		}
		return second(s)
	}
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

func (p *Project) historyOfFile(in *input) (history rule.History) {
	if p.pasts == nil {
		return nil
	}
	for dir := filepath.Dir(in.Abs); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if p.replaced.Has(dir) {
			return nil
		}
	}
	for _, past := range p.pasts {
		history = either(history, past.ofFile(in))
	}
	return history
}
