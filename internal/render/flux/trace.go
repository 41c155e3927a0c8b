package flux

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file leads from an object with its variables put in back to the line that is at fault.

// Trace decides between the line with the variable and the line that sets it.
func (s *substitution) Trace(f render.Clue) render.Origin {
	if s.before[f.Index] == nil {
		return s.Tracer.Trace(f)
	}
	before := s.before[f.Index]()
	if f.Document.Err != nil {
		return s.traceSyntax(before)
	}
	written := before.Doc.Value(counterpart(before.Node, f.Node))
	if written.Kind != syntax.String || !strings.Contains(written.Text, "${") {
		return written.Trace(f)
	}
	origin := render.Origin{At: written.Spot()}
	expanded, _ := s.expand(written.Text) // the whole has been expanded
	for _, name := range expanded.names {
		v, isSet := s.known[name]
		isAll := isSet && written.Text == "${"+name+"}"
		switch {
		case !isSet && !s.isOpen && strings.Contains(written.Text, "${"+name+"}"):
			origin.Cause = "nothing sets " + name + ", so Flux puts in no text"
		case !isSet || !v.isReadable:
		case isAll && losesType(f, v):
			return retyped(f, v, origin)
		case isAll, strings.Trim(v.text, "abcdefghijklmnopqrstuvwxyz0123456789-./:") != "":
			return blame(f, v, origin.At)
		default:
			origin.Related = append(origin.Related, render.Related{Spot: v.Spot(), Message: "the variable"})
		}
	}
	return origin
}

// counterpart finds a node in the document as it was, or the variable that stood for all around it.
func counterpart(root, n *syntax.Node) *syntax.Node {
	if n.Parent == nil {
		return root
	}
	above := counterpart(root, n.Parent)
	if n.IsKey() {
		return cmp.Or(above.Key, above)
	}
	for child := range above.Children() {
		if child.Index == n.Index {
			return child
		}
	}
	return above
}

// traceSyntax looks for the value that is no YAML where it is put in.
func (s *substitution) traceSyntax(before render.Value) render.Origin {
	at := s.firstWith(before, func(n *syntax.Node) bool {
		expanded, _ := s.expand(before.Doc.Source(n)) // the whole has been expanded
		return n.Style != syntax.Block && new(syntax.Parser).YAML("key: "+expanded.text).Err != nil
	})
	return render.Origin{At: at.Spot(), Cause: "Flux puts a variable's text in as it is, after kustomize has dropped the quotes"}
}

// losesType reports whether a variable was meant as the string that it is written as.
func losesType(f render.Clue, v variable) bool {
	if len(f.Intents) != 1 || f.Node.Kind == syntax.String {
		return false
	}
	_, wanted, _ := f.Intents[0].Value()
	return wanted == syntax.Quote(v.text)
}

// retyped offers quotes within the value. That is a guess, since a later use of the variable would get them too.
func retyped(f render.Clue, v variable, origin render.Origin) render.Origin {
	origin.Cause = "kustomize drops the quotes around a variable before Flux puts its text in"
	origin.Related = []render.Related{{Spot: v.Spot(), Message: "the variable"}}
	quoted := syntax.Quote(v.text)
	if edits := v.Doc.Edits(edit.SetString(v.Node, quoted)); edits != nil && v.Str() == v.text {
		origin.Repairs = []render.Repair{{At: origin.At, Description: "give the variable quotes within its value", Unsafe: true, Edits: edits, Intents: f.Intents}}
	}
	return origin
}

func blame(f render.Clue, v variable, use render.Spot) render.Origin {
	// A variable is always a string, so only a new string can be written in its place.
	isString := func(intent edit.Intent) bool {
		_, value, isSet := intent.Value()
		return isSet && strings.HasPrefix(value, `"`)
	}
	if v.Str() != f.Node.Str() || len(f.Intents) != 1 || !isString(f.Intents[0]) {
		f.Intents = nil
	}
	origin := v.Trace(f)
	origin.Written = render.Value{}
	origin.Related = slices.Insert(origin.Related, 0, render.Related{Spot: use, Message: "where it is put in"})
	return origin
}
