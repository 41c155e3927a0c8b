// Package history finds what objects were before: in a cluster, or at a commit, whose plan it pairs with today's.
package history

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/cluster"
	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// History asks the cluster first, since that knows what a commit only intends. It is safe for concurrent use.
type History struct {
	// Either may be nil.
	live   *Live
	commit *commit
}

// Open gives nil where there is neither a cluster nor a commit.
func Open(today *plan.Plan, cluster *cluster.Cluster, since *Since) (h *History, err error) {
	if cluster == nil && since == nil {
		return nil, nil
	}
	h = new(History)
	if cluster != nil {
		h.live = &Live{cluster: cluster}
	}
	if since != nil {
		h.commit, err = openCommit(today, since)
	}
	if err != nil {
		return nil, fmt.Errorf("--since: %w", err)
	}
	return h, nil
}

// MayKnow is false where a file that no target deploys, and that is not repaired, has nothing to be compared with.
func (h *History) MayKnow(path string) bool {
	return h.live != nil || !h.commit.snapshot.IsSame(path)
}

// OfTarget gives nil where there is nothing to compare an output with.
func (h *History) OfTarget(t *render.Target, output *render.Output) (history rule.History, err error) {
	if t.Deployer.Replaces {
		return nil, nil
	}
	if h.live != nil {
		history = h.live.ofTarget(t)
	}
	if h.commit == nil {
		return history, nil
	}
	earlier, err := h.commit.ofTarget(t, output)
	return either(history, earlier), err
}

// HadJustSo reports whether all that is known of a document's past is that the earlier self of its target had the same text.
func (h *History) HadJustSo(t *render.Target, text string) bool {
	if h.live != nil {
		return false
	}
	twin := h.commit.twinOf(t)
	return twin != nil && twin.Deployer.Namespace == t.Deployer.Namespace && h.commit.textsOf(twin)[text]
}

// File is one that is judged alone.
type File struct {
	Path   string
	Engine engine.Engine
	// Folder is a target that deploys it, or nil.
	Folder     *render.Target
	IsRepaired bool
}

// OfFile gives nil where there is nothing to compare with.
func (h *History) OfFile(file File) (history rule.History) {
	var d deployer.Deployer
	if file.Folder != nil {
		d = file.Folder.Deployer
	}
	if d.Replaces {
		return nil
	}
	if h.live != nil {
		history = h.live.history(d.Namespace)
	}
	if h.commit != nil {
		history = either(history, h.commit.ofFile(file))
	}
	return history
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

// Gaps is what could not be compared.
type Gaps struct {
	Unchecked []finding.Unchecked
	Notes     []string
	Failures  []error
}

// Gaps gives those so far.
func (h *History) Gaps() (g Gaps) {
	if h.live != nil {
		g.Notes = slices.Sorted(slices.Values(h.live.refused.Members()))
		if err := h.live.failure.Load(); err != nil {
			g.Failures = []error{*err}
		}
	}
	if h.commit != nil {
		g.Unchecked = h.commit.left.Members()
	}
	slices.SortFunc(g.Unchecked, func(a, b finding.Unchecked) int { return strings.Compare(a.Message, b.Message) })
	for _, entry := range g.Unchecked {
		g.Notes = append(g.Notes, entry.Message)
	}
	return g
}
