package hcl

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/provider"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// typed is the object that the provider sends for a resource such as kubernetes_service_v1.
type typed struct {
	*file
	kind provider.Kind
	root *piece
}

func isTyped(resourceType string) bool {
	return strings.HasPrefix(resourceType, provider.Prefix) && resourceType != "kubernetes_manifest"
}

var (
	typedResource = lazy.Regexp(`resource\s+"?(` + provider.Prefix + `\w+)`)
	kindInObject  = lazy.Regexp(`kind"?\s*=\s*"(\w+)`)
)

// Kinds tells from a file's text which kinds its typed resources and the objects in HCL's own syntax may have.
func Kinds(text string) []string {
	kinds := map[string]bool{}
	for _, found := range typedResource().FindAllStringSubmatch(text, -1) {
		if kind, isKnown := provider.KindOf(found[1], nil); isKnown {
			kinds[kind.Kind] = true
		}
	}
	for _, found := range kindInObject().FindAllStringSubmatch(text, -1) {
		kinds[found[1]] = true
	}
	return slices.Sorted(maps.Keys(kinds))
}

// readTyped gives an error for a resource that cannot be mapped.
func (f *file) readTyped(block *hclsyntax.Block) (manifest, error) {
	kind, isKnown := provider.KindOf(block.Labels[0], blocksInSpec(block))
	if !isKnown {
		return manifest{}, errors.New("it sends no whole object of a kind that is known")
	}

	m := mapping{file: f, notes: &notes{}}
	root := m.resource(block, kind)
	if m.err != nil {
		return manifest{}, m.err
	}
	object := typed{f, kind, root}
	written := part{text: root.JSON(), whole: f.spot(block.Range()), trace: object.trace}
	return manifest{part: written, block: block, via: render.ViaTyped, mayBeAbsent: object.mayBeAbsent, locals: m.followed}, nil
}

func blocksInSpec(resource *hclsyntax.Block) (names []string) {
	for _, spec := range resource.Body.Blocks {
		for _, block := range spec.Body.Blocks {
			names = append(names, block.Type)
		}
	}
	return names
}

// isSwitchedOff is for a resource or a dynamic block that plainly stands for nothing.
func (f *file) isSwitchedOff(block *hclsyntax.Block) bool {
	isWrittenAs := func(name string, texts ...string) bool {
		e := f.argument(block, name)
		return e != nil && slices.Contains(texts, f.textOf(e))
	}
	return isWrittenAs("count", "0") || isWrittenAs("for_each", "[]", "{}")
}

func (t typed) mayBeAbsent(n *syntax.Node) bool { return t.root.find(n).isDynamic }

func (t typed) trace(c render.Clue) render.Origin {
	p := t.root.find(c.Node)
	origin := render.Origin{At: t.spot(p.at)}
	if c.Node.IsKey() || c.Node.First != nil {
		origin.At = t.spot(p.name)
	}
	switch {
	case c.Node == c.Document.Root.Get("apiVersion") && t.kind.Successor != "":
		origin.Cause = "the resource for that is " + t.kind.Successor
	case p.isFilledIn && c.IsFault && c.Missing == nil:
		origin.Cause = "the provider sends that where the argument is not set"
	}
	if c.Edits != nil {
		origin.Repairs = c.RepairBy(origin.At, t.revise(c.Document.Root, c.Wanted()))
	}
	// Anything in the module may use a local, and for another purpose.
	isInLocal := func(e render.Edit) bool { return !e.Meets(t.spot(t.root.whole)) }
	for i, repair := range origin.Repairs {
		origin.Repairs[i].Unsafe = slices.ContainsFunc(repair.Edits, isInLocal)
	}
	return origin
}
