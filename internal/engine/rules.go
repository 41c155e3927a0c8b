package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/builtin"
	"github.com/kubetrue/kubetrue/internal/rules/crd"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/rules/split"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var (
	syntaxRule = &rule.Rule{
		Name:    "syntax",
		Summary: "kubectl cannot read the text as YAML or JSON",
		Problem: "The message names the place and the cause. The other documents of the file are still checked and repaired.",
		Server:  "Never sees the object.",
		Example: rule.Example{Before: rule.ConfigMap("hint: usage: web"), After: rule.ConfigMap(`hint: "usage: web"`)},
	}
	// Limit is also the rule for a render that goes past one.
	Limit = &rule.Rule{
		Name:    "limit",
		Summary: "A document is too large, too deep, too faulty, or repeats too much through aliases",
		Problem: "The limits are 128 MiB, 6 million values, 10,000 levels, 100,000 faults, and kubectl's own on aliases. Such a document is never edited. " +
			"A chart may take 15 seconds of CPU time and 512 MiB to render, and give 64 MiB. " +
			"Look for a loop or an alias that repeats too much, split the object, or leave the file out with `--exclude`.",
		Server:       "Takes no more than 3 MiB and 10,000 levels.",
		Example:      rule.Example{Before: rule.ConfigMap("mode: fast") + aliasBomb(), After: rule.ConfigMap("mode: fast")},
		IsOccasional: true,
	}
	missingSchema = &rule.Rule{
		Name:    "missing-schema",
		Summary: "There is no schema for a kind, and `--require-schemas` is set",
		Problem: "kubetrue needs the kind's CRD. Keep that among the files that you check, or name it with `--crds`. " +
			"`--cluster` takes it from your cluster, `--online` from a public catalog, and `--schema-location` from a JSON Schema.",
		Server: "Answers 404, unless it has the CRD.",
		Example: rule.Example{
			Flags:  "--require-schemas",
			Before: rule.Widget("size: 1"),
			After:  rule.WidgetCRD("properties: {size: {type: integer}}") + "---\n" + rule.Widget("size: 1"),
			Remedy: "with the CRD in this file or any other",
		},
		IsOccasional: true,
	}
)

func aliasBomb() string {
	text := "a: &a [x, x, x, x, x, x, x, x, x]\n"
	for _, names := range []string{"ba", "cb", "dc"} {
		name, alias := names[:1], "*"+names[1:]
		text += name + ": &" + name + " [" + strings.Repeat(alias+", ", 8) + alias + "]\n"
	}
	return text
}

func ruleOf(err *syntax.Error) *rule.Rule {
	if err.Limit {
		return Limit
	}
	return syntaxRule
}

// Passes gives the passes that every surface has, with some more, in the order in which they run.
func Passes(more ...rule.Pass) []rule.Pass {
	passes := append([]rule.Pass{decode.TextPass(), decode.Pass(), split.Pass(builtin.Pass(), crd.Pass())}, more...)
	slices.SortStableFunc(passes, func(a, b rule.Pass) int { return cmp.Compare(a.Stage, b.Stage) })
	return passes
}

// Rules lists all that an engine with these passes can report.
func Rules(passes []rule.Pass) (rules []*rule.Rule) {
	rules = []*rule.Rule{syntaxRule, Limit, missingSchema}
	for _, pass := range passes {
		for _, r := range pass.Rules {
			if !slices.Contains(rules, r) {
				rules = append(rules, r)
			}
		}
	}
	return rules
}
