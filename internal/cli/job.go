package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/interrupt"
	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/rules/terraform"
)

func (j *job) run(cmd *cobra.Command, args []string) error {
	if err := j.prepare(cmd); err != nil {
		return err
	}
	fs, paths := disk.WorkingTree(), j.pathsOf(args)
	stdin, err := j.layStdin(fs, paths)
	defer stdin.Discard()
	if err != nil {
		return err
	}
	p, err := j.open(fs, paths)
	if err != nil {
		return err
	}
	result, err := withProgress(p, p.Run)
	if err != nil {
		return err
	}
	return j.conclude(cmd, result, p.Filters())
}

func (j *job) prepare(cmd *cobra.Command) error {
	collectSeldom()
	exitOnSignal()
	if err := j.checkFlags(); err != nil {
		return err
	}
	return j.completeOptions(cmd)
}

func (j *job) open(fs *disk.Snapshot, paths []string) (*project.Project, error) {
	p, err := project.Open(fs, j.options, paths)
	if err != nil {
		return nil, err
	}
	return p, j.protectInputs(p)
}

// openFiles is for the commands that take no stdin.
func (j *job) openFiles(cmd *cobra.Command, paths []string) (*project.Project, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	if slices.Contains(paths, project.Stdin) {
		return nil, errors.New(cmd.Name() + " takes files and folders, and no stdin")
	}
	if err := j.prepare(cmd); err != nil {
		return nil, err
	}
	return j.open(disk.WorkingTree(), paths)
}

func withProgress[T any](p *project.Project, work func() (T, error)) (T, error) {
	defer interrupt.Yield()
	defer showProgress(p.Progress)()
	return work()
}

// completeOptions adds what takes more than a flag's value.
func (j *job) completeOptions(cmd *cobra.Command) (err error) {
	o := &j.options
	o.Stdout, o.ListEdits = os.Stdout, j.format == "sarif"
	o.Catalog = os.Getenv("KUBETRUE_CATALOG")
	switch {
	case j.noCache:
		o.Cache = cache.Off
	case os.Getenv("KUBETRUE_VERIFY_CACHE") == "1":
		o.Cache = cache.Verify
	}
	o.Notify = func(note string) { printNote(cmd.ErrOrStderr(), note) }
	switch {
	case j.diff:
		o.Mode = project.Preview
	case o.OutDir != "":
		o.Mode, o.Outputs = project.Split, []string{o.OutDir}
	}
	if isEarlierReport(j.reportFile) {
		o.Outputs = append(o.Outputs, j.reportFile)
	}
	o.FeatureGates, err = gate.Parse(j.featureGates)
	if err != nil {
		return err
	}
	// In CI, a variable that is not set would otherwise switch the check off in silence.
	if cmd.Flags().Changed("since") && o.Since == "" {
		return errors.New("--since needs the name of a commit, and got an empty text")
	}
	if j.consumer != "" {
		o.Terraform, err = terraform.Parse(j.consumer)
		if err != nil {
			return err
		}
		o.Terraform.Splits = o.Mode == project.Split
	}
	if j.useCluster {
		o.Cluster, err = j.cluster.Open()
	}
	return err
}

func (j *job) pathsOf(args []string) []string {
	info, err := os.Stdin.Stat()
	isPiped := err == nil && info.Mode()&os.ModeCharDevice == 0
	switch {
	case j.stdinName != "" && !slices.Contains(args, project.Stdin):
		return append(args, project.Stdin)
	case len(args) > 0:
		return args
	case isPiped:
		return []string{project.Stdin}
	}
	return []string{"."}
}

// layStdin reads stdin if it is among the paths, and puts its name in the place of "-".
func (j *job) layStdin(fs *disk.Snapshot, paths []string) (*disk.Spool, error) {
	if !slices.Contains(paths, project.Stdin) {
		return nil, nil
	}
	name := cmp.Or(j.stdinName, project.Stdin)
	for i := range paths {
		if paths[i] == project.Stdin {
			paths[i] = name
		}
	}
	abs, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	text := new(disk.Spool)
	fs.Lay(abs, text)
	return text, text.Take(os.Stdin)
}

// exitOnSignal keeps an interrupted run from leaving children and temporary files.
func exitOnSignal() {
	signals := make(chan os.Signal, 1)
	notifyUnlessIgnored(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		received := <-signals
		interrupt.Exit(128 + int(received.(syscall.Signal)))
	}()
}
