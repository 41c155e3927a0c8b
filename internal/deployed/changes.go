package deployed

import (
	"maps"
	"slices"

	"github.com/kubetrue/kubetrue/internal/render"
)

// Change is a file with its repairs.
type Change struct {
	Before, After *render.File
	Fixed         int
	// Needs has the paths of the files without whose change this one would be wrong, and would hide that.
	// A template's new `| quote` alone would turn a refused 1.10 into an accepted "1.1".
	Needs []string
	// Masked may render again.
	Masked func() Masked
}

// Masked has both texts of a change without all that may feed a Secret, line for line.
type Masked struct {
	Before, After string
	// IsBare is set where the lines that do not change could too.
	IsBare bool
}

// changes has each repair that was made.
type changes []madeRepair

// madeRepair has the file with the finding, and all that were edited, in order.
type madeRepair struct {
	home  string
	paths []string
}

func (all *changes) add(made []*site) {
	for _, i := range made {
		*all = append(*all, madeRepair{i.at.File.Path, slices.Sorted(maps.Keys(pathsOf(i.edits())))})
	}
}

func (all changes) without(paths map[string]bool) changes {
	return slices.DeleteFunc(all, func(c madeRepair) bool {
		return slices.ContainsFunc(c.paths, func(path string) bool { return paths[path] })
	})
}

func (all changes) byFile() map[string]Change {
	files := map[string]Change{}
	for _, c := range all {
		for _, path := range c.paths {
			file := files[path]
			file.Fixed++
			// As long as the file with the finding is old, another run finds the fault again.
			if path == c.home && len(c.paths) > 1 {
				file.Needs = append(file.Needs, slices.DeleteFunc(slices.Clone(c.paths), func(other string) bool { return other == path })...)
			}
			files[path] = file
		}
	}
	return files
}

// between gives the changes with their texts, in the order in which they are to be written.
func (all changes) between(first, last *state) []Change {
	var early, late []Change
	files := all.byFile()
	for _, path := range slices.Sorted(maps.Keys(files)) {
		change := files[path]
		change.Before, _ = first.files().Read(path) // it was read before it was edited
		change.After, _ = last.files().Read(path)
		change.Masked = func() Masked {
			before, after := first.screenOf(change.Before), last.screenOf(change.After)
			return Masked{before.mask(), after.mask(), before.isDoubtful() || after.isDoubtful()}
		}
		if change.Needs == nil {
			early = append(early, change)
		} else {
			late = append(late, change)
		}
	}
	return append(early, late...)
}
