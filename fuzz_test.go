package kubetrue_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue"
)

// countErrors counts those of some rules, or of all.
func countErrors(findings []kubetrue.Finding, rules ...string) (n int) {
	for _, f := range findings {
		if f.Severity == kubetrue.Error && (rules == nil || slices.Contains(rules, f.Rule)) {
			n++
		}
	}
	return n
}

func FuzzFix(f *testing.F) {
	inputs, _ := filepath.Glob("test/server/testdata/cases/*/input.*")
	for _, input := range inputs {
		data, _ := os.ReadFile(input)
		f.Add(string(data), false)
	}
	f.Add("kind: List\napiVersion: v1\nx: &d {overhead: {}, priority: '1'} # c\nitems:\n- {apiVersion: v1, kind: Pod, spec: {<<: *d, on: 1, on: 1}}\n", true)
	checkers := map[bool]*kubetrue.Checker{
		false: newChecker(f, kubetrue.Options{}),
		true:  newChecker(f, kubetrue.Options{Unsafe: true}),
	}
	f.Fuzz(func(t *testing.T, text string, unsafe bool) { keepsPromises(t, checkers[unsafe], text, unsafe) })
}

func keepsPromises(t *testing.T, checker *kubetrue.Checker, text string, unsafe bool) {
	before, _ := checker.Check([]byte(text))
	fixed := fix(t, checker, text)
	again := fix(t, checker, string(fixed.Output))
	if !bytes.Equal(again.Output, fixed.Output) {
		t.Fatalf("a second fix turns\n%s\ninto\n%s", fixed.Output, again.Output)
	}

	// A repair may uncover a fault, but cannot make one in a text that had none, or break its syntax.
	spoilsCleanText := !unsafe && countErrors(before.Findings) == 0 && countErrors(fixed.Findings) > 0
	breaksSyntax := countErrors(fixed.Findings, "syntax", "limit") > countErrors(before.Findings, "syntax", "limit")
	if spoilsCleanText || breaksSyntax {
		t.Fatalf("new errors %v in\n%s", fixed.Findings, fixed.Output)
	}

	if len(fixed.Fixed) == 0 {
		if string(fixed.Output) != text {
			t.Fatalf("without a repair, the text becomes\n%s", fixed.Output)
		}
		return
	}
	keepsTextAbove(t, text, string(fixed.Output), before.Findings)
}

// keepsTextAbove wants the lines above the first finding to stay. Only the last one that is not blank may change.
func keepsTextAbove(t *testing.T, text, output string, findings []kubetrue.Finding) {
	// An alias or a second key leads a repair to an earlier line, and the lines of UTF-16 are not those of its bytes.
	if strings.ContainsAny(text, "*\x00") || countErrors(findings, "duplicate-key") > 0 {
		return
	}
	lines := strings.SplitAfter(text, "\n")
	kept := min(findings[0].Line-2, len(lines))
	for kept > 0 && strings.TrimSpace(lines[kept]) == "" {
		kept--
	}
	if kept <= 0 {
		return
	}
	above := strings.TrimRight(strings.Join(lines[:kept], ""), ", \t\r\n")
	if !strings.HasPrefix(output, above) {
		t.Fatalf("the text above line %d changed:\n%s", kept, output)
	}
}

// styled writes a value in a random mix of YAML's styles, with comments and aliases.
type styled struct{ *rand.Rand }

func (s styled) pick(choices ...string) string { return choices[s.IntN(len(choices))] }

// mapping writes entries such as "key: value", whose values are on one line or start with a line break.
func (s styled) mapping(indent string, entries ...string) string {
	s.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	entries = entries[:1+s.IntN(len(entries))]
	if s.IntN(3) == 0 && !strings.Contains(strings.Join(entries, ""), "\n") {
		gap := s.pick("", " ", "\n"+indent, " # c\n"+indent)
		return " {" + gap + strings.Join(entries, ","+gap) + s.pick("", ",") + gap + "}"
	}
	text := s.pick("", "", " # c")
	for _, entry := range entries {
		text += s.pick("", "", "\n", "\n"+indent+"# c") + "\n" + indent + entry + s.pick("", "", " ", " # c")
	}
	return text
}

func (s styled) value() string { return s.pick("1", "on", "*n", "!!int 2", "1.10", `"x"`, "~", "&n 3") }

func (s styled) pod() string {
	container := s.mapping("    ", "image: "+s.value(), "resize_policy: []", "args: {}", "tty: 'true'", "resources: {claims: []}")
	// Its first key may stand on the line of the dash.
	container = strings.Replace(container, "\n    ", s.pick(" ", "\n    "), 1)
	labels := s.mapping("    ", "a: "+s.value(), "y: "+s.value(), "on: "+s.value())
	spec := s.mapping("  ",
		"overhead: "+s.pick("{}", "[]"),
		"schedulingGates: []",
		"resourceClaims: "+s.pick("", "null"),
		`priority: "1"`,
		"tolerations: [~, ~]",
		"containers:\n  -"+container,
	)
	return "apiVersion: v1\nkind: Pod\nmetadata:\n  generation: &n 7\n  labels:" + labels + "\nspec:" + spec + s.pick("", "\n")
}

func TestEveryStyleIsRepaired(t *testing.T) {
	s, repairs := styled{rand.New(rand.NewPCG(1, 2))}, 0
	for _, unsafe := range []bool{false, true} {
		checker := newChecker(t, kubetrue.Options{KubeVersion: "1.25", Unsafe: unsafe})
		isRepairable := func(f kubetrue.Finding) bool { return f.Fix != nil && (unsafe || !f.Fix.Unsafe) }
		for range 1500 {
			text := strings.ReplaceAll(s.pod(), "\n", s.pick("\n", "\r\n"))
			keepsPromises(t, checker, text, unsafe)
			fixed := fix(t, checker, text)
			left, _ := checker.Check(fixed.Output)
			keepsComments := strings.Count(text, "# c") == bytes.Count(fixed.Output, []byte("# c"))
			if !keepsComments || slices.ContainsFunc(left.Findings, isRepairable) {
				t.Fatalf("%s\nbecomes\n%s\nwhich has %v", text, fixed.Output, left.Findings)
			}
			repairs += len(fixed.Fixed)
		}
	}
	if repairs < 10_000 {
		t.Errorf("only %d repairs were made", repairs)
	}
}
