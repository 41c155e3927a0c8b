package project

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
)

// commit is the objects as they were at an earlier commit. Each target of then is rendered only when it is asked for.
type commit struct {
	*disk.Commit
	today *Project
	// then gives the project of that commit, or nil. Targets has its own by their names.
	then    func() *Project
	opened  *Project
	targets map[string]render.Target
	// moved has, for each folder of today, the objects of the plain files there that no longer hold them.
	moved parallel.Memo[string, *shelf]
	// unplanned says why there is no project of then. Left has each target that could not be compared.
	unplanned error
	left      parallel.Set[finding.Unchecked]
}

func (p *Project) openCommit() (*commit, error) {
	if slices.ContainsFunc(p.inputs, func(in input) bool { return in.hasNoFile() }) {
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
	p.fs.Admit(exported.Copy)
	c := &commit{Commit: exported, today: p, targets: map[string]render.Target{}}
	c.then = sync.OnceValue(c.plan)
	return c, nil
}

func (c *commit) close() {
	if c.opened != nil {
		c.opened.targets.Close()
	}
	c.Remove()
}

func (c *commit) tell(r *Result) {
	left := c.left.Members()
	slices.SortFunc(left, func(a, b finding.Unchecked) int { return strings.Compare(a.Message, b.Message) })
	for _, entry := range left {
		r.Notes = append(r.Notes, entry.Message)
	}
	r.Unchecked = append(r.Unchecked, left...)
}

// plan finds the inputs and the targets of then.
func (c *commit) plan() *Project {
	today := c.today
	p := newProject(today.fs, c.options(), today.workDir)
	p.version, p.fromCluster, p.online, p.targets.Remote = today.version, today.fromCluster, today.online, today.targets.Remote
	p.rename = func(abs string) string { return today.Name(c.Now(abs)) }
	c.opened = p

	err := p.discover(c.arguments())
	if err == nil {
		p.surveyAll()
		err = p.planTargets()
	}
	if err != nil {
		c.unplanned = err
		return nil
	}
	for _, unit := range p.targets.Units {
		c.targets[unit.Name()] = unit.Target
	}
	return p
}

func (c *commit) leave(target render.Target, why string) {
	message := target.Name() + " is not checked as an update, since at " + c.today.Since + ": " + strings.ReplaceAll(why, c.Copy, c.Root)
	c.left.Add(finding.Unchecked{File: c.today.Name(target.Home()), Reason: finding.NotCompared, Message: message})
}

func (c *commit) options() Options {
	today := c.today
	o := Options{Online: today.Online, KubeVersion: today.KubeVersion, CRDs: today.CRDs, Set: today.Set, Notify: func(string) {}}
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
