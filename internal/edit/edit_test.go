package edit_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// find follows a path such as "a.0.b".
func find(n *syntax.Node, path string) *syntax.Node {
	for step := range strings.SplitSeq(path, ".") {
		for child := range n.Children() {
			if child.Key != nil && child.Name() == step || child.Key == nil && strconv.Itoa(int(child.Index)) == step {
				n = child
			}
		}
	}
	return n
}

// intents reads orders such as "a.0=5", "-a.b" and "a.b>c".
func intents(root *syntax.Node, orders string) (fixes [][]edit.Intent) {
	for order := range strings.FieldsSeq(orders) {
		in := edit.Remove(find(root, order[1:]))
		if path, value, ok := strings.Cut(order, "="); ok {
			in = edit.Set(find(root, path), value)
		} else if path, key, ok := strings.Cut(order, ">"); ok {
			in = edit.Rename(find(root, path), key)
		}
		fixes = append(fixes, []edit.Intent{in})
	}
	return fixes
}

func TestOnlyTheFaultyBytesChange(t *testing.T) {
	for _, c := range [][3]string{
		{"a: '1'  # c\n", "a=1", "a: 1  # c\n"},
		{"a: \"1\"# c\n", "a=1", "a: 1 # c\n"},
		{"a:\nb: 1\n", `a=""`, "a: \"\"\nb: 1\n"},
		{"a: !!str &x 1\n", "a=1", "a: &x 1\n"},
		{"a: |\n  1\nb: 2\n", "a=1", "a: 1\nb: 2\n"},
		{"a:\n  n: 2\n  f: x\nb: 1\n", `a="2"`, "a: \"2\"\nb: 1\n"},
		{"a:\n  n: 2 # c\n  f: x\n", `a="2"`, "a:\n  n: 2 # c\n  f: x\n"},
		{"a_b: 1\n'c_d': 2\non: 3\n", "a_b>aB c_d>cD true>on", "aB: 1\n'cD': 2\n\"on\": 3\n"},
		{"a: 1\r\nb: {}\r\nc: 2\r\n", "-b", "a: 1\r\nc: 2\r\n"},
		{"a: 1\nb: {}", "-b", "a: 1"},
		{"x:\n  a: {} # c\n  b: 1\n", "-x.a", "x:\n  # c\n  b: 1\n"},
		{"- a: {}\n  b: []\n  c: 1\n", "-0.a -0.b", "- c: 1\n"},
		{"- a: {}\n  # c\n  b: 1\n", "-0.a", "-\n  # c\n  b: 1\n"},
		{"x:\n  a: {}\n  b: {}\ny: 1\n", "-x.a -x.b", "x: {}\ny: 1\n"},
		{"x:\n-\n- ~\ny: 1\n", "-x.0 -x.1", "x: []\ny: 1\n"},
		{"x: # c\n- ~\n", "-x.0", "x: # c\n  []\n"},
		{`{"a":1,"b":{},"c":2,"d":[]}`, "-b -d", `{"a":1,"c":2}`},
		{"{\n  \"a\": {},\n  \"b\": \"#\",\n  \"c\": []\n}", "-a -c", "{\n  \"b\": \"#\"\n}"},
		{"{\n  \"a\": {}\n}", "-a", "{}"},
		{"{\n  a: 1,\n  b: {},\n}", "-b", "{\n  a: 1,\n}"},
		{"{a: 1, # c,\n b: {}\n}", "-b", "{a: 1, # c,\n}"},
		{"a: &x 1\nb: *x\n", `b="1"`, "a: &x 1\nb: \"1\"\n"},
		{"a: &x 1\nb: *x\n", `a="1" b="1"`, "a: &x \"1\"\nb: *x\n"},
		{"a: &x 1\nb: *x\n", `a="1"`, "a: &x \"1\"\nb: 1\n"},
		{"a: &x {k: 1}\nb: *x\nc: {<<: *x}\n", `a.k="1" b.k="1" c.k="1"`, "a: &x {k: \"1\"}\nb: *x\nc: {<<: *x}\n"},
		{"a: &x {k: 1}\nb: *x\n", `b.k="1"`, "a: &x {k: 1}\nb: *x\n"},
		{"a: &x {}\nb: *x\n", "-a", "a: &x {}\nb: *x\n"},
		{"a: 1\na: {}\n", "-a", "a: 1\na: {}\n"},
	} {
		var before, after syntax.Parser
		doc := before.YAML(c[0])
		plan := edit.NewPlan(doc, intents(doc.Root, c[1]), nil)
		if got := plan.Apply(); got != c[2] || !plan.Verify(after.YAML(got)) {
			t.Errorf("%q with %s gives %q, want %q, verified", c[0], c[1], got, c[2])
		}
	}
}

func TestVerifyRefusesAnyOtherChange(t *testing.T) {
	doc := new(syntax.Parser).YAML("a: '1'\nb: [x, y]\n")
	plan := edit.NewPlan(doc, intents(doc.Root, "a=1"), nil)
	for _, text := range []string{"a: '1'\nb: [x, y]\n", "a: 1\nb: [x]\n", "a: 1\nc: [x, y]\n", "a: 1\nb: [x, y]\nc: 1\n", "a: 1\nb: [x, y]\n...\nc", "a: ["} {
		if plan.Verify(new(syntax.Parser).YAML(text)) {
			t.Errorf("%q passes", text)
		}
	}
}
