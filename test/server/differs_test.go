package server_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/test/tools"
)

// wantedChange is one in a case.json. Fields has a place for each path.
type wantedChange struct {
	Action, Kind, Name string
	Fields             map[string]string
	Effects            []string
	Targets            int
}

type foundChange struct {
	Action, Kind, Name string
	Targets, Effects   []string
	Fields             []struct {
		Path, File string
		Line       int
	}
}

func (c tree) differs() {
	outcome := c.run("diff", "--output", "json")
	var found struct {
		Changes  []foundChange
		Findings []tools.Finding
	}
	if err := json.Unmarshal([]byte(outcome.Stdout), &found); err != nil || strings.Contains(outcome.String(), "CANARY") {
		c.Fatal(err, outcome)
	}
	var rules []string
	for _, f := range found.Findings {
		rules = append(rules, f.Rule)
	}
	if len(found.Changes) != len(c.Changes) || !slices.Equal(rules, c.New) || outcome.Status != min(len(c.New), 1) {
		c.Fatal(outcome)
	}
	for _, want := range c.Changes {
		if !slices.ContainsFunc(found.Changes, want.is) {
			c.Errorf("there is no %+v in %v", want, outcome)
		}
	}
}

func (want wantedChange) is(found foundChange) bool {
	places := map[string]string{}
	for _, field := range found.Fields {
		places[field.Path] = fmt.Sprintf("%s:%d", field.File, field.Line)
	}
	for path, place := range want.Fields {
		if places[path] != place {
			return false
		}
	}
	isSameObject := want.Action == found.Action && want.Kind == found.Kind && want.Name == found.Name
	return isSameObject && slices.Equal(want.Effects, found.Effects) && len(found.Targets) == max(want.Targets, 1)
}

// isHiddenInDiff changes each secret value, which the diff must then show neither as it was nor as it is.
func (c tree) isHiddenInDiff() {
	if c.Topic == "" {
		tools.Commit(c, c.dir)
	}
	for name, text := range filesOf(c.T, c.dir) {
		tools.Write(c, c.dir, name, strings.ReplaceAll(text, "CANARY", "CANARYCANARY"))
	}
	for _, outcome := range []tools.Outcome{c.run("render"), c.run("diff", "--verbose"), c.run("diff", "--output", "json")} {
		if outcome.Status > 1 || strings.Contains(outcome.String(), "CANARY") {
			c.Error(outcome)
		}
	}
}
