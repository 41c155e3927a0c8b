package edit_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func TestInsertsAndMovesFollowTheStyleAroundThem(t *testing.T) {
	type root = *syntax.Node
	insert := func(json string, at []string, keys ...string) func(root) []edit.Intent {
		return func(n root) []edit.Intent { return []edit.Intent{edit.Insert(n.At(at...), json, keys...)} }
	}
	// move takes such as "a.b>c:d.e", for the entry a.b, the map c, and the keys d.e.
	move := func(orders ...string) func(root) []edit.Intent {
		return func(n root) (intents []edit.Intent) {
			for _, order := range orders {
				from, to, _ := strings.Cut(order, ">")
				parent, keys, _ := strings.Cut(to, ":")
				intents = append(intents, edit.Move(find(n, from), find(n, parent), strings.Split(keys, ".")...))
			}
			return intents
		}
	}
	for _, c := range []struct {
		before  string
		intents func(root) []edit.Intent
		after   string
	}{
		{"a:\n    b: 1 # c\nd: 2\n", insert(`{"x":"on","y":[1]}`, []string{"a"}, "k"), "a:\n    b: 1 # c\n    k:\n        x: \"on\"\n        \"y\": [1]\nd: 2\n"},
		{"a: {} # c\r\nd: 2", insert(`"v"`, []string{"a"}, "k"), "a: # c\r\n  k: v\r\nd: 2"},
		{"a:", insert("1", []string{"a"}, "k", "l"), "a:\n  k:\n    l: 1"},
		{"{a: 1}", insert("1", nil, "k", "l"), "{a: 1, k: {l: 1}}"},
		{`{"a":{}}`, insert(`"v"`, []string{"a"}, "k"), `{"a":{"k":"v"}}`},
		{"{\n\t\"a\": 1\n}", insert("1", nil, "k", "l"), "{\n\t\"a\": 1,\n\t\"k\": {\n\t\t\"l\": 1\n\t}\n}"},
		{"r:\n  a: 1\n# why\nl: # c\n  t: |\n    x\n\n    y\nz: 1\n", move("l>r:l"), "r:\n  a: 1\n  # why\n  l: # c\n    t: |\n      x\n\n      y\nz: 1\n"},
		{"c:\n- p: 1 # c\n  n: a\n", move("c.0.p>:p"), "c:\n- n: a\np: 1 # c\n"},
		{"s:\n  a: 1 # c\n  b: 2\nz: 1\n", move("s.a>s:m.a", "s.b>s:m.b"), "s:\n  m:\n    a: 1 # c\n    b: 2\nz: 1\n"},
		{"- a: x\n  b: 80\n", move("0.a>0:s.name", "0.b>0:s.port.number"), "- s:\n    name: x\n    port:\n      number: 80\n"},
		{"s: {a: 1, b: '2'}\n", move("s.a>s:m.a", "s.b>s:m.b"), "s: {m: {a: 1, b: '2'}}\n"},
		{"r: {a: 1}\nl:\n  b: x,y\n", move("l>r:l"), "r: {a: 1, l: {b: \"x,y\"}}\n"},
		{"r: {a: 1}\nl: 1 # c\n", move("l>r:l"), "r: {a: 1}\nl: 1 # c\n"},
		{"{r: {a: 1}, l: # c\n  1}\n", move("l>r:l"), "{r: {a: 1}, l: # c\n  1}\n"},
		{"r: { # c\n  }\nl: 1\n", move("l>r:l"), "r: { # c\n  }\nl: 1\n"},
		{"r: { # c\n  }\n", insert("1", []string{"r"}, "k"), "r: { # c\n  }\n"},
		{"r:\n  l: 1\n", move("r.l>:l"), "r: {}\nl: 1\n"},
		{"a: &x {k: 1}\nb: *x\nl: 1\n", move("l>a:l"), "a: &x {k: 1}\nb: *x\nl: 1\n"},
	} {
		doc := new(syntax.Parser).Read(c.before, json.Valid([]byte(c.before)))
		plan := edit.NewPlan(doc, [][]edit.Intent{c.intents(doc.Root)}, nil)
		if got := plan.Apply(); got != c.after || !plan.Verify(new(syntax.Parser).Read(got, doc.JSON)) {
			t.Errorf("%q gives %q, want %q, verified", c.before, got, c.after)
		}
	}
}

func TestAnyEntryCanMoveToAnyMap(t *testing.T) {
	const block = "# top\na:\n  # about b\n  b: 1 # one\n  c:\n  - d: x\n    e: |\n      text\n  - f: {g: 1, h: [1, 2]}\n    i: {}\n\n  j:\nk: 'q' # last"
	pretty, _ := json.MarshalIndent(json.RawMessage(`{"a":{"b":1,"c":[{"d":"x","e":{}},{"f":{"g":1,"h":[1,2]}}]},"k":"q"}`), "", "  ")
	for _, text := range []string{block, strings.ReplaceAll(block, "\n", "\r\n") + "\r\n", string(pretty), strings.Join(strings.Fields(string(pretty)), "")} {
		doc, moves := new(syntax.Parser).Read(text, text[0] == '{'), 0
		nodes := allNodes(doc.Root)
		for _, entry := range nodes {
			for _, parent := range nodes {
				if entry.Key == nil || parent.Kind != syntax.Map && parent.IsSet() || slices.Contains(allNodes(entry), parent) {
					continue
				}
				plan := edit.NewPlan(doc, [][]edit.Intent{{edit.Move(entry, parent, "new", entry.Name())}}, nil)
				got := plan.Apply()
				if !plan.Verify((&syntax.Parser{FinalBreak: true}).Read(got, doc.JSON)) || strings.Count(got, "#") != strings.Count(text, "#") {
					t.Errorf("%s into %s gives\n%s", entry.Name(), doc.Path(doc.Root, parent), got)
				}
				if plan.Planned() {
					moves++
				}
			}
		}
		if moves < 30 {
			t.Errorf("only %d moves were made", moves)
		}
	}
}

func allNodes(n *syntax.Node) []*syntax.Node {
	nodes := []*syntax.Node{n}
	for child := range n.Children() {
		nodes = append(nodes, allNodes(child)...)
	}
	return nodes
}
