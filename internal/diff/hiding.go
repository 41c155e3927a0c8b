package diff

import (
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/deployed"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/source"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file gathers the secrets of a comparison, and keeps its findings from showing what its changes hide.

// dataOfSecrets has that of all targets that differ, on both sides: a password that moves into a Secret has stood elsewhere before.
// Of any other Secret that is written in the repository, it has the rare values.
func (c *Comparison) dataOfSecrets() func() []string {
	return sync.OnceValue(func() (texts []string) {
		for _, file := range c.today.Inventory.All {
			if file.About.NearSecret && !file.About.InChart && file.CRDTexts == nil {
				texts = append(texts, deployed.DataIn(c.today.Inventory.Snapshot.Text(file.Abs, render.MaxFile))...)
			}
		}
		texts = slices.DeleteFunc(texts, func(text string) bool { return !secret.IsRare(text) })
		for _, pair := range c.couples {
			for _, v := range pair.versions() {
				if pair.differs {
					texts = append(texts, deployed.Data(v.output)...)
				}
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(texts)))
	})
}

// noteHidden takes the written value of a field, or nil.
func (c *Comparison) noteHidden(veil *deployed.Veil, written *syntax.Node) {
	for n := range written.All() {
		if n.IsScalar() && !strings.Contains(n.Text, "\n") && veil.Text(n) != n.Text {
			c.hidden.Add(n.Text)
		}
	}
}

// Conceal takes out of some findings what looks like a password, and what Changes has hidden. The function gives a rule's summary.
func (c *Comparison) Conceal(findings []finding.Finding, summaryOf func(rule string) string) {
	hidden := slices.DeleteFunc(c.hidden.Members(), func(text string) bool { return len(text) < render.ShortestSecret })
	known := secret.Know(hidden, nil)
	shows := func(text string) bool {
		return secret.MaskLooks(text) != text || known.Mask(text, true) != text
	}
	suspectLines := map[string][]bool{}
	for i := range findings {
		f := &findings[i]
		if suspectLines[f.File] == nil {
			suspectLines[f.File] = c.suspectLines(f.File)
		}
		lines := suspectLines[f.File]
		isOnSuspectLine := f.Start.Line <= len(lines) && lines[f.Start.Line-1]
		value := strings.Trim(f.Excerpt.Marked, `"'`)
		if isOnSuspectLine || c.hidden.Has(value) || shows(f.Excerpt.Before+f.Excerpt.Marked+f.Excerpt.After) || known.Mask(f.Message, true) != f.Message {
			f.Excerpt, f.Rendered = source.Excerpt{}, ""
			concealWords(f, summaryOf(f.Rule))
		} else if shows(f.Rendered) {
			f.Rendered = ""
		}
	}
}

func concealWords(f *finding.Finding, summary string) {
	f.Message = summary + "; no more is shown, since it may be a password"
	if f.Fix != nil {
		f.Fix = &finding.Fix{Safety: f.Fix.Safety, Description: "rewrite it"}
	}
}

// suspectLines says of each in a file whether it looks as if it held a password.
func (c *Comparison) suspectLines(name string) (suspect []bool) {
	v := c.today.Inventory
	text := v.Snapshot.Text(v.Settings.Absolute(name), render.MaxFile)
	masked := linesOf(secret.MaskLooks(text))
	for i, line := range linesOf(text) {
		suspect = append(suspect, masked[i] != line)
	}
	return suspect
}
