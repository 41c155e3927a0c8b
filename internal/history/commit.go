package history

import (
	"errors"
	"slices"
	"sync"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// commit is the objects as they were at an earlier one. Its files have today's paths, and what has not changed is shared with today.
type commit struct {
	name     string
	root     string
	snapshot *disk.Snapshot
	// changed has the paths that differ today, in order, and lent those that it takes from today.
	changed, lent []string
	today         *plan.Plan
	// then plans the commit, and pairs gives the targets of then by those of today.
	then  func() (*plan.Plan, error)
	pairs func() pairing
	twins parallel.Memo[*render.Target, *render.Target]
	// moved has, for each folder of today, the objects of plain files that no longer hold them.
	moved parallel.Memo[string, *objects]
	gone  func() goneFiles
	// earlier has the objects of a target of then, and texts its documents.
	earlier parallel.Memo[*render.Target, *objects]
	texts   parallel.Memo[*render.Target, map[string]bool]
	// altered gives the targets of then that may have lost an object, and formerHomes has those of them by a target that may have got it.
	altered     func() []*render.Target
	formerHomes parallel.Memo[*render.Target, []*render.Target]
	// current has the objects of a target of today.
	current parallel.Memo[*render.Target, *objects]
	// left has each target or object that could not be compared.
	left parallel.Set[finding.Unchecked]
}

// Since is a commit that git is being asked about.
type Since struct {
	name string
	wait func() (*disk.Commit, error)
}

// Ask starts that, so that it goes on while today is planned. It gives nil without a name.
func Ask(v *inventory.Inventory, name string) *Since {
	if name == "" {
		return nil
	}
	since := &Since{name, sync.OnceValues(func() (*disk.Commit, error) {
		root, err := repositoryOf(v)
		if err != nil {
			return nil, err
		}
		return disk.OpenCommit(root, name)
	})}
	go since.wait() //nolint:errcheck // Open gets the same answer
	return since
}

func repositoryOf(v *inventory.Inventory) (string, error) {
	var roots []string
	for _, path := range v.Arguments {
		roots = append(roots, v.Snapshot.RepositoryOf(path))
	}
	roots = slices.Compact(roots)
	if len(roots) != 1 || roots[0] == "" {
		return "", errors.New("the paths must lie in one git repository")
	}
	return roots[0], nil
}

func openCommit(today *plan.Plan, since *Since) (*commit, error) {
	v := today.Inventory
	opened, err := since.wait()
	if slices.ContainsFunc(v.Named, (*inventory.File).IsPipe) {
		return nil, errors.New("a pipe has no history; name the files, or give --stdin-filename")
	}
	if err != nil {
		return nil, err
	}
	c := &commit{name: since.name, root: opened.Root, snapshot: v.Snapshot.At(opened), today: today}
	// A file that a flag names, and that git does not know, is as it is today.
	for _, path := range append(slices.Clip(today.Values), v.Settings.Absolute(v.Settings.Config)) {
		if data, err := v.Snapshot.Read(path, render.MaxFile); err == nil && !c.snapshot.Exists(path) {
			c.snapshot.Lay(path, disk.InMemory(data))
			c.lent = append(c.lent, path)
		}
	}
	c.changed = c.snapshot.Changed()
	c.then, c.pairs, c.gone = sync.OnceValues(c.plan), sync.OnceValue(c.pair), sync.OnceValue(c.findGone)
	c.altered = sync.OnceValue(c.findAltered)
	return c, nil
}

func (c *commit) plan() (*plan.Plan, error) { return c.today.At(c.snapshot, c.root) }

func (c *commit) leave(t *render.Target, why string) {
	message := t.Label + " is not checked as an update, since at " + c.name + ": " + why
	c.left.Add(finding.Unchecked{File: c.today.Inventory.Name(t.Home()), Reason: finding.NotCompared, Message: message})
}

func (c *commit) ofTarget(t *render.Target, output *render.Output) (rule.History, error) {
	then, err := c.then()
	if err != nil {
		c.leave(t, err.Error())
		return nil, nil
	}
	e, err := c.today.EngineFor(t, output)
	twin := c.twinOf(t)
	if twin == nil {
		plain := c.plainBefore(then, t)
		return c.countingMoves(historyOf(plain, t.Deployer.Namespace, e, nil), arrival{t, t.Home(), plain}), err
	}

	before, failure := then.Outputs.Of(twin)
	if why := whyUnlike(before, failure); why != "" {
		c.leave(t, why)
		return nil, err
	}
	isSame := func(a, b render.Rendered) bool { return a.Text == b.Text }
	if before == output || c.isChangedTest(t) || slices.EqualFunc(before.Documents, output.Documents, isSame) {
		return nil, err
	}
	earlier, _ := then.EngineFor(twin, before) // it is only asked for defaults
	history := historyOf(c.objectsOf(twin), t.Deployer.Namespace, e, func() *schema.Catalog { return earlier.Catalog })
	return c.countingMoves(history, arrival{t, t.Home(), c.objectsOf(twin)}), err
}

// objectsOf gives none for a target of then that does not render.
func (c *commit) objectsOf(earlier *render.Target) *objects {
	return c.earlier.Value(earlier, func() *objects {
		then, _ := c.then() // the target comes from it
		return objectsIn(then.Outputs, earlier)
	})
}

func (c *commit) textsOf(earlier *render.Target) map[string]bool {
	return c.texts.Value(earlier, func() map[string]bool {
		then, _ := c.then() // the target comes from it
		texts := map[string]bool{}
		if output, err := then.Outputs.Of(earlier); err == nil {
			for _, document := range output.Documents {
				texts[document.Text] = true
			}
		}
		return texts
	})
}

func objectsIn(outputs *render.Outputs, t *render.Target) *objects {
	found := new(objects)
	if output, err := outputs.Of(t); err == nil && output.Failure == nil {
		for _, document := range output.Documents {
			found.add(document.Text, t.Deployer.Namespace)
		}
	}
	return found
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
	}
	return output.WhyPartial()
}

