package engine

import (
	"cmp"
	"path"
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
	return Object{
		Node:       n,
		APIVersion: cmp.Or(decode.Lookup(n, "apiVersion").Str(), apiVersion),
		Kind:       cmp.Or(decode.Lookup(n, "kind").Str(), kind),
	}
}

func (o Object) isList() bool {
	return o.Kind == "List" || strings.HasSuffix(o.Kind, "List") && o.Node.Get("items") != nil
}

// classify starts a document's verdict with its objects, and with what keeps kubectl from finding them.
func (w *worker) classify(doc *syntax.Document, room int) {
	v := &w.verdict
	*v = verdict{objects: v.objects[:0], Log: rule.Log{Faults: v.Faults[:0], Unread: v.Unread[:0], Room: room}}
	w.run(rule.Text, w.start(doc, Object{}), func(s *rule.Subject) {
		switch {
		case doc.Err != nil && w.in.Unclaimed:
			v.foreign = true
		case doc.Err != nil:
			s.Errorf(ruleOf(doc.Err), syntax.Mark(doc.Err.Offset), "%s", explainSyntax(doc))
		case doc.Root != nil:
			w.findObjects(s)
		}
	})
}

// explainSyntax blames a character that looks like a space, if the error is on its line or the next.
func explainSyntax(doc *syntax.Document) string {
	end := doc.Err.Offset
	for range 2 {
		start := strings.LastIndexByte(doc.Text[:end], '\n') + 1
		if strings.HasPrefix(strings.TrimLeft(doc.Text[start:], " -"), "\u00a0") {
			return "a non-breaking space cannot indent; use plain spaces"
		}
		end = max(start-1, 0)
	}
	return doc.Err.Cause
}

func (w *worker) findObjects(s *rule.Subject) {
	v, root := &w.verdict, s.Document.Root
	o := identify(root, w.in.APIVersion, w.in.Kind)
	isForeign := root.Kind != syntax.Map || o.isForeign()
	if w.in.Wire {
		isForeign = root.Kind != syntax.Map || o.Kind != w.in.Kind || o.APIVersion != w.in.APIVersion
	}
	lacksType := o.APIVersion == "" || o.Kind == ""
	switch {
	case w.in.Form != rule.Object && root.Kind == syntax.List:
		v.objects = append(v.objects, o)
	case root.Kind == syntax.List && !identify(root.First, "", "").isForeign():
		s.Errorf(syntaxRule, syntax.Mark(int(root.Start)), `kubectl cannot read a top-level array; put the objects under "items" of a "kind: List", or part them with "---"`)
	case isForeign && !w.in.Unclaimed && swallowedType(s.Document) != nil:
		s.Errorf(syntaxRule, syntax.Mark(int(swallowedType(s.Document).Start)),
			`the text from here is read as one, with "apiVersion" in it; look for a "//" comment, a stray line, or a colon without a plain space after it`)
	case isForeign && w.in.Deployed && root.IsSet() && lacksType:
		s.Errorf(rule.Required, root, "this is deployed as an object of its own, and needs an apiVersion and a kind")
	case isForeign:
		v.foreign = true
	case o.isList() && !w.in.Wire:
		w.findItems(s, o)
	default:
		v.objects = append(v.objects, o)
	}
	if len(v.objects) > 0 {
		w.jsonInName(s)
	}
}

// jsonInName warns of a file that is named as JSON, but that only kubectl's YAML reader takes.
func (w *worker) jsonInName(s *rule.Subject) {
	doc := s.Document
	if doc.JSON || !strings.EqualFold(path.Ext(w.in.Name), ".json") || !opensWith(doc.Text, '{') {
		return
	}
	if err := new(syntax.Parser).JSON(doc.Text).Err; err != nil {
		s.Warnf(syntaxRule, syntax.Mark(err.Offset), "%s; kubectl reads the file as YAML, and the server refuses it as JSON", err.Cause)
	}
}

// swallowedType finds what makes an object look like another tool's file: a plain value or key that has run into its apiVersion.
func swallowedType(doc *syntax.Document) *syntax.Node {
	for _, n := range []*syntax.Node{doc.Root, firstKey(doc.Root)} {
		if n.Type() != syntax.String || n.Style != syntax.Plain {
			continue
		}
		runsIntoType := strings.Contains(n.Text, "apiVersion") && strings.ContainsAny(n.Text, ` :"`)
		if runsIntoType && strings.Contains(doc.Text, "kind") {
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
			s.LeaveUnread(entry)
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
		o := identify(item, apiVersion, kind)
		switch {
		case item.Kind != syntax.Map:
			s.Errorf(decode.WrongType, item, "%s must be an object", rule.Label(item))
		case o.isList():
			s.Errorf(decode.WrongType, item, "kubectl cannot read a List inside a List")
		default:
			v.objects = append(v.objects, o)
		}
	}
}
