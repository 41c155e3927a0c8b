package cli

import (
	"cmp"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/report"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// renderJob has the flags that only render takes.
type renderJob struct {
	job
	project.Showing
}

func newRenderCommand() *cobra.Command {
	j := new(renderJob)
	cmd := &cobra.Command{
		Use:   "render [PATH]...",
		Short: "Print the objects that targets deploy",
		Long: `Print as YAML the objects of all targets that the paths have a part in.
The values of Secrets are hidden, and so is all that looks like a password.

Exit status: 0 no target fails, 1 some do, 2 the job could not be done.`,
		Example: "  kubetrue render --list\n  kubetrue render --target overlays/prod --show-secrets | conftest test -",
		RunE:    j.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&j.Targets, "target", nil, "only the targets with this `NAME`, or in the cluster with it")
	flags.BoolVar(&j.OnlyLists, "list", false, "name the targets with their cluster, deployer and basis")
	flags.BoolVar(&j.ShowsSecrets, "show-secrets", false, "hide no value")
	j.coverage.register(cmd, "exit with 1 if a target or a part of one is left out")
	j.registerPlanning(cmd)
	j.registerRendering(cmd)
	return cmd
}

func (j *renderJob) run(cmd *cobra.Command, args []string) error {
	p, err := j.openFiles(cmd, args)
	if err != nil {
		return err
	}
	shown, err := withProgress(p, func() (project.Shown, error) { return p.Show(j.Showing) })
	if err != nil {
		return err
	}
	for _, note := range shown.Notes {
		printNote(cmd.ErrOrStderr(), note)
	}
	if len(shown.Targets) == 0 && shown.Failures == nil {
		printNote(cmd.ErrOrStderr(), "nothing there is deployed")
	}
	if j.OnlyLists {
		err = list(shown.Targets)
	} else {
		err = j.print(cmd, shown.Targets)
	}
	return cmp.Or(errors.Join(shown.Failures...), err)
}

func list(targets []project.Deployment) error {
	rows := [][]string{{"TARGET", "CLUSTER", "DEPLOYER", "BASIS"}}
	for _, t := range targets {
		rows = append(rows, []string{t.Label, cmp.Or(t.Cluster, "-"), t.Deployer, t.Basis})
	}
	return report.Table(os.Stdout, rows)
}

func (j *renderJob) print(cmd *cobra.Command, targets []project.Deployment) (status error) {
	for _, t := range targets {
		if err := report.Objects(os.Stdout, t.Label, t.Objects); err != nil {
			return err
		}
		switch {
		case t.HasFailed:
			cmd.PrintErrln("kubetrue:", rule.Printable(t.Label+" fails: "+t.Lack))
		case t.Lack != "" && t.Objects == nil:
			printNote(cmd.ErrOrStderr(), t.Label+" is left out: "+t.Lack)
		case t.Lack != "":
			printNote(cmd.ErrOrStderr(), t.Label+" is rendered in part: "+t.Lack)
		}
		if t.HasFailed || t.Lack != "" && j.coverage.minds(finding.NotRendered) {
			status = exitFindings
		}
	}
	return status
}
