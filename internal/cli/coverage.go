package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// coverage is the value of --require-coverage: a switch, or the reasons for which something may go unchecked all the same.
type coverage struct {
	isRequired bool
	allowed    []finding.Reason
}

func (c *coverage) register(cmd *cobra.Command, usage string) {
	const name = "require-coverage"
	flag := cmd.Flags().VarPF(c, name, "", usage+"; =REASON,... allows some, such as =no-schema")
	flag.NoOptDefVal = "true"
	_ = cmd.RegisterFlagCompletionFunc(name, completeReasons) // the flag was just added
}

func (c *coverage) String() string { return strconv.FormatBool(c.isRequired) }

// Type keeps the help from showing a value after a space, where it would be a path.
func (c *coverage) Type() string { return "bool" }

func (c *coverage) Set(text string) error {
	if isOn, err := strconv.ParseBool(text); err == nil {
		c.isRequired = isOn
		return nil
	}
	for name := range strings.SplitSeq(text, ",") {
		reason := finding.Reason(name)
		if !slices.Contains(finding.Reasons, reason) {
			return fmt.Errorf("%q is no reason to go unchecked; use %s", name, rule.OneOf(namesOf(finding.Reasons)))
		}
		c.allowed = append(c.allowed, reason)
	}
	c.isRequired = true
	return nil
}

// minds reports whether what goes unchecked for a reason fails the run.
func (c *coverage) minds(reason finding.Reason) bool {
	return c.isRequired && reason.IsGap() && !slices.Contains(c.allowed, reason)
}

// unmet gives the reasons that fail a run.
func (c *coverage) unmet(unchecked []finding.Unchecked) (reasons []finding.Reason) {
	for _, u := range unchecked {
		if c.minds(u.Reason) && !slices.Contains(reasons, u.Reason) {
			reasons = append(reasons, u.Reason)
		}
	}
	slices.Sort(reasons)
	return reasons
}

func lacksCoverage(cmd *cobra.Command, unmet []finding.Reason) error {
	why := "since no object was checked"
	if unmet != nil {
		why = "for " + strings.Join(namesOf(unmet), ",")
	}
	printNote(cmd.ErrOrStderr(), "--require-coverage is not met, "+why+"; --verbose names what went unchecked")
	return exitFindings
}

// completeReasons goes on after the last comma.
func completeReasons(_ *cobra.Command, _ []string, typed string) (words []string, _ cobra.ShellCompDirective) {
	before := typed[:strings.LastIndexByte(typed, ',')+1]
	given := strings.Split(before, ",")
	for _, reason := range finding.Reasons {
		if reason.IsGap() && !slices.Contains(given, string(reason)) {
			words = append(words, before+string(reason))
		}
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}

func namesOf(reasons []finding.Reason) (names []string) {
	for _, reason := range reasons {
		names = append(names, string(reason))
	}
	return names
}
