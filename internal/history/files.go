package history

import (
	"cmp"
	"path/filepath"
	"sync"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds the earlier selves of objects in plain files.

func (c *commit) ofFile(file File) rule.History {
	catalog := sync.OnceValue(func() *schema.Catalog { return c.catalogThen(file.Path) })
	if file.Folder != nil {
		if _, err := c.then(); err != nil {
			c.leave(file.Folder, err.Error())
		} else if twin := c.twinOf(file.Folder); twin != nil {
			return c.inFolder(file, twin, catalog)
		}
	}
	if !file.IsRepaired && !c.differs(file.Path) {
		return nil
	}
	own := new(objects)
	own.add(c.textThen(file.Path), "")
	history := func(s *rule.Subject) *rule.Earlier {
		earlier := own.find(s, "")
		if earlier == nil {
			earlier = c.findElsewhere(s, filepath.Dir(file.Path))
		}
		return ifDeployable(file.Engine, earlier, s, catalog)
	}
	return c.countingMoves(history, arrival{file.Folder, file.Path, own})
}

// inFolder gives nil for a file that the folder's earlier self has deployed just so.
func (c *commit) inFolder(file File, twin *render.Target, catalog func() *schema.Catalog) rule.History {
	namespace := file.Folder.Deployer.Namespace
	wasDeployed := twin.IsPlain && twin.Sources.Files[file.Path] && twin.Deployer.Namespace == namespace
	if wasDeployed && !file.IsRepaired && c.snapshot.IsSame(file.Path) {
		return nil
	}
	before := c.objectsOf(twin)
	return c.countingMoves(historyOf(before, namespace, file.Engine, catalog), arrival{file.Folder, file.Path, before})
}

// catalogThen may give nil.
func (c *commit) catalogThen(path string) *schema.Catalog {
	then, err := c.then()
	if err != nil || then.Inventory.File(path) == nil {
		return nil
	}
	e, _ := then.EngineAt(then.Inventory.File(path), then.Role(path).Folder()) // it is only asked for defaults
	return e.Catalog
}

// findMoved stays within a folder, since another one is mostly meant for another cluster.
func (c *commit) findMoved(dir string) *objects {
	moved := new(objects)
	entries, _ := c.snapshot.List(dir) // one that cannot be listed has nothing to compare with
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if disk.IsManifestName(path) && c.differs(path) {
			var had, has objects
			had.add(c.textThen(path), "")
			has.add(c.textNow(path), "")
			moved.addMissing(&had, &has)
		}
	}
	return moved
}

// findElsewhere is for an object that was not in its file. In a new folder it may come from a file that is gone.
func (c *commit) findElsewhere(s *rule.Subject, dir string) *syntax.Node {
	if c.snapshot.Exists(dir) {
		return c.moved.Value(dir, func() *objects { return c.findMoved(dir) }).find(s, "")
	}
	gone := c.gone()
	if namesake := gone.byFolderName[filepath.Base(dir)]; namesake != nil {
		return cmp.Or(namesake.find(s, ""), gone.all.find(s, ""))
	}
	return gone.all.find(s, "")
}

// goneFiles has the objects of the files that were deployed as they are, and are there no more.
type goneFiles struct {
	all          *objects
	byFolderName map[string]*objects
}

func (c *commit) findGone() goneFiles {
	gone := goneFiles{new(objects), map[string]*objects{}}
	then, err := c.then()
	if err != nil {
		return gone
	}
	for _, file := range then.Inventory.All {
		if c.snapshot.IsSame(file.Abs) || c.today.Inventory.Snapshot.Exists(file.Abs) || !wasPlain(then, file.Abs) {
			continue
		}
		name := filepath.Base(filepath.Dir(file.Abs))
		if gone.byFolderName[name] == nil {
			gone.byFolderName[name] = new(objects)
		}
		text := c.textThen(file.Abs)
		gone.all.add(text, "")
		gone.byFolderName[name].add(text, "")
	}
	return gone
}

func wasPlain(then *plan.Plan, path string) bool {
	return len(then.Readers(path)) == 0 && then.Role(path).Basis != render.Spare
}

// plainBefore is for a new kustomization that takes over files which were deployed as they are.
func (c *commit) plainBefore(then *plan.Plan, t *render.Target) *objects {
	if t.Sources.Charts != nil || t.Sources.HasRemote {
		return new(objects)
	}
	found := new(objects)
	for path := range t.Sources.Files {
		// Another kustomization may take a mere base, but what Flux or Argo CD points to is deployed.
		isOwn := t.Deployer.Tool != deployer.Kubectl || filepath.Dir(path) == filepath.Dir(t.Home())
		if isOwn && wasPlain(then, path) {
			found.add(c.textThen(path), "")
		}
	}
	if found.byHead == nil {
		return c.gone().all
	}
	return found
}
