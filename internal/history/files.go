package history

import (
	"path/filepath"
	"sync"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/plan"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// This file finds the earlier selves of objects in plain files.

func (c *commit) ofFile(file File) rule.History {
	catalog := sync.OnceValue(func() *schema.Catalog { return c.catalogThen(file.Path) })
	if file.Folder != nil {
		if _, err := c.then(); err != nil {
			c.leave(file.Folder, err.Error())
		} else if twin := c.twinOf(file.Folder); twin != nil {
			return historyOf(c.objectsOf(twin), file.Folder.Deployer.Namespace, file.Engine, catalog)
		}
	}
	before := c.textThen(file.Path)
	if before == c.textNow(file.Path) && !file.IsRepaired {
		return nil
	}
	own := new(objects)
	own.add(before, "")
	return func(s *rule.Subject) *rule.Earlier {
		earlier := own.find(s, "")
		if earlier == nil {
			dir := filepath.Dir(file.Path)
			earlier = c.moved.Value(dir, func() *objects { return c.findMoved(dir) }).find(s, "")
		}
		return ifDeployable(file.Engine, earlier, s, catalog)
	}
}

// catalogThen may give nil.
func (c *commit) catalogThen(path string) *schema.Catalog {
	then, err := c.then()
	if err != nil || then.Inventory.File(path) == nil {
		return nil
	}
	var folder *render.Target
	if folders := then.Role(path).Folders; folders != nil {
		folder = folders[0]
	}
	e, _ := then.EngineAt(then.Inventory.File(path), folder) // it is only asked for defaults
	return e.Catalog
}

// findMoved stays within a folder, since another one is mostly meant for another cluster. For a new folder it takes those that are gone.
func (c *commit) findMoved(dir string) *objects {
	moved := new(objects)
	entries, _ := c.snapshot.List(dir) // it may be new
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if before, now := c.textThen(path), c.textNow(path); disk.IsManifestName(path) && before != now {
			var had, has objects
			had.add(before, "")
			has.add(now, "")
			moved.addMissing(&had, &has)
		}
	}
	if entries != nil {
		return moved
	}
	if then, err := c.then(); err == nil {
		for _, file := range then.Inventory.All {
			isGone := !c.today.Inventory.Snapshot.Exists(filepath.Dir(file.Abs))
			if isGone && len(then.Readers(file.Abs)) == 0 && then.Role(file.Abs).Basis != render.Spare {
				moved.add(c.textThen(file.Abs), "")
			}
		}
	}
	return moved
}

// plainBefore is for a new kustomization among files that were deployed as they are.
func (c *commit) plainBefore(then *plan.Plan, t *render.Target) *objects {
	found := new(objects)
	for path := range t.Sources.Files {
		isBeside := t.Deployer.Tool == render.Kubectl && filepath.Dir(path) == filepath.Dir(t.Home())
		if isBeside && len(then.Readers(path)) == 0 {
			found.add(c.textThen(path), "")
		}
	}
	return found
}
