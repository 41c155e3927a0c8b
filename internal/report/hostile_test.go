package report_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/kubetrue/kubetrue/internal/change"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/report"
	"github.com/kubetrue/kubetrue/internal/rule"
)

var hostileParts = []string{
	"`", "``", "```", "\n```\n", "~~~", strings.Repeat("`", 300), "</details>", "<details>", "</code>", "<img src=x>", "<!--", "&lt;",
	"[ZZ](https://example.com)", "![ZZ](x)", "https://example.com", "www.example.com", "a@example.com", "@ZZ", "#123", ":smile:", "$x$", "$$", "$`",
	"|", "\n|-|-|\n", "\n\n", "\r", "\n# ", "\n> ", "\n/close", "*", "**", "_", "\\", " ", "    ", "\t", ", ", "/", " from ", " with ", "",
	"\x00", "\x1b[31m", "\u202e", "\u2066", "\u200b", "\u2028", "\u0085", "\xff", "世界", ":", "::", "\n::error::", "##[error]", "##", "[", "##vso[", "ZZ",
}

// hostile makes comparisons in which all of the users' text is meant to break out.
type hostile struct{ *rand.Rand }

func (h hostile) text() string {
	text := ""
	for range h.IntN(5) {
		text += hostileParts[h.IntN(len(hostileParts))]
	}
	if h.IntN(30) == 0 {
		return strings.Repeat(text, 50)
	}
	return text
}

func (h hostile) texts() []string {
	texts := make([]string, h.IntN(4))
	for i := range texts {
		texts[i] = h.text()
	}
	return texts
}

func (h hostile) value() string {
	text, _ := json.Marshal(h.text())
	forms := []string{"%.0s", "%s", "[%s]", "{%s:[1,{%[1]s:%[1]s}]}"}
	return fmt.Sprintf(forms[h.IntN(len(forms))], text)
}

func (h hostile) cause() change.Line { return at(h.text(), h.IntN(3)) }

func (h hostile) change() change.Change {
	c := change.Change{
		Action: []change.Action{change.Added, change.Removed, change.Changed}[h.IntN(3)], Effects: [][]change.Effect{nil, nil, restart, dataLoss}[h.IntN(4)],
		Kind: h.text(), Name: h.text(), OldName: h.text(), Namespaces: h.texts(), Targets: h.texts(), Cause: h.cause(), IsRefused: h.IntN(9) == 0,
	}
	for range h.IntN(4) {
		f := change.Field{Path: h.text(), Old: h.value(), New: h.value(), Summary: h.text(), Cause: h.cause(), FollowsVersion: h.IntN(4) == 0}
		for _, text := range h.texts() {
			f.Lines = append(f.Lines, []string{"+", "-", " "}[h.IntN(3)]+text)
		}
		c.Fields = append(c.Fields, f)
	}
	return c
}

func (h hostile) comparison() *report.Comparison {
	count := func() int { return []int{0, 1, 5, 30, 400}[h.IntN(5)] }
	c := &report.Comparison{Since: h.text()}
	c.Verbose = h.IntN(4) == 0
	for range count() {
		c.Changes = append(c.Changes, h.change())
	}
	for range count() {
		c.Findings = append(c.Findings, newFinding(rule.Error, h.text(), h.text()))
	}
	for range count() {
		c.Unchecked = append(c.Unchecked, finding.Unchecked{File: h.text(), Reason: finding.NotCompared, Message: h.text()})
	}
	return c
}

var (
	codeElements = regexp.MustCompile(`(?s)<code( class="language-diff")?>.*?</code>`)
	ownTags      = regexp.MustCompile(`</?(h3|p|ul|li|strong|em|pre|br|details|summary)>`)
	ownWords     = regexp.MustCompile(`^[a-zA-Y0-9 \n.,:()'·-]*$`)
	foldedPart   = regexp.MustCompile(`(?s)\n<details><summary>[A-Za-z ]+</summary>\n.*?</details>`)
)

