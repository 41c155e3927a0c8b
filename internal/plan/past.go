package plan

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
)

// This file plans a commit. That is done anew, so each target of then has its own sources and its own pointer.
// Where those, and all else that its build was given, are as for one of today, it gets that one's very output.

// At plans a commit of the same snapshot, whose repository has that root.
func (p *Plan) At(commit *disk.Snapshot, root string) (*Plan, error) {
	r := p.Request
	var err error
	if r.Inventory, err = p.Inventory.At(commit, root); err != nil {
		return nil, err
	}
	r.Outputs = &render.Outputs{Means: p.Outputs.Means, Files: p.files.At(commit)}
	then := newPlan(r, nil)
	then.today, then.scout.today, then.crds.crdTexts = p, p.scout, p.crds.crdTexts
	if l := newLender(then); !slices.ContainsFunc(l.changed, l.mayChangeAll) {
		r.Outputs.Borrow = l.lend
	}
	return then.make()
}

// lender finds today's outputs for the targets of then.
type lender struct {
	then, today *Plan
	changed     []string
	// hasOnlyEdits is set where no file has come or gone.
	hasOnlyEdits bool
	byLabel      map[string][]*link
	sameNames    parallel.Memo[string, bool]
}

func newLender(then *Plan) *lender {
	l := &lender{then: then, today: then.today, changed: then.files.Changed(), byLabel: map[string][]*link{}}
	l.hasOnlyEdits = !slices.ContainsFunc(l.changed, func(path string) bool { return !l.hasSameNames(inventory.Dir(path)) })
	for _, taken := range l.today.taken {
		if t := taken.target; t != nil && l.today.linkTo(t) != nil {
			l.byLabel[t.Label] = append(l.byLabel[t.Label], taken)
		}
	}
	return l
}

// linkTo gives nil for a target whose build the plan has amended, or has not made.
func (p *Plan) linkTo(t *render.Target) *link { return p.links.Value(t, func() *link { return nil }) }

// mayChangeAll is true of what decides which paths a build gets, and is among no target's sources.
func (l *lender) mayChangeAll(path string) bool {
	isNoFile := func(files *render.Files) bool { return files.IsLink(path) || files.Stat(path) == disk.Folder }
	name := filepath.Base(path)
	return name == ".sourceignore" || name == ".gitmodules" || isNoFile(l.then.files) || isNoFile(l.today.files)
}

func (l *lender) lend(t *render.Target) *render.Output {
	own := l.then.linkTo(t)
	if own == nil || !hasKnownSources(t) || l.then.usesFlux != l.today.usesFlux {
		return nil
	}
	for _, other := range l.byLabel[t.Label] {
		if !l.isSameTarget(t, other.target) {
			continue
		}
		// Some of its questions are asked only while it renders.
		output, err := l.today.Outputs.Of(other.target)
		if err == nil && l.hasSameAnswers(own, other) && (l.hasOnlyEdits || !tellsOfAbsence(output)) {
			return output
		}
	}
	return nil
}

// hasKnownSources is false where only the render finds what is read, and for a target that was given up before any source was found.
func hasKnownSources(t *render.Target) bool {
	isProgram := isApplicationSet(t) || t.Deployer.Tool == deployer.Helmfile || t.Deployer.Tool == deployer.Terraform
	return !isProgram && (t.Sources.Files != nil || t.Sources.Charts != nil || t.Sources.HasRemote)
}

// tellsOfAbsence is true of an output that may say why a path is not there, which hangs on other paths.
func tellsOfAbsence(output *render.Output) bool {
	return output.Failure != nil || output.WhyPartial() != ""
}

func (l *lender) isSameTarget(then, now *render.Target) bool {
	id := then.ID
	id.Cluster = now.ID.Cluster // it is not settled yet, and no render asks for it
	isAlike := id == now.ID && then.Deployer == now.Deployer && then.Basis == now.Basis && then.IsPlain == now.IsPlain
	return isAlike && l.hasSameSources(then.Sources, now.Sources) && hasSameServer(then, now) && slices.EqualFunc(then.Consults, now.Consults, l.isSameObject)
}

func (l *lender) hasSameSources(then, now render.Sources) bool {
	if then.HasRemote != now.HasRemote || !slices.Equal(then.Charts, now.Charts) || !maps.Equal(then.Files, now.Files) {
		return false
	}
	for path := range then.Files {
		// A new neighbour may count too, as a second kustomization does.
		if !l.then.files.IsSame(path) || !l.hasOnlyEdits && !l.hasSameNames(inventory.Dir(path)) {
			return false
		}
	}
	return !slices.ContainsFunc(then.Charts, func(chart string) bool { return !l.then.scout.isSameChart(chart) })
}

func (l *lender) hasSameNames(dir string) bool {
	return l.sameNames.Value(dir, func() bool { return l.then.files.HasSameNames(dir) })
}

// hasSameServer minds that a chart is told of all CRDs in the repository.
func hasSameServer(then, now *render.Target) bool {
	a, b := then.Server, now.Server
	mayHaveChart := then.Sources.Charts != nil || then.Sources.HasRemote
	return a.Version == b.Version && (!mayHaveChart || slices.Equal(a.APIVersions(a.Release), b.APIVersions(b.Release)))
}

// isSameObject wants the same sources too, since a trace leads there. Both may be the zero value.
func (l *lender) isSameObject(then, now render.Known) bool {
	switch {
	case then.MayDiffer != now.MayDiffer, then.MayBeStale != now.MayBeStale, then.HasUnknowns != now.HasUnknowns:
		return false
	case then.Node == now.Node:
		return true
	case then.Target == nil || now.Target == nil:
		return false
	}
	isRead := func(path string) bool { return then.MayRead(path) || now.MayRead(path) }
	isAtSamePlace := then.Doc.File.Home().Path == now.Doc.File.Home().Path
	return isAtSamePlace && then.Doc.Source(then.Node) == now.Doc.Source(now.Node) && !slices.ContainsFunc(l.changed, isRead)
}

func (l *lender) hasSameAnswers(then, now *link) bool {
	if then.answers == nil || now.answers == nil {
		return then.answers == now.answers
	}
	for _, tool := range now.answers.tools.Members() {
		if l.then.installed(tool, then.parent) != l.today.installed(tool, now.parent) {
			return false
		}
	}
	return slices.EqualFunc(then.answers.all(), now.answers.all(), l.isSameObject)
}
