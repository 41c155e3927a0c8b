package chart

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
)

// usage is the values that a chart's templates can read, whichever switches are on.
type usage struct {
	// whole is set where a value goes to a function or a loop, which may read all below it.
	whole bool
	// tested is set where a condition asks only whether it is there.
	tested   bool
	isScope  bool
	children map[string]*usage
}

func (u *usage) keys() map[string]*usage {
	if u == nil {
		return nil
	}
	return u.children
}

func (u *usage) isRead() bool { return u != nil }

func (u *usage) find(path []string) *usage {
	for _, key := range path {
		u = u.keys()[key]
	}
	return u
}

func (u *usage) mark(path []string) *usage {
	for _, key := range path {
		if u.children == nil {
			u.children = map[string]*usage{}
		}
		if u.children[key] == nil {
			u.children[key] = &usage{}
		}
		u = u.children[key]
	}
	return u
}

// takesWhole reports whether a map around a path is taken as a whole. isOpen is the same for all the values of a chart.
func (u *usage) takesWhole(path []string) bool { return u.hasWhole(path, false) }
func (u *usage) isOpen(path []string) bool     { return u.hasWhole(path, true) }

func (u *usage) hasWhole(path []string, ofScope bool) bool {
	for i := range path {
		above := u.find(path[:i])
		if above != nil && above.whole && above.isScope == ofScope {
			return true
		}
	}
	return false
}

func (j *judge) findUsage() *usage {
	var paths [][]string
	for _, scope := range j.Scopes() {
		paths = append(paths, scope.Path)
	}
	return helm.SharedMemo(j.Rendering, fmt.Sprint("usage ", paths), j.readUsage)
}

func (j *judge) readUsage() *usage {
	root := &usage{}
	// Any define may be included from any chart, by a name that is only known then.
	inDefines := j.Flow().UsesInDefines()
	for _, scope := range j.Scopes() {
		own := root.mark(scope.Path)
		own.isScope = true
		for use := range j.UsesOf(scope.Chart) {
			own.add(use)
		}
		for _, use := range inDefines {
			own.add(use)
		}
	}
	return root
}

func (u *usage) add(use flow.Use) {
	path, isValue := strings.CutPrefix(string(use.Path), string(flow.PathOf("Values")))
	if !isValue || use.How >= flow.Called {
		return
	}
	steps := flow.Path(path).Steps()
	if i := slices.Index(steps, flow.Any); i >= 0 {
		u.mark(steps[:i]).whole = true
		return
	}
	used := u.mark(steps)
	used.tested = used.tested || use.How == flow.Tested
	used.whole = used.whole || use.How == flow.Passed || use.How >= flow.Printed
}