// wantHarmlessPage has a renderer that lets HTML through show that users' text is in code elements only.
func wantHarmlessPage(t *testing.T, markdown string) {
	t.Helper()
	if len(markdown) > 65_536 {
		t.Errorf("it has %d bytes", len(markdown))
	}
	var page strings.Builder
	renderer := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := renderer.Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	outside := codeElements.ReplaceAllString(page.String(), "")
	if words := ownTags.ReplaceAllString(outside, ""); !ownWords.MatchString(words) {
		t.Errorf("users' text has got out of its code:\n%.3000s", words)
	}
	parts := len(foldedPart.FindAllString(outside, -1))
	if strings.Count(outside, "<details>") != parts || strings.Count(outside, "</details>") != parts {
		t.Errorf("the folded parts are not closed one by one:\n%.3000s", outside)
	}
}

func wantHarmlessLog(t *testing.T, text string, annotations int) {
	t.Helper()
	isHidden := func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }
	if !utf8.ValidString(text) || strings.ContainsFunc(text, isHidden) {
		t.Errorf("it has a character that does not show: %.3000q", text)
	}
	wantNotIn(t, text, "##[")
	commands := 0
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			commands++
		}
	}
	if commands != annotations {
		t.Errorf("it has %d commands, for %d findings", commands, annotations)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	for seed := range uint64(100) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := hostile{rand.New(rand.NewPCG(seed, 0))}.comparison()
			markdown, data := write(t, c, "markdown"), write(t, c, "json")
			wantHarmlessPage(t, markdown)
			wantHarmlessLog(t, markdown, 0)
			wantHarmlessLog(t, data, 0)
			wantHarmlessLog(t, write(t, c, "text"), 0)
			wantHarmlessLog(t, write(t, c, "github"), len(c.Findings))
			if !json.Valid([]byte(data)) {
				t.Error("the JSON is not valid")
			}
		})
	}
}

func TestMarkdownFitsWhateverIsLong(t *testing.T) {
	for _, unit := range []string{"``", "\x00"} {
		long := strings.Repeat(unit, 1<<20/len(unit))
		value, _ := json.Marshal(long)
		c := &report.Comparison{Since: long}
		for i := range 7 {
			one := change.Change{Action: change.Changed, Kind: fmt.Sprint(i) + long, Name: long, Namespaces: []string{long, "b"}, Targets: []string{long}}
			one.Effects, one.IsRefused = []change.Effect{change.Restart, change.DataLoss}, true
			one.Fields = []change.Field{field(long, "1", string(value), at(long, 1)), {Lines: []string{"+" + long}}}
			c.Changes = append(c.Changes, one)
		}
		c.Findings = []finding.Finding{newFinding(rule.Error, long, long)}
		c.Unchecked = []finding.Unchecked{{File: long, Message: long}}
		markdown := write(t, c, "markdown")
		wantHarmlessPage(t, markdown)
		wantIn(t, markdown, "Data loss (7)", "**Changed:**", "**error**")
	}
}

func TestMarkdownLeavesOutTheLeastImportant(t *testing.T) {
	c := comparisonOf()
	for i := range 5000 {
		name := fmt.Sprint("item-", i)
		changed := object(change.Changed, "ConfigMap", name, name)
		changed.Fields = []change.Field{field("data.a", "1", "2", at(name, 1))}
		c.Changes = append(c.Changes, changed)
		c.Findings = append(c.Findings, newFinding(rule.Warning, name, "a warning"))
		c.Unchecked = append(c.Unchecked, finding.Unchecked{File: name, Reason: finding.NotCompared, Message: "it is remote"})
	}
	c.Changes = append(c.Changes, smallChange().Changes...)
	c.Findings = append(c.Findings, newFinding(rule.Error, "z.yaml", "the one error"))
	markdown := write(t, c, "markdown")
	wantHarmlessPage(t, markdown)
	wantIn(t, markdown, "its data is lost", "web:1 -> web:2", "the one error", "1 error, 5000 warnings")
	for entry, total := range map[string]int{"d:** `": 5002, "(`immutable`)": 5001, "it is remote": 5000} {
		wantIn(t, markdown, fmt.Sprintf("left out: %d of %d.", total-strings.Count(markdown, entry), total))
	}
	if len(markdown) < 64_000 {
		t.Errorf("it uses only %d bytes", len(markdown))
	}
}
