package appset

import (
	"fmt"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// noValue is what Go prints for a key that is not there.
const noValue = "<no value>"

var goResidue = lazy.Regexp(noValue + `|\bmap\[[^]]*:.*\]`)

// field is a value of an Application, with its path as a finding has it.
type field struct {
	path  string
	value *datum
}

// blank is a place that no parameter has filled, in a field that cannot work so.
type blank struct {
	field
	span
}

// The vital fields hold a name, an address or a path. Any other text may be meant for Helm or for a notification.
var (
	vitalFields       = []string{"metadata.name", "spec.project", "spec.destination.server", "spec.destination.name", "spec.destination.namespace"}
	vitalSourceFields = []string{
		"repoURL", "path", "chart", "targetRevision", "ref", "helm.releaseName", "helm.namespace", "helm.valueFiles",
		"kustomize.namespace", "kustomize.namePrefix", "kustomize.nameSuffix", "kustomize.components",
	}
)

// IsBroken reports whether it lacks a value that says what to deploy, or where.
func (a *Application) IsBroken() bool { return a.blanks != nil }

func sourcesOf(root *datum) []*datum {
	if sources := root.get("spec", "sources").items(); len(sources) > 0 {
		return sources
	}
	return []*datum{root.get("spec", "source")}
}

// vitalValues gives the strings in those fields.
func vitalValues(root *datum) []field {
	all := fieldsOf(root, "", vitalFields)
	for i, source := range sourcesOf(root) {
		prefix := fmt.Sprintf("spec.sources[%d].", i)
		if source == root.get("spec", "source") {
			prefix = "spec.source."
		}
		all = append(all, fieldsOf(source, prefix, vitalSourceFields)...)
	}
	return all
}

func fieldsOf(holder *datum, prefix string, paths []string) (all []field) {
	for _, path := range paths {
		value := holder.get(strings.Split(path, ".")...)
		if value == nil || mayBeMissing(holder, value) {
			continue
		}
		if value.isScalar() {
			all = append(all, field{prefix + path, value})
		}
		for i, item := range value.items() {
			all = append(all, field{fmt.Sprintf("%s%s[%d]", prefix, path, i), item})
		}
	}
	return all
}

func (e *Expansion) blanksIn(root, patch *datum) (blanks []blank) {
	if spec := patch.get("spec"); spec.is(syntax.Null) {
		return []blank{{field{"spec", spec.key}, spec.key.whole()}}
	}
	for _, f := range vitalValues(root) {
		if at, isThere := e.blankIn(f.value.str()); isThere {
			blanks = append(blanks, blank{f, at})
		}
	}
	return blanks
}

func mayBeMissing(source, paths *datum) bool {
	return paths.name() == "valueFiles" && source.get("helm", "ignoreMissingValueFiles").isTrue() ||
		paths.name() == "components" && source.get("kustomize", "ignoreMissingComponents").isTrue()
}

func (e *Expansion) blankIn(text string) (at span, isThere bool) {
	pattern := hasTag
	if e.isGo {
		pattern = goResidue
	}
	found := pattern().FindStringIndex(text)
	if found == nil {
		return span{}, false
	}
	return span{found[0], found[1]}, true
}

// Blank is a field of an Application that lacks its value.
type Blank struct {
	Application, Path string
	// Why quotes no value.
	Why string
	render.Origin
}

// Blanks gives those of the Applications that are surely made so. That in a name is left to the rule on names.
func (e *Expansion) Blanks() (all []Blank) {
	rows, lacking := make([]row, len(e.Applications)), map[string]map[int]bool{}
	for i, a := range e.Applications {
		rows[i] = a.row
		for _, b := range a.blanks {
			if lacking[b.path] == nil {
				lacking[b.path] = map[int]bool{}
			}
			lacking[b.path][i] = true
		}
	}
	blames := map[string]blame{}
	for path, fails := range lacking {
		blames[path] = blameFor(rows, fails)
	}
	for _, a := range e.Applications {
		for _, b := range a.blanks {
			if !a.MayDiffer && b.value != a.name() {
				all = append(all, Blank{a.name().str(), b.path, e.explain(b), blames[b.path].origin(a.row, b.value.spotOf(b.span))})
			}
		}
	}
	return all
}

func (e *Expansion) explain(b blank) string {
	switch {
	case b.path == "spec":
		return `the templatePatch gives an empty "spec", which takes away all but the project`
	case e.isGo && b.of(b.value.text) != noValue:
		return "this is a map, so Go prints map[…] in " + b.path + "; name one of its keys, as in {{.path.path}}"
	case e.isGo:
		return "a parameter is missing, so Go prints " + noValue + " in " + b.path
	case strings.HasPrefix(tagName(b.of(b.value.text)), "."):
		return "this is a Go template, but goTemplate is not set, so it stays as text in " + b.path
	}
	return "no parameter has this name, so it stays as text in " + b.path
}
