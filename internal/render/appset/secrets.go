package appset

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Secrets has what is named so, and the values that reach no target. Of those that do, that target tells.
func (e *Expansion) Secrets() (found render.Secrets) {
	if e.Applications == nil {
		return found
	}
	found.Accounted = e.homes()
	for _, file := range e.files {
		addWritten(&found, file)
	}
	e.addUnused(&found)
	for index, a := range e.Applications {
		if a.IsBroken() {
			e.addCarried(&found, index)
		}
	}
	return found
}

// homes gives the paths of the files that the set and its elements are written in.
func (e *Expansion) homes() []string {
	paths := []string{e.set.Doc.File.Path}
	for _, element := range e.elements {
		for _, leaf := range element.leaves() {
			paths = append(paths, leaf.written.Spot().File.Path)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

func addWritten(found *render.Secrets, file *render.File) {
	for _, doc := range file.Documents() {
		addNamed(found, doc.Value(doc.Root))
		if doc.Root.Get("kind").Str() != "Secret" {
			continue
		}
		for _, r := range secret.Payload(doc.Document) {
			found.Spots = append(found.Spots, doc.Spot(r.Start, r.End))
		}
	}
}

func (e *Expansion) addUnused(found *render.Secrets) {
	given := slices.Clone(e.elements)
	for _, n := range secret.Carried(e.set.Node) {
		given = append(given, datumOf(e.set.Doc.Value(n)))
	}
	used, isDone := e.usage(), map[*syntax.Node]bool{}
	for _, root := range given {
		for _, leaf := range root.leaves() {
			if !isDone[leaf.written.Node] {
				found.Spots = append(found.Spots, used.missesOf(leaf)...)
				addNamed(found, leaf.written)
			}
			isDone[leaf.written.Node] = true
		}
	}
}

func (e *Expansion) addCarried(found *render.Secrets, index int) {
	document := render.Rendered{Text: e.Applications[index].text, From: e.set.Doc.File}
	object := document.Through(e, index)
	for _, n := range secret.Given(object.Node) {
		found.Spots = append(found.Spots, object.Doc.Value(n).Whole()...)
	}
}

func addNamed(found *render.Secrets, root render.Value) {
	for n := range root.All() {
		if secret.IsNamedSo(n) {
			found.Add(root.Doc.Value(n))
		}
	}
}

// usage has the scalars that reach an Application, with the parts that were printed of those which are templates.
type usage map[*syntax.Node]map[span]bool

func (e *Expansion) usage() usage {
	used := usage{}
	for _, a := range e.Applications {
		roots := a.root.leaves()
		if a.patch != nil {
			roots = append(roots, a.patch)
		}
		for _, root := range roots {
			for _, source := range root.sources() {
				used.add(source)
			}
		}
	}
	return used
}

func (u usage) add(d *datum) {
	if u[d.written.Node] == nil {
		u[d.written.Node] = map[span]bool{}
	}
	for _, p := range d.pieces {
		u[d.written.Node][p.from] = true
	}
}

// missesOf gives all of a scalar that is not used, or the lines of a template's branches that no Application has taken.
func (u usage) missesOf(d *datum) (spots []render.Spot) {
	printed, isUsed := u[d.written.Node]
	if !isUsed {
		return d.written.Whole()
	}
	if len(printed) == 0 || d.template != nil {
		return nil
	}
	rest := []byte(d.text)
	for part := range printed {
		copy(rest[part.start:min(part.end, len(rest))], strings.Repeat(" ", part.end-part.start))
	}
	offset := 0
	for line := range strings.Lines(d.text) {
		part := span{offset, offset + len(strings.TrimRight(line, "\n"))}
		offset += len(line)
		if left := strings.TrimSpace(ending().ReplaceAllString(string(rest[part.start:part.end]), "")); left == "" {
			continue
		}
		spot, isFound := d.find(part)
		if !isFound {
			return d.written.Whole()
		}
		spots = append(spots, spot)
	}
	return spots
}

var ending = lazy.Regexp(`\{\{-? *(?:end|else) *-?\}\}`)

// sources gives a scalar with all parameters that have gone into it.
func (d *datum) sources() []*datum {
	all, isKnown := []*datum{d}, map[*datum]bool{}
	for i := 0; i < len(all); i++ {
		var next []*datum
		if all[i].template != nil {
			next = append(next, all[i].template)
		}
		for _, p := range all[i].pieces {
			next = append(next, p.reads...)
		}
		for _, read := range next {
			if !isKnown[read] {
				isKnown[read], all = true, append(all, read.leaves()...)
			}
		}
	}
	return all
}
