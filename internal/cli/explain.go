package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/report"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

//go:generate go run ./rulepage ../../docs/rules.md

func findRule(name string) (*rule.Rule, error) {
	hint := "`kubetrue explain` lists them"
	for _, r := range project.Rules() {
		if r.Name == name {
			return r, nil
		}
		if schema.Distance(r.Name, name) <= 2 {
			hint = "did you mean " + r.Name + "?"
		}
	}
	return nil, fmt.Errorf("there is no rule %q; %s", name, hint)
}

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "explain [RULE]",
		Short:     "Say what a rule finds and why, or list the rules",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: project.RuleNames(),
		RunE: func(cmd *cobra.Command, args []string) error {
			var text strings.Builder
			if len(args) == 0 {
				for _, r := range project.Rules() {
					fmt.Fprintf(&text, "%-21s %s\n", r.Name, r.Summary)
				}
			} else {
				r, err := findRule(args[0])
				if err != nil {
					return err
				}
				text.WriteString(strings.TrimPrefix(report.Explain(r), "## "))
			}
			_, err := io.WriteString(cmd.OutOrStdout(), text.String())
			return err
		},
	}
}
