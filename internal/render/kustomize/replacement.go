package kustomize

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// replacementsOf reads entries, each of which is a replacement or names a file of them.
func (b *Build) replacementsOf(l *layer, entries []render.Value) (replacements []render.Value) {
	for _, entry := range entries {
		file := b.reads[l.paths[field(entry, "path").Node]]
		switch {
		case file == nil:
			replacements = append(replacements, entry)
		case file.Root().Type() == syntax.List:
			replacements = slices.AppendSeq(replacements, file.Root().Items())
		default:
			replacements = append(replacements, file.Root())
		}
	}
	return replacements
}

// replace adds the replacements that write at the end of a way, or above it.
func (b *Build) replace(l *layer, entries []render.Value, t *trail) {
	for _, replacement := range b.replacementsOf(l, entries) {
		for target := range field(replacement, "targets").Items() {
			if !t.isTargetOf(target) {
				continue
			}
			paths := slices.Collect(field(target, "fieldPaths").Items())
			if paths == nil {
				paths = []render.Value{render.Literal(defaultFieldPath, target.Spot())}
			}
			for _, path := range paths {
				if steps := utils.SmarterPathSplitter(path.Str(), "."); selects(steps, t.way) {
					t.addReplacement(path, b.copied(l, replacement), len(steps))
				}
			}
		}
	}
}

const defaultFieldPath = "metadata.name"

func (s subject) isTargetOf(target render.Value) bool {
	return s.isSelectedBy(field(target, "select")) && !slices.ContainsFunc(slices.Collect(field(target, "reject").Items()), s.isSelectedBy)
}

// selects reports whether a field path is the start of a way.
func selects(steps []string, way []*syntax.Node) bool {
	if len(steps) > len(way) {
		return false
	}
	for i, step := range steps {
		if !isStep(step, way[i]) {
			return false
		}
	}
	return true
}

// isStep takes a key, an index, "*", or such as "[name=web]".
func isStep(step string, n *syntax.Node) bool {
	key, value, isCondition := strings.Cut(strings.Trim(step, "[]"), "=")
	switch {
	case !isCondition || n.Parent.Kind != syntax.List:
		return step == "*" || step == n.Step()
	case key == "":
		return matches(value, []string{n.Str()})
	}
	return matches(value, []string{n.Get(key).Str()})
}

// copied finds where the value is written that a replacement copies. It may find none.
func (b *Build) copied(l *layer, replacement render.Value) render.Value {
	from := field(replacement, "source")
	if literal := field(replacement, "sourceValue"); literal.IsSet() {
		return literal
	}
	for _, s := range b.sources {
		if !slices.Contains(s.layers, l) || !(subject{source: s}).isSelectedBy(from) {
			continue
		}
		steps := utils.SmarterPathSplitter(cmp.Or(field(from, "fieldPath").Str(), defaultFieldPath), ".")
		return b.valueBefore(l, s, steps)
	}
	return render.Value{}
}

// valueBefore gives a field of an object as a layer's replacements see it. Its tree is the output's, or else the source's.
func (b *Build) valueBefore(l *layer, s *source, steps []string) render.Value {
	var object render.Value
	if index := slices.Index(b.origins, s); index >= 0 {
		object = render.Derived(b.output.Documents[index].Text, s.file, func(f render.Clue) render.Origin {
			f.Index = index
			return b.traceUpTo(l, f)
		})
	} else if s.object != nil {
		object = s.object()
	}
	for _, step := range steps {
		children := slices.Collect(object.Items())
		i := slices.IndexFunc(children, func(child render.Value) bool { return isStep(step, child.Node) })
		if i < 0 {
			return render.Value{}
		}
		object = children[i]
	}
	return object
}
