package edit_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// newKey is where an entry goes, and no text of the fuzzer may have it.
const newKey = "gained"

func FuzzInsert(f *testing.F) {
	fuzzAddition(f, func(_, parent *syntax.Node) edit.Intent {
		return edit.Insert(parent, `{"on":["1.10"]}`, newKey, "inner")
	})
}

func FuzzMove(f *testing.F) {
	fuzzAddition(f, func(entry, parent *syntax.Node) edit.Intent { return edit.Move(entry, parent, newKey, entry.Name()) })
}

// fuzzAddition holds each verified edit against kubectl's reader. One that is not verified is never written.
func fuzzAddition(f *testing.F, intend func(entry, parent *syntax.Node) edit.Intent) {
	for _, text := range []string{
		"# top\na:\n  # about b\n  b: 1 # one\n  c:\n  - d: x\n    e: |\n      text\n  - f: {g: 1, h: [1, 2]}\n    i: {}\n\n  j:\nk: 'q' # last",
		"a: &x {k: 1}\r\nb: *x\r\nc:\r\n  <<: *x\r\n  d: >-\r\n    folded\r\n    text\r\n? e\r\n: !!str 1\r\n",
		"{\n  \"a\": {\"b\": [{}, {\"c\": null}]},\n  \"d\": \"#\"\n}\n",
		"{ # 1\n a: # 2\n  { # 3\n  }, # 4\n b: [ # 5\n  {c: 1 # 6\n  }], # 7\n d: # 8\n}\n",
	} {
		for i := range uint8(12) {
			f.Add(text, i, 3*i)
		}
	}
	f.Fuzz(func(t *testing.T, text string, from, to uint8) {
		isJSON := json.Valid([]byte(text))
		doc := (&syntax.Parser{FinalBreak: true}).Read(text, isJSON)
		if doc.Err != nil || doc.Root == nil || doc.Dropped > 0 || strings.Contains(text, newKey) {
			return
		}
		nodes := allNodes(doc.Root)
		entry, parent := nodes[int(from)%len(nodes)], nodes[int(to)%len(nodes)]
		takesEntries := parent.Kind == syntax.Map || !parent.IsSet()
		if entry.Key == nil || !takesEntries || slices.Contains(allNodes(entry), parent) {
			return
		}
		plan := edit.NewPlan(doc, [][]edit.Intent{{intend(entry, parent)}}, nil)
		edited := plan.Apply()
		after := (&syntax.Parser{FinalBreak: true}).Read(edited, isJSON)
		if !plan.Planned() || !plan.Verify(after) {
			return
		}
		if strings.Count(edited, "#") < strings.Count(text, "#") {
			t.Errorf("%q loses a comment in %q", text, edited)
		}
		// Of two keys that differ only in type, kubectl keeps either.
		if len(doc.Overrides) == 0 && isReadAlike(text, doc) && !isReadAlike(edited, after) {
			t.Errorf("%q becomes %q, which kubectl reads in another way", text, edited)
		}
	})
}

func isReadAlike(text string, doc *syntax.Document) bool {
	ours, errOurs := doc.Root.AppendJSON(nil)
	sorted, errSorted := yaml.YAMLToJSON(ours)
	theirs, errTheirs := yaml.YAMLToJSON([]byte(strings.TrimSuffix(text, "\n") + "\n"))
	return errOurs == nil && errSorted == nil && errTheirs == nil && string(sorted) == string(theirs)
}
