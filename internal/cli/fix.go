package cli

import (
	"github.com/spf13/cobra"

	"github.com/kubetrue/kubetrue/internal/project"
)

func newFixCommand() *cobra.Command {
	j := &job{options: project.Options{Mode: project.Write}}
	cmd := &cobra.Command{
		Use:   "fix [PATH|-]...",
		Short: "Repair faults in place",
		Long: `Repair files in place, and report what is left. "-" filters stdin to stdout,
and reports on stderr. Only the faulty bytes change.

Exit status: 0 no error is left, 1 some are, or --diff has a change to show,
2 the job could not be done.`,
		Example: "  kubetrue fix --diff deploy/\n  kubetrue fix --for terraform --out manifests deploy/",
		RunE:    j.run,
	}
	j.register(cmd, failOnError)
	j.registerChecking(cmd)
	j.registerUnsafe(cmd)
	cmd.Flags().BoolVar(&j.diff, "diff", false, "print the changes, and write nothing")
	cmd.Flags().StringVar(&j.options.OutDir, "out", "", "leave the inputs alone, and write each object to a file in `DIR`")
	cmd.MarkFlagsMutuallyExclusive("diff", "out")
	return cmd
}
