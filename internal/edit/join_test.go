package edit_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// join joins the last two entries that have one key.
func join(text string) (after string, isPlanned, isVerified bool) {
	doc := (&syntax.Parser{FinalBreak: true}).Read(text, json.Valid([]byte(text)))
	o := doc.Overrides[len(doc.Overrides)-1]
	plan := edit.NewPlan(doc, [][]edit.Intent{{edit.Join(o.Loser, o.Winner)}}, nil)
	after = plan.Apply()
	return after, plan.Planned(), plan.Verify((&syntax.Parser{FinalBreak: true}).Read(after, doc.JSON))
}

func TestAJoinKeepsStyleSpellingAndComments(t *testing.T) {
	for before, want := range map[string]string{
		"a:\n  - 1\na:\n  - 2\n": "a:\n  - 1\n  - 2\n",
		"a: # k\n# one\n- x: 1 # c\n  y: |\n    t\nb: 0\na: # l\n    # two\n    - 2": "b: 0\na: # l\n    # k\n    # one\n    - x: 1 # c\n      y: |\n        t\n    # two\n    - 2",
		"a:\r\n- 1\r\na:\r\n- 2\r\n":                    "a:\r\n- 1\r\n- 2\r\n",
		"- a:\n  - 1\n  a:\n  - 2\n":                    "- a:\n  - 1\n  - 2\n",
		"a: [1.10, {b: on}]\na:\n- 2\n":                 "a:\n- 1.10\n- {b: on}\n- 2\n",
		"a:\n- b: 0755\n  c: x,y\n  d:\na: [2]\n":       "a: [{b: 0755, c: \"x,y\", d: null}, 2]\n",
		"{a: [1], b: 0, a: [2]}":                        "{b: 0, a: [1, 2]}",
		`{"a":{"l":[1],"x":"#"},"a":{"x":"#","l":[2]}}`: `{"a":{"x":"#","l":[1, 2]}}`,
		"{\"a\": [1],\n \"a\": [\n  2\n ]}":             "{\"a\": [\n  1,\n  2\n ]}",
		"a:\n  l:\n  - 1\n  k: 1\na:\n  l:\n  - 2\n":    "a:\n  k: 1\n  l:\n  - 1\n  - 2\n",
		"a:\n  k: 1\na: {} # c\n":                       "a: # c\n  k: 1\n",
		"a:\n- 1\na:\nb: 0\n":                           "a:\n- 1\nb: 0\n",
		"x: &x 1\na:\n- *x\na: [2]\n":                   "x: &x 1\na: [*x, 2]\n",
		"a:\n- 1 # c\na: [2]\n":                         "",
		"a: [1, # c\n  3]\na: [2]\n":                    "",
		"a: [&x 1]\nb: *x\na: [2]\n":                    "",
		"a: [1]\na: &x [2]\nb: *x\n":                    "",
		"a:\n  k: 1 # c\n  l: 1\na:\n  k: 1\n":          "",
	} {
		got, isPlanned, isVerified := join(before)
		if want == "" && isPlanned || want != "" && (got != want || !isVerified) {
			t.Errorf("%q gives %q, want %q, verified", before, got, want)
		}
	}
}

func TestAnyTwoStylesCanBeJoined(t *testing.T) {
	styles := []string{
		"\n  l:\n  - X\n  X: 1", "\n    l:\n        - k: X\n          t: >-\n            text", " {l: [X], X: 'q'}", " {\n   l: [\n    X,\n   ]\n }", "\n  l: [X]\n\n  X:",
	}
	for _, earlier := range styles {
		for _, later := range append(styles, "", " {}", " ~", "\n  l:", " {l: []}") {
			text := "a:" + strings.ReplaceAll(earlier, "X", "one") + "\nb: 0\na:" + strings.ReplaceAll(later, "X", "two")
			for _, form := range []string{text, text + "\n", strings.ReplaceAll(text+"\n", "\n", "\r\n")} {
				if got, _, isVerified := join(form); !isVerified || strings.Count(got, "one") != strings.Count(form, "one") {
					t.Errorf("%q gives %q", form, got)
				}
			}
		}
	}
}
