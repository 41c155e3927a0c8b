package kustomize

import (
	"cmp"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// patch is a strategic one, whose body is a map, or a JSON Patch, whose body is a list.
type patch struct {
	body render.Value
	// target may be none.
	target render.Value
}

// patchesOf reads entries, which are a name, a text, or a map with either.
func (b *Build) patchesOf(l *layer, entries []render.Value) (patches []patch) {
	for _, entry := range entries {
		for _, doc := range b.documentsOf(l, entry) {
			bodies := render.ObjectsOf([]*render.Document{doc})
			if doc.Root.Type() == syntax.List {
				bodies = []render.Value{doc.Value(doc.Root)}
			}
			for _, body := range bodies {
				patches = append(patches, patch{body, field(entry, "target")})
			}
		}
	}
	return patches
}

// documentsOf gives the YAML that an entry names or holds.
func (b *Build) documentsOf(l *layer, entry render.Value) (documents []*render.Document) {
	if known, isKnown := b.parsed[entry.Node]; isKnown {
		return known
	}
	s := settingsOf(entry)
	for _, part := range append(s.items("paths"), entry, s.scalar("path"), s.scalar("patch"), s.scalar("patches"), s.scalar("jsonOp")) {
		if file := b.reads[l.paths[part.Node]]; file != nil {
			documents = append(documents, file.Documents()...)
		} else if IsInline(part) {
			documents = append(documents, part.Embedded()...)
		}
	}
	b.parsed[entry.Node] = documents
	return documents
}

// subject is an object of the output with its source. The tree may be nil.
type subject struct {
	*source
	head render.Head
	root *syntax.Node
}

// applying gives the patches of some entries that may be for a subject.
func (b *Build) applying(l *layer, entries []render.Value, s subject) []patch {
	return slices.DeleteFunc(b.patchesOf(l, entries), func(p patch) bool { return !p.applies(s) })
}

// applies errs towards yes, since what a patch says must also agree with the output.
func (p patch) applies(s subject) bool {
	if p.target.IsSet() {
		return s.isSelectedBy(p.target)
	}
	head := render.HeadOf(p.body.Node)
	isNamed := slices.Contains(s.names, head.Name) || head.Name == s.head.Name
	return head.Kind == s.Kind && isNamed && (head.Namespace == "" || slices.Contains(s.namespaces(), head.Namespace))
}

// namespaces gives each that the object has on its way.
func (s subject) namespaces() []string {
	namespaces := []string{cmp.Or(s.Namespace, "default"), s.head.Namespace}
	for _, l := range s.layers {
		namespaces = append(namespaces, l.scalar("namespace").Str())
	}
	return namespaces
}

// isSelectedBy holds a selector against the object as it comes in, and as it goes out.
func (s subject) isSelectedBy(selector render.Value) bool {
	group, version := schema.SplitAPIVersion(s.APIVersion)
	lastGroup, lastVersion := schema.SplitAPIVersion(cmp.Or(s.head.APIVersion, s.APIVersion))
	fits := func(key string, texts ...string) bool { return matches(field(selector, key).Str(), texts) }
	return fits("kind", s.Kind, cmp.Or(s.head.Kind, s.Kind)) &&
		fits("group", group, lastGroup) &&
		fits("version", version, lastVersion) &&
		fits("name", append([]string{s.head.Name}, s.names...)...) &&
		fits("namespace", s.namespaces()...) &&
		s.has("labels", field(selector, "labelSelector").Str()) &&
		s.has("annotations", field(selector, "annotationSelector").Str())
}

// matches takes the pattern as a regular expression for a whole text.
func matches(pattern string, texts []string) bool {
	if pattern == "" || slices.Contains(texts, pattern) {
		return true
	}
	if regexp.QuoteMeta(pattern) == pattern {
		return false
	}
	expression, err := regexp.Compile("^(?:" + pattern + ")$")
	return err == nil && slices.ContainsFunc(texts, expression.MatchString)
}

func (s subject) has(key, selector string) bool {
	if selector == "" || s.root == nil {
		return true
	}
	parsed, err := labels.Parse(selector)
	roots := []*syntax.Node{s.root}
	if s.object != nil {
		roots = append(roots, s.object().Node)
	}
	return err != nil || slices.ContainsFunc(roots, func(root *syntax.Node) bool {
		set := labels.Set{}
		for entry := range root.At("metadata", key).Children() {
			set[entry.Name()] = entry.Str()
		}
		return parsed.Matches(set)
	})
}

// say adds what a patch says at the end of a way.
func (p patch) say(t *trail) {
	if p.body.Kind == syntax.Map {
		// With a target, a patch's own head is ignored.
		if !t.isHead() {
			t.add(p.body, t.way, thePatch)
		}
		return
	}
	for operation := range p.body.Items() {
		steps := syntax.SplitPointer(operation.Get("path").Str())
		switch value := operation.Field("value"); {
		case operation.Get("op").Str() == "test":
		case operation.Get("op").Str() == "remove" && t.lacks(steps):
			t.removal = operation.Field("path")
		case value.Node != nil && len(steps) <= len(t.way) && leadsAlong(steps, t.way, value.Node):
			t.addOperation(operation, len(steps))
		case len(steps) > len(t.way) && leadsAlong(steps[:len(t.way)], t.way, nil):
			t.passages = append(t.passages, operation.Field("path"))
		}
	}
}

// leadsAlong reports whether a JSON Pointer is the start of a way. An item that the value plainly is may have moved since.
func leadsAlong(steps []string, way []*syntax.Node, value *syntax.Node) bool {
	for i, step := range steps {
		n := way[i]
		isAddedItem := n.Parent.Kind == syntax.List && i == len(steps)-1 && value != nil
		switch {
		case isAddedItem && isAnotherItem(value, n):
			return false
		case isAddedItem && likeness(value, n) == likeness(value, value):
		case isAddedItem && step == "-" && n.Next == nil:
		case step != n.Step():
			return false
		}
	}
	return true
}

func isAnotherItem(source, output *syntax.Node) bool {
	isUnlike := likeness(source, output) == 0 || identity(source, output) < 0
	return isUnlike && !syntax.Equal(source, output)
}
