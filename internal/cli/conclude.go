package cli

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/report"
)

// conclude writes all that a run has to say, and gives its exit status.
func (j *job) conclude(cmd *cobra.Command, result project.Result, filtered bool) error {
	for _, change := range result.Previews {
		diff, err := report.Diff(change.File, change.Before, change.After, change.Mask, change.IsBare)
		if err == nil {
			_, err = io.WriteString(os.Stdout, diff)
		}
		if err != nil {
			return err
		}
	}
	for _, note := range result.Notes {
		printNote(cmd.ErrOrStderr(), note)
	}
	var err error
	if len(result.Files) > 0 || len(result.Failures) == 0 {
		r := j.newReport(cmd, result)
		err = j.writeReport(r.Write, &r.Color, filtered || j.diff)
	}
	for _, failure := range result.Failures {
		printError(cmd, failure)
	}
	for _, void := range result.Voids {
		printError(cmd, errors.New(void))
	}
	unmet := j.coverage.unmet(result.Unchecked)
	switch {
	case err != nil:
		return err
	case len(result.Failures) > 0:
		return exitFailure
	case unmet != nil, j.coverage.isRequired && result.Documents == 0:
		return lacksCoverage(cmd, unmet)
	case j.fails(result):
		return exitFindings
	}
	return nil
}

func (j *job) fails(result project.Result) bool {
	counts := result.Counts()
	switch {
	case j.diff && result.Fixed > 0:
		return true
	case result.Voids != nil:
		return j.failOn != failNever
	case j.failOn == failOnWarning:
		return counts.Errors+counts.Warnings > 0
	}
	return j.failOn == failOnError && counts.Errors > 0
}

func (j *job) newReport(cmd *cobra.Command, result project.Result) *report.Report {
	workDir, _ := os.Getwd() // the run had it
	r := &report.Report{
		Result:        result.Result,
		UnusedIgnores: result.UnusedIgnores,
		Files:         result.Files,
		Targets:       result.Targets,
		Changed:       result.Changed,
		Fixing:        j.options.Mode != project.Check,
		DryRun:        j.diff,
		WarningsFail:  j.failOn == failOnWarning,
		Version:       cmd.Root().Version,
		Rules:         project.Rules(),
		Verbose:       j.verbose,
		MayGoOnline:   cmd.Flags().Lookup("online") != nil && !j.options.Online,
		Limit:         j.maxFindings,
		WorkDir:       workDir,
		Root:          cmp.Or(disk.RepositoryOf(workDir), workDir),
	}
	for _, v := range result.Versions {
		r.Against = append(r.Against, report.Against{Version: v.Release.String(), Why: v.Why})
	}
	return r
}

func (j *job) writeReport(write func(w io.Writer, format string) error, color *bool, stdoutIsTaken bool) error {
	if j.reportFile != "" {
		var text bytes.Buffer
		if err := write(&text, j.format); err != nil {
			return err
		}
		return os.WriteFile(j.reportFile, text.Bytes(), 0o666)
	}
	out := os.Stdout
	if stdoutIsTaken {
		out = os.Stderr
	}
	*color = isTerminal(out) && os.Getenv("NO_COLOR") == ""
	return write(out, j.format)
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
