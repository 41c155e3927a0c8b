package helmfile

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// commandLine is what the scripts and the manuals around a state say of the values that it is run with.
type commandLine struct {
	// values has an unknown one for each key that a --state-values-set names.
	values *node
	// mayGiveMore is set where a file or a variable gives some.
	mayGiveMore bool
	// givesCharts is set where a script hands values straight to the charts.
	givesCharts bool
}

const maxScript = 1 << 20

var (
	scriptFolders = []string{".", ".github/workflows", ".gitlab", ".circleci", "scripts", "hack", "bin", "ci", "docs"}
	valuesFlag    = lazy.Regexp(`--state-values-(set-string|set|file)\b[\s=\\"',-]*((?:\$\{\{[^}]*\}\}|"[^"\n]*"|'[^'\n]*'|\S)*(?:.*["'])?)`)
	chartFlag     = lazy.Regexp(`(?m)^[^#\n]*\bhelmfile\b(?:.*\\\r?\n)*.*\s--(?:set|values)[\s=]`)
	assignedKey   = lazy.Regexp(`(?:^|,)([\w.-]+)(?:\[\d+\][\w.-]*)?=`)
)

// commandLine looks in the folder of the state and in those above it, within the repository.
func (r *reading) commandLine() commandLine { return r.commandLineAt(r.dir) }

func (r *reading) commandLineAt(dir string) commandLine {
	type scriptsAt string
	found, _ := render.DeriveOnce(r.Files, scriptsAt(dir), func() (found commandLine, _ error) { // it gives no error
		if parent := filepath.Dir(dir); parent != dir && r.Files.RepositoryOf(parent) != "" && r.Files.RepositoryOf(dir) != dir {
			found = r.commandLineAt(parent)
		}
		for _, folder := range scriptFolders {
			for _, path := range r.matching(filepath.Join(dir, folder), "*") {
				found.take(path, r.Files.Text(path, maxScript))
			}
		}
		return found, nil
	})
	return found
}

func (c *commandLine) take(path, script string) {
	mayRunHelmfile := filepath.Ext(path) != ".md" && strings.Contains(script, "helmfile")
	c.givesCharts = c.givesCharts || mayRunHelmfile && chartFlag().MatchString(script)
	for _, flag := range valuesFlag().FindAllStringSubmatch(script, -1) {
		assignments := assignedKey().FindAllStringSubmatch(flag[2], -1)
		c.mayGiveMore = c.mayGiveMore || flag[1] == "file" || assignments == nil && strings.ContainsAny(flag[2], "${<")
		for _, assignment := range assignments {
			given := hide(&node{})
			for _, key := range slices.Backward(strings.Split(assignment[1], ".")) {
				given = mapOf(map[string]*node{key: given})
			}
			c.values = overlay(c.values, given)
		}
	}
}

// filled puts the given values where others are missing or empty. One that is written out is deployed when no flag replaces it.
func filled(written, given *node) *node {
	return joined(given, written, func(_ string, given, written *node) *node {
		switch {
		case written.is(syntax.Map) && given.is(syntax.Map):
			return filled(written, given)
		case written.kind < syntax.Map && written.text == "":
			return given
		}
		return written
	})
}
