package report

import (
	"fmt"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
)

// Explain gives a rule's explanation. It reads well on a terminal, and as Markdown.
func Explain(r *rule.Rule) string {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s\n\n%s.\n\n%s\n\n%s\n", r.Name, r.Summary, wrap(r.Problem), wrap("The server: "+r.Server))
	e, before := r.Example, "Before"
	if e.CRD != "" {
		_, spec, _ := strings.Cut(e.CRD, "        properties:\n")
		example(&out, "With this in the schema of a CRD", strings.ReplaceAll("\n"+spec, "\n          ", "\n")[1:])
	}
	for _, file := range e.Beside {
		if file.Name != "Chart.yaml" {
			example(&out, "With this `"+file.Name+"`", file.Text)
		}
	}
	if e.Earlier != "" {
		example(&out, "With this at the commit that `--since` names", e.Earlier)
	}
	if e.File != "" {
		before += ", in `" + e.File + "`"
	}
	if e.ContentType != "" {
		before += ", as a PATCH of the type `" + e.ContentType + "`"
	}
	if e.KubeVersion != "" {
		before += ", with `--kube-version " + e.KubeVersion + "`"
	} else if e.Flags != "" {
		before += ", with `" + e.Flags + "`"
	}
	example(&out, before, e.Before)
	after := "After"
	if e.Remedy != "" {
		after += ", " + e.Remedy
	}
	example(&out, after, e.After)
	return out.String()
}

// RulePage gives the reference of all rules.
func RulePage(rules []*rule.Rule) string {
	var out strings.Builder
	out.WriteString("# Rules\n\n<!-- Made by `go generate ./internal/cli`. Edit the rules in the code. -->\n\n")
	out.WriteString("`kubetrue explain RULE` prints a section of this page.\n\n| Rule | Fault |\n|---|---|\n")
	for _, r := range rules {
		fmt.Fprintf(&out, "| [%s](#%[1]s) | %s |\n", r.Name, r.Summary)
	}
	for _, r := range rules {
		out.WriteString("\n" + Explain(r))
	}
	return out.String()
}

func example(out *strings.Builder, title, text string) {
	out.WriteString("\n" + title + ":\n\n")
	for line := range strings.Lines(text) {
		out.WriteString("    " + strings.ToValidUTF8(line, "\ufffd"))
	}
}

func wrap(text string) string {
	var out strings.Builder
	length := 0
	for word := range strings.FieldsSeq(text) {
		if length > 0 && length+len(word) >= 80 {
			out.WriteByte('\n')
			length = 0
		} else if length > 0 {
			out.WriteByte(' ')
		}
		out.WriteString(word)
		length += len(word) + 1
	}
	return out.String()
}
