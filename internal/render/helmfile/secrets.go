package helmfile

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// tracer is the chart's. It adds what has fed a Secret before Helm got the values.
type tracer struct {
	render.Tracer
	release *release
}

func (t tracer) Secrets() render.Secrets {
	found := t.Tracer.Secrets()
	r, fed := t.release, slices.Clone(found.Spots)
	for path, how := range r.files {
		if how == asSecrets {
			file, _ := r.Files.Read(path) // one that cannot be read is never printed
			found.Spots = appendWhole(found.Spots, file)
		}
		// These feed other releases too, and a template may make anything of any line.
		if how != asValues || isTemplate(path) {
			found.Doubtful = append(found.Doubtful, path)
		}
	}
	found.Join(r.values.secrets())
	r.addInputs(&found, fed)
	return found
}

// secretsIn gives the values that are named like secrets.
func secretsIn(values *node) (found render.Secrets) {
	for _, n := range values.all() {
		if n.at.Doc != nil && secret.IsNamedSo(n.at.Node) {
			found.Add(n.at)
		}
	}
	return found
}

func appendWhole(spots []render.Spot, file *render.File) []render.Spot {
	if file == nil {
		return spots
	}
	return append(spots, file.All())
}

var (
	// lastKey matches such as .Values.db.password, and has the last key of that.
	lastKey = lazy.Regexp(`(?:[\w-]+\.)*([\w-]+)`)
	// isIndirect matches an action that gets its value from elsewhere in the file.
	isIndirect = lazy.Regexp(`\$\w|\. |\.\}|\b(?:include|template|tpl)\b`)
	variable   = lazy.Regexp(`\{\{[^}]*\$\w+ :?=.*`)
)

// addInputs takes all that the actions at some places may have made a secret of: the values whose keys they name, and the files that they read.
func (r *release) addInputs(found *render.Secrets, places []render.Spot) {
	named, isReadWhole := map[string]bool{}, map[*render.File]bool{}
	for _, at := range places {
		text := at.Text()
		if r.files[at.File.Path] < asValues || !strings.Contains(text, "{{") || isReadWhole[at.File] {
			continue
		}
		if isIndirect().MatchString(text) {
			text, isReadWhole[at.File] = at.File.Text, true
			for _, match := range variable().FindAllStringIndex(text, -1) {
				found.Spots = append(found.Spots, render.Spot{File: at.File, Start: match[0], End: match[1]})
			}
		}
		for _, match := range lastKey().FindAllStringSubmatch(text, -1) {
			named[match[1]] = true
		}
	}
	if len(named) == 0 {
		return
	}
	for path, n := range r.values.merged.all() {
		if n.at.Doc != nil && n.kind < syntax.Map && slices.ContainsFunc(path, func(key string) bool { return named[key] }) {
			found.Add(n.at)
		}
	}
	for path, how := range r.files {
		if how == included && named["readFile"] {
			file, _ := r.Files.Read(path) // one that cannot be read is never printed
			found.Spots = appendWhole(found.Spots, file)
		}
	}
}
