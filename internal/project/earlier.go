package project

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func (c *commit) ofTarget(target render.Target, namespace string) (rule.History, error) {
	objects := c.objectsOf(target)
	if objects == nil {
		return nil, nil
	}
	e, err := c.today.EngineAt(target.Home())
	return func(s *rule.Subject) *rule.Earlier { return ifDeployable(e, objects.find(s, namespace), s) }, err
}

// objectsOf gives what a target of today deployed then, or nil.
func (c *commit) objectsOf(target render.Target) *shelf {
	then := c.then()
	earlier := c.targets[target.Name()]
	switch {
	case then == nil:
		c.leave(target, c.unplanned.Error())
		return nil
	case earlier == nil:
		return c.plainBefore(target)
	case clusterOf(earlier) != clusterOf(target), c.isChangedTest(target):
		return nil
	}

	output, err := then.targets.Output(earlier)
	if why := whyUnlike(output, err); why != "" {
		c.leave(target, why)
		return nil
	}

	objects := new(shelf)
	for _, document := range output.Documents {
		objects.add(document.Text, namespaceOf(earlier))
	}
	return objects
}

// whyUnlike gives "" for an output that is just what was deployed. No gate knows the files of then, so a failure quotes none.
func whyUnlike(output *render.Output, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case output.Failure != nil && output.Failure.IsHarmless:
		return output.Failure.Message
	case output.Failure != nil:
		return "it does not render"
	case output.Gap != nil:
		return output.Gap.Why
	}
	return ""
}

// plainBefore is for a new kustomization among files that were deployed as they are.
func (c *commit) plainBefore(target render.Target) *shelf {
	recipe, isRecipe := target.(*render.Recipe)
	if !isRecipe || recipe.Consults != nil {
		return nil
	}
	objects := new(shelf)
	for path := range recipe.Deploys {
		then := c.Then(path)
		wasRendered := slices.ContainsFunc(c.opened.targets.Units, func(unit deployed.Unit) bool { return unit.MayRead(then) })
		if filepath.Dir(path) == filepath.Dir(recipe.Home()) && !wasRendered {
			objects.add(c.textOf(then), "")
		}
	}
	return objects
}

func clusterOf(target render.Target) string {
	if recipe, isRecipe := target.(*render.Recipe); isRecipe {
		return recipe.Cluster
	}
	return ""
}

// isChangedTest reports whether a chart's values in ci/ differ. Nobody upgrades from one set of those to another.
func (c *commit) isChangedTest(target render.Target) bool {
	chart, isChart := target.(*helm.Target)
	return isChart && chart.Basis != render.Declared && slices.ContainsFunc(chart.ValueFiles, func(path string) bool {
		return filepath.Base(filepath.Dir(path)) == "ci" && c.textOf(path) != c.textOf(c.Then(path))
	})
}

func (c *commit) ofFile(in *input) rule.History {
	before := c.textOf(c.Then(in.Abs))
	if before == c.textOf(in.Abs) && in.result.Fixed == 0 {
		return nil
	}
	objects := new(shelf)
	objects.add(before, "")
	return func(s *rule.Subject) *rule.Earlier {
		earlier := objects.find(s, "")
		if earlier == nil {
			dir := filepath.Dir(in.Abs)
			earlier = c.moved.Value(dir, func() *shelf { return c.findMoved(dir) }).find(s, "")
		}
		return ifDeployable(in.setup.engine, earlier, s)
	}
}

// findMoved stays within a folder, since another one is mostly meant for another cluster.
func (c *commit) findMoved(dir string) *shelf {
	moved := new(shelf)
	entries, _ := os.ReadDir(c.Then(dir)) // it may be new
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !disk.MayHoldManifests(path) {
			continue
		}
		before, now := c.textOf(c.Then(path)), c.textOf(path)
		if before == now {
			continue
		}
		var had, has shelf
		had.add(before, "")
		has.add(now, "")
		moved.addMissing(&had, &has)
	}
	return moved
}

// ifDeployable gives nil for an earlier object that the server would have refused, and that so cannot be there.
func ifDeployable(e *engine.Engine, earlier *syntax.Node, s *rule.Subject) *rule.Earlier {
	if earlier == nil || syntax.Equal(earlier, s.Node) {
		return nil
	}
	text, err := earlier.AppendJSON(nil)
	if err != nil {
		return nil
	}
	found, err := e.Inspect("", string(text))
	isRefusal := func(f finding.Finding) bool { return f.Severity == rule.Error && f.Rule != "placeholder" }
	if err != nil || slices.ContainsFunc(found.Findings, isRefusal) {
		return nil
	}
	return &rule.Earlier{Node: earlier}
}

func (c *commit) textOf(path string) string { return c.today.fs.Text(path, disk.MaxSchemas) }
