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
	// Mask hides in either text all that may feed a Secret, line for line.
	Mask func(text string) string
	// MayFeedSecret is set where any other line could, with other switches.
	MayFeedSecret bool
}

// changes has one for each file that a repair has touched, by its path.
type changes map[string]Change

func (all changes) add(made *issue) {
	paths := pathsOf(made.edits())
	for path := range paths {
		change := all[path]
		change.Fixed++
		// As long as the file with the finding is old, another run finds the fault again.
		if path == made.at.File.Path && len(paths) > 1 {
			others := slices.DeleteFunc(slices.Sorted(maps.Keys(paths)), func(other string) bool { return other == path })
			change.Needs = append(change.Needs, others...)
		}
		all[path] = change
	}
}

// between gives the changes with their texts, in the order in which they are to be written.
func (all changes) between(first, last *state) []Change {
	var early, late []Change
	for _, path := range slices.Sorted(maps.Keys(all)) {
		change := all[path]
		change.Before, _ = first.files.Read(path) // it was read before it was edited
		change.After = last.files.Edited()[path]
		change.MayFeedSecret = first.guardOf(path).isDoubtful
		change.Mask = func(text string) string {
			if text == change.Before.Text {
				return first.mask(change.Before)
			}
			return last.mask(change.After)
		}
		if change.Needs == nil {
			early = append(early, change)
		} else {
			late = append(late, change)
		}
	}
	return append(early, late...)
}
