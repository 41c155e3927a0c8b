package diff_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/tools"
)

// report is that of `kubetrue diff`.
type report struct {
	Changes   []change
	Unchecked []struct{ Message string }
	outcome   tools.Outcome
}

type change struct {
	Action, Kind, Namespace, Name string
	Targets                       []string
	Fields                        []field
	File                          string
	Line                          int
}

type field struct {
	Path, File string
	Line       int
}

// diff leaves out the changes of other targets, such as the chart with a values file.
func (s *sample) diff(t *testing.T) report {
	r := report{outcome: s.kubetrue(t, "diff", "--output", "json")}
	if r.outcome.Status > 1 {
		t.Fatalf("diff ended with %d:\n%v", r.outcome.Status, r.outcome)
	}
	decode(t, []byte(r.outcome.Stdout), &r)
	r.Changes = slices.DeleteFunc(r.Changes, func(c change) bool { return !slices.Contains(c.Targets, s.target) })
	return r
}

func (c change) identity() identity { return identityOf(c.Kind, c.Namespace, c.Name) }

// fields has one without a path for an object that comes or goes.
func (c change) fields() []field {
	if c.Action == "changed" {
		return c.Fields
	}
	return []field{{File: c.File, Line: c.Line}}
}

// placeOf spells the path as that of a stored leaf.
func (c change) placeOf(f field) place {
	path := strings.NewReplacer(`["`, ".", `"]`, "").Replace(f.Path)
	if rest, isText := strings.CutPrefix(path, "stringData"); isText {
		path = "data" + rest
	}
	return place{c.identity(), path}
}