// isChangedTest reports whether a chart's values in ci/ differ. Nobody upgrades from one set of those to another.
func (c *commit) isChangedTest(t *render.Target) bool {
	for path := range t.Sources.Files {
		if t.IsOwnSet() && helm.IsTestValues(path) && c.differs(path) {
			return true
		}
	}
	return false
}

// historyOf takes the engine of today, and a function for the catalog of then, which may be nil.
func historyOf(before *objects, namespace string, e engine.Engine, catalog func() *schema.Catalog) rule.History {
	if before.byHead == nil {
		return nil
	}
	return func(s *rule.Subject) *rule.Earlier { return ifDeployable(e, before.find(s, namespace), s, catalog) }
}

// ifDeployable gives nil for an earlier object that the server would have refused, and that so cannot be there.
func ifDeployable(e engine.Engine, earlier *syntax.Node, s *rule.Subject, catalog func() *schema.Catalog) *rule.Earlier {
	if earlier == nil || syntax.Equal(earlier, s.Node) {
		return nil
	}
	text, err := earlier.AppendJSON(nil)
	if err != nil {
		return nil
	}
	e.Deployer, e.Cluster = deployer.Deployer{}, nil // it may have had another, and come before the controls
	found, err := e.Inspect(engine.Input{}, string(text))
	isRefusal := func(f finding.Finding) bool {
		return f.Severity == rule.Error && f.Rule != "placeholder" && f.Rule != rule.PodRefused.Name
	}
	if err != nil || slices.ContainsFunc(found.Findings, isRefusal) {
		return nil
	}
	if catalog == nil {
		return &rule.Earlier{Node: earlier}
	}
	return &rule.Earlier{Node: earlier, Resource: func() *schema.Resource {
		custom, _ := catalog().Find(s.Release, s.APIVersion, s.Kind) // without one, today's defaults serve
		return custom.Resource
	}}
}

// differs reads only a file that has changed.
func (c *commit) differs(path string) bool {
	return !c.snapshot.IsSame(path) && c.textThen(path) != c.textNow(path)
}

func (c *commit) textThen(path string) string { return c.snapshot.Text(path, disk.MaxSchemas) }

func (c *commit) textNow(path string) string {
	return c.today.Inventory.Snapshot.Text(path, disk.MaxSchemas)
}
