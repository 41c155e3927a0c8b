package engine

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Object is a document's root, or an item of a List.
type Object struct {
	Node *syntax.Node
	// APIVersion and Kind come from the object, its typed list, or the input.
	APIVersion, Kind string
}

// Name is the object's name, if it has one.
func (o Object) Name() string { return o.Node.At("metadata", "name").Str() }

func identify(n *syntax.Node, apiVersion, kind string) Object {
	return Object{Node: n, APIVersion: cmp.Or(decode.Lookup(n, "apiVersion").Str(), apiVersion), Kind: cmp.Or(decode.Lookup(n, "kind").Str(), kind)}
}

// isForeign tells the files of other tools from objects, also from those that lack half of their type.
func (o Object) isForeign() bool {
	if o.APIVersion == "" || o.Kind == "" {
		return o.APIVersion == o.Kind || o.Node.Get("metadata").Type() != syntax.Map && (o.Kind != "List" || o.Node.Get("items") == nil)
	}
	group, _, _ := strings.Cut(o.APIVersion, "/")
	return strings.HasSuffix(group, ".config.k8s.io") || group == "config.kubernetes.io" || group == "kubeadm.k8s.io" ||
		o.APIVersion == "v1" && o.Kind == "Config" || strings.HasPrefix(o.Kind, "ENC[")
}

func (o Object) isList() bool {
	return o.Kind == "List" || strings.HasSuffix(o.Kind, "List") && o.Node.Get("items") != nil
}

func (w *worker) findObjects(s *rule.Subject) {
	v, root := &w.verdict, s.Document.Root
	o := identify(root, w.in.APIVersion, w.in.Kind)
	switch {
	case w.in.Form != rule.Object && root.Kind == syntax.List:
		v.objects = append(v.objects, o)
	case root.Kind == syntax.List && !identify(root.First, "", "").isForeign():
		s.Errorf(syntaxRule, syntax.Mark(int(root.Start)), `kubectl cannot read a top-level array; put the objects under "items" of a "kind: List", or part them with "---"`)
	case o.isForeign() && swallowedType(s.Document) != nil:
		s.Errorf(syntaxRule, syntax.Mark(int(swallowedType(s.Document).Start)),
			`the text from here is read as one, with "apiVersion" in it; look for a "//" comment, a stray line, or a colon without a plain space after it`)
	case root.Kind != syntax.Map || o.isForeign() || w.in.Wire && (o.Kind != w.in.Kind || o.APIVersion != w.in.APIVersion):
		v.foreign = true
	case o.isList() && !w.in.Wire:
		w.findItems(s, o)
	default:
		v.objects = append(v.objects, o)
	}
	v.sealed = decode.IsSOPS(root.Get("sops"))
	v.mayHaveDirective = strings.IndexByte(s.Document.Text, '$') >= 0
}

// objectsOf finds a document's objects without judging them.
func (w *worker) objectsOf(doc *syntax.Document) []Object {
	if w.verdict = (verdict{}); doc.Root != nil {
		w.findObjects(w.start(doc, Object{}))
	}
	return w.verdict.objects
}

// swallowedType finds what makes an object look like another tool's file: a plain value or key that has run into its apiVersion.
func swallowedType(doc *syntax.Document) *syntax.Node {
	for _, n := range []*syntax.Node{doc.Root, firstKey(doc.Root)} {
		if n.Type() == syntax.String && n.Style == syntax.Plain && strings.Contains(n.Text, "apiVersion") &&
			strings.ContainsAny(n.Text, ` :"`) && strings.Contains(doc.Text, "kind") {
			return n
		}
	}
	return nil
}

func firstKey(n *syntax.Node) *syntax.Node {
	if n.First == nil {
		return nil
	}
	return n.First.Key
}

func (w *worker) findItems(s *rule.Subject, list Object) {
	v, items := &w.verdict, list.Node.Get("items")
	for entry := range list.Node.Children() {
		if entry != items {
			v.unread = append(v.unread, entry)
		}
	}
	if items.IsSet() && items.Kind != syntax.List {
		s.Errorf(decode.WrongType, items, "the items of a %s must be a list", rule.Shorten(list.Kind))
		return
	}
	apiVersion, kind := list.APIVersion, strings.TrimSuffix(list.Kind, "List")
	if kind == "" {
		apiVersion = ""
	}
	for item := range items.Children() {
		switch o := identify(item, apiVersion, kind); {
		case item.Kind != syntax.Map:
			s.Errorf(decode.WrongType, item, "%s must be an object", rule.Label(item))
		case o.isList():
			s.Errorf(decode.WrongType, item, "kubectl cannot read a List inside a List")
		default:
			v.objects = append(v.objects, o)
		}
	}
}

// Objects visits the objects of the documents whose text holds a word. It is
// much faster than a check. The nodes are valid only during the visit.
func Objects(r io.Reader, word string, visit func(*syntax.Document, Object) error) error {
	w := &worker{parsers: new([2]syntax.Parser)}
	w.parsers[0].FinalBreak = true
	source := newChunkReader(r)
	err := source.each(func(c chunk) error {
		defer source.recycle(c)
		rest := c.text
		for _, piece := range c.pieces {
			text := rest[:piece.Size]
			if rest = rest[piece.Whole:]; !strings.Contains(text, word) {
				continue
			}
			doc := w.parse(text, piece.JSON)
			if isTemplate(doc, false) {
				continue
			}
			for _, o := range w.objectsOf(doc) {
				if err := visit(doc, o); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if _, unreadable := errors.AsType[*syntax.Error](err); unreadable {
		return nil // the check reports it
	}
	return err
}

// CRDKind is the kind of the objects that define custom resources.
const CRDKind = "CustomResourceDefinition"

// CRDs returns the CustomResourceDefinitions of an input as JSON.
func CRDs(r io.Reader) (crds [][]byte, err error) {
	err = Objects(r, CRDKind, func(_ *syntax.Document, o Object) error {
		spec := o.Node.Get("spec")
		if o.Kind == CRDKind && o.APIVersion == "apiextensions.k8s.io/v1" && spec.Get("group").Str() != "" &&
			spec.At("names", "kind").Str() != "" && spec.Get("versions").Type() == syntax.List {
			if json, err := o.Node.AppendJSON(nil); err == nil {
				crds = append(crds, json)
			}
		}
		return nil
	})
	return crds, err
}
