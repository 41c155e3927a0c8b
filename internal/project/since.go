package project

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// commit is the objects as they were at an earlier commit. Each target of then is rendered only when it is asked for.
type commit struct {
	*disk.Commit
	today *Project
	// then gives the project of that commit, or nil. Targets has its own by their names.
	then    func() *Project
	opened  *Project
	targets map[string]render.Target
	// moved has the objects of the plain files that no longer hold them.
	moved    func() *shelf
	problems remarks
}

func (p *Project) openCommit() (*commit, error) {
	if slices.ContainsFunc(p.inputs, func(in input) bool { return in.Pipe || in.Path == Stdin }) {
		return nil, errors.New("a pipe has no history; name the files, or give --stdin-filename")
	}
	roots := map[string]bool{}
	root := ""
	for _, path := range p.arguments {
		root = disk.RepositoryOf(path)
		roots[root] = true
	}
	if root == "" || len(roots) > 1 {
		return nil, errors.New("the paths must lie in one git repository")
	}

	exported, err := disk.Export(root, p.Since)
	if err != nil {
		return nil, err
	}
	c := &commit{Commit: exported, today: p, targets: map[string]render.Target{}}
	c.then, c.moved = sync.OnceValue(c.plan), sync.OnceValue(c.findMoved)
	return c, nil
}

func (c *commit) close() {
	if c.opened != nil {
		c.opened.targets.Close()
	}
	c.Remove()
}

func (c *commit) tell(r *Result) { r.Notes = append(r.Notes, c.problems.sorted()...) }

// plan finds the inputs and the targets of then.
func (c *commit) plan() *Project {
	today := c.today
	p := newProject(new(disk.FS), c.options(), today.workDir)
	p.version, p.fromCluster, p.online, p.targets.Remote = today.version, today.fromCluster, today.online, today.targets.Remote
	p.rename = func(abs string) string { return today.Name(c.Now(abs)) }
	c.opened = p

	err := p.discover(c.arguments())
	if err == nil && p.renders() {
		parallel.Each(p.inputs, func(in *input) { in.err = p.survey(in) })
		p.learnCRDs()
		err = p.planTargets()
	}
	if err != nil {
		c.problems.add("no target is checked as an update, since " + today.Since + " cannot be read: " + strings.ReplaceAll(err.Error(), c.Copy, c.Root))
		return nil
	}
	for _, unit := range p.targets.Units {
		c.targets[unit.Name()] = unit.Target
	}
	return p
}

func (c *commit) options() Options {
	today := c.today
	o := Options{
		NoRender: !today.renders(), Online: today.Online, KubeVersion: today.KubeVersion,
		CRDs: today.CRDs, Notify: func(string) {}, Set: today.Set,
	}
	if today.Config != "" {
		o.Config = c.thenOrNow(today.absolute(today.Config))
	}
	for _, path := range today.Values {
		o.Values = append(o.Values, c.thenOrNow(path))
	}
	return o
}

// thenOrNow is for a file that was named, and that git may not know.
func (c *commit) thenOrNow(path string) string {
	if then := c.Then(path); disk.Exists(then) {
		return then
	}
	return path
}

// arguments adds the homes of the targets, since a file that was named may be new in its chart or its overlay.
func (c *commit) arguments() (paths []string) {
	named := slices.Clone(c.today.arguments)
	for _, unit := range c.today.targets.Units {
		if !unit.Witness {
			named = append(named, unit.Home())
		}
	}
	for _, path := range named {
		if then := c.Then(path); disk.Exists(then) {
			paths = append(paths, then)
		}
	}
	return append(paths, c.today.remoteCharts...)
}

func (c *commit) ofTarget(target render.Target, namespace string) (rule.History, error) {
	then := c.then()
	earlier := c.targets[target.Name()]
	if earlier == nil {
		return nil, nil
	}
	output, err := then.targets.Output(earlier)
	if err != nil || output.Failure != nil {
		c.problems.add(target.Name() + " is not checked as an update, since it cannot be rendered at " + c.today.Since)
		return nil, nil
	}
	if output.Trusted != nil {
		return nil, nil
	}

	e, err := c.today.EngineAt(target.Home())
	if err != nil {
		return nil, err
	}
	objects := new(shelf)
	for _, document := range output.Documents {
		objects.add(document.Text, namespaceOf(earlier))
	}
	return func(s *rule.Subject) *rule.Earlier { return ifDeployable(e, objects.find(s, namespace), s) }, nil
}

func (c *commit) ofFile(in *input) rule.History {
	before := textOf(c.Then(in.Abs))
	if !in.isStream && before == textOf(in.Abs) && in.result.Fixed == 0 {
		return nil
	}
	objects := new(shelf)
	objects.add(before, "")
	return func(s *rule.Subject) *rule.Earlier {
		earlier := objects.find(s, "")
		if earlier == nil {
			earlier = c.moved().find(s, "")
		}
		return ifDeployable(in.setup.engine, earlier, s)
	}
}

// findMoved does not take a copy for a move, since a copy is mostly meant for another cluster.
func (c *commit) findMoved() *shelf {
	moved, then := new(shelf), c.then()
	if then == nil {
		return moved
	}
	for i := range then.inputs {
		in := &then.inputs[i]
		before, now := textOf(in.Abs), textOf(c.Now(in.Abs))
		if before == now || in.about.Form != rule.Object || in.about.InChart {
			continue
		}
		var had, has shelf
		had.add(before, "")
		has.add(now, "")
		moved.addMissing(&had, &has)
	}
	return moved
}

// textOf gives "" for a file that is not there, or is no text.
func textOf(path string) string {
	data, _ := disk.Read(path, disk.MaxSchemas)
	text, _, _ := syntax.Decode(data)
	return text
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
