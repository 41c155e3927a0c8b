package appset

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// noValue is what Go prints for a key that is not there.
const noValue = "<no value>"

// field is a value of an Application, with its path as a message has it.
type field struct {
	path  string
	value *datum
}

// blank is a place that no parameter has filled, in a field that cannot work so.
type blank struct {
	field
	span
}

// vitalFields hold a name, an address or a path. Any other text may be meant for Helm or for a notification.
var vitalFields = []string{
	"metadata.name", "spec.project", "spec.destination.server", "spec.destination.name", "spec.destination.namespace",
	"source.repoURL", "source.path", "source.chart", "source.targetRevision", "source.ref",
	"source.helm.releaseName", "source.helm.namespace", "source.helm.valueFiles",
	"source.kustomize.namespace", "source.kustomize.namePrefix", "source.kustomize.nameSuffix", "source.kustomize.components",
}

// IsBroken reports whether it lacks a value that says what to deploy, or where.
func (a *Application) IsBroken() bool { return a.blanks != nil }

func sourcesOf(root *datum) []*datum {
	if sources := root.get("spec", "sources").items(); len(sources) > 0 {
		return sources
	}
	return []*datum{root.get("spec", "source")}
}

// vitalValues gives the strings in those fields.
func vitalValues(root *datum) (all []field) {
	for _, path := range vitalFields {
		holders, steps := []*datum{root}, strings.Split(path, ".")
		if steps[0] == "source" {
			holders, steps = sourcesOf(root), steps[1:]
		}
		for _, holder := range holders {
			value := holder.get(steps...)
			if value == nil || mayBeMissing(holder, value) {
				continue
			}
			for _, leaf := range value.leaves() {
				all = append(all, field{path, leaf})
			}
		}
	}
	return all
}

func (e *Expansion) blanksIn(root, patch *datum) (blanks []blank) {
	if spec := patch.get("spec"); spec.is(syntax.Null) {
		return []blank{{field: field{"spec", spec.key}}}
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
	opening, closing := "{{", "}}"
	if e.isGo {
		opening, closing = noValue, ""
	}
	before, rest, isOpened := strings.Cut(text, opening)
	inside, _, isClosed := strings.Cut(rest, closing)
	return span{len(before), len(before) + len(opening+inside+closing)}, isOpened && isClosed
}

// Blank is a field of an Application that lacks its value.
type Blank struct {
	Application, Field string
	// Why quotes no value.
	Why string
	render.Origin
}

// Blanks gives those of the Applications that are surely made so. The server itself refuses a name with one.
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
			if !a.MayDiffer && b.path != "metadata.name" {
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
	case e.isGo:
		return "a parameter is missing, so Go prints " + noValue + " in " + b.path
	case strings.HasPrefix(tagName(b.of(b.value.text)), "."):
		return "this is a Go template, but goTemplate is not set, so it stays as text in " + b.path
	}
	return "no parameter has this name, so it stays as text in " + b.path
}
