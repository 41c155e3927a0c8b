package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/kubetrue/kubetrue/internal/report"
)

// diffJob has the flags that only diff takes.
type diffJob struct {
	job
	exitCode    bool
	summaryFile string
}

func newDiffCommand() *cobra.Command {
	j := new(diffJob)
	cmd := &cobra.Command{
		Use:   "diff [PATH]...",
		Short: "Show what a change does to the clusters, and which line does it",
		Long: `Compare what is deployed at a commit with what the working tree deploys, as the
API server would store it. Of the findings, show only those that the change brings.

Exit status: 0 no new error, 1 some, or with --exit-code any change,
2 the job could not be done.`,
		Example: "  kubetrue diff\n  kubetrue diff --since $(git merge-base origin/main HEAD) --output markdown",
		RunE:    j.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&j.options.Since, "since", "HEAD", "compare with the commit `GIT-REF`")
	flags.BoolVar(&j.exitCode, "exit-code", false, "exit with 1 if anything changes")
	flags.StringVar(&j.summaryFile, "summary", "", "also add the report as Markdown to a `FILE`")
	j.registerPlanning(cmd)
	j.registerJudging(cmd, failOnError, report.ComparisonFormats)
	j.registerRendering(cmd)
	return cmd
}

func (j *diffJob) run(cmd *cobra.Command, args []string) error {
	if isSource(j.summaryFile) {
		return fmt.Errorf("--summary would write into the input %s; choose another file", j.summaryFile)
	}
	p, err := j.openFiles(cmd, args)
	if err != nil {
		return err
	}
	found, err := withProgress(p, p.Diff)
	if err != nil {
		return err
	}
	for _, note := range found.Notes {
		printNote(cmd.ErrOrStderr(), note)
	}
	for _, failure := range found.Failures {
		printError(cmd, failure)
	}
	c := &report.Comparison{Report: *j.newReport(cmd, found.Result), Since: j.options.Since, Changes: found.Changes, Names: found.Names}
	unmet := j.coverage.unmet(found.Unchecked)
	switch err := errors.Join(j.appendSummary(c), j.writeReport(c.Write, &c.Color, false)); {
	case err != nil:
		return err
	case len(found.Failures) > 0:
		return exitFailure
	case j.fails(found.Result), j.exitCode && len(found.Changes) > 0:
		return exitFindings
	case unmet != nil:
		return lacksCoverage(cmd, unmet)
	}
	return nil
}

func (j *diffJob) appendSummary(c *report.Comparison) error {
	if j.summaryFile == "" {
		return nil
	}
	file, err := os.OpenFile(j.summaryFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(c.Write(file, "markdown"), file.Close())
}
