package cli

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/report"
)

const stdinName = "-"

func (j *job) run(cmd *cobra.Command, args []string) error {
	if err := j.checkFlags(); err != nil {
		return err
	}
	s, err := j.newSettings(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	if len(args) == 0 {
		args = []string{defaultInput()}
	}
	b, err := s.newBatch(args)
	if err != nil {
		return err
	}
	if err := b.spareInputs(); err != nil {
		return err
	}
	if j.fix {
		endWritesOnSignal()
	}
	if err := b.run(); err != nil {
		return err
	}
	return j.conclude(cmd, b)
}

func defaultInput() string {
	if info, err := os.Stdin.Stat(); err == nil && info.Mode()&os.ModeCharDevice == 0 {
		return stdinName
	}
	return "."
}

// endWritesOnSignal keeps an interrupted run from leaving temporary files.
func endWritesOnSignal() {
	signals := make(chan os.Signal, 1)
	notifyUnlessIgnored(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		received := <-signals
		disk.StopWrites()
		os.Exit(128 + int(received.(syscall.Signal)))
	}()
}

func (s *settings) newBatch(args []string) (*batch, error) {
	finder := disk.Finder{Skips: s.skips}
	for _, arg := range slices.Compact(slices.Sorted(slices.Values(args))) {
		switch {
		case arg == stdinName:
			finder.Files = append(finder.Files, disk.File{Path: stdinName, Config: finder.ConfigFor(s.workDir), Pipe: true})
		case s.out != "" && disk.Contains(s.absolute(s.out), s.absolute(arg)):
			return nil, errors.New("--out must be a folder apart from the inputs, and " + arg + " is in it")
		default:
			finder.Add(arg)
		}
	}
	if err := s.configError(); err != nil {
		return nil, err
	}
	slices.SortFunc(finder.Files, func(a, b disk.File) int { return strings.Compare(a.Path, b.Path) })
	s.notes = append(s.notes, finder.Notes...)
	b := &batch{settings: s, failures: finder.Errors, inputs: make([]input, len(finder.Files)), finder: &finder, project: disk.NewProject(&finder)}
	for i, file := range finder.Files {
		e, err := s.engineFor(file)
		if err != nil {
			return nil, err
		}
		b.inputs[i] = input{File: file, engine: e}
		b.filters = b.filters || s.fix && s.out == "" && file.Pipe
	}
	if len(b.inputs) == 0 {
		// A wrong --crds is an error even where there is nothing to check.
		_, err := s.engineFor(disk.File{})
		return b, err
	}
	return b, nil
}

// conclude writes all that a run has to say, and gives its exit status.
func (j *job) conclude(cmd *cobra.Command, b *batch) error {
	r := &report.Report{
		Fixing: j.fix, DryRun: j.diff, WarningsFail: j.failOn == failOnWarning, Limit: j.maxFindings, Version: cmd.Root().Version, Rules: Rules(),
		Files: make([]string, 0, len(b.inputs)), Changed: map[string]int{},
		WorkDir: b.workDir, Root: cmp.Or(disk.RepositoryOf(b.workDir), b.workDir),
	}
	for i := range b.inputs {
		in := &b.inputs[i]
		if in.err != nil && !slices.ContainsFunc(b.failures[max(len(b.failures)-16, 0):], func(err error) bool { return errors.Is(in.err, err) }) {
			b.failures = append(b.failures, in.err)
		}
		r.Files = append(r.Files, filepath.ToSlash(in.Path))
		if r.Add(in.result); in.result.Fixed > 0 && !in.Pipe && !j.diff && j.out == "" {
			r.Changed[filepath.ToSlash(in.Path)] = in.result.Fixed
		}
		if in.diff != "" {
			if _, err := io.WriteString(os.Stdout, in.diff); err != nil {
				return err
			}
		}
	}
	for _, note := range slices.Concat(b.notes, r.Notes) {
		printNote(cmd.ErrOrStderr(), note)
	}
	var err error
	if len(b.inputs) > 0 || len(b.failures) == 0 {
		err = j.writeReport(r, b.filters || j.diff)
	}
	for _, failure := range b.failures {
		printError(cmd, failure)
	}
	switch c := r.Counts(); {
	case err != nil:
		return err
	case len(b.failures) > 0:
		return exitFailure
	case j.diff && r.Fixed > 0, j.failOn != failNever && c.Errors > 0, j.failOn == failOnWarning && c.Warnings > 0:
		return exitFindings
	}
	return nil
}

func (j *job) writeReport(r *report.Report, stdoutIsTaken bool) error {
	if j.reportFile != "" {
		var text bytes.Buffer
		if err := r.Write(&text, j.format); err != nil {
			return err
		}
		return os.WriteFile(j.reportFile, text.Bytes(), 0o666)
	}
	out := os.Stdout
	if stdoutIsTaken {
		out = os.Stderr
	}
	r.Color = isTerminal(out) && os.Getenv("NO_COLOR") == ""
	return r.Write(out, j.format)
}

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}
