package cli

import "github.com/spf13/cobra"

func newFixCommand() *cobra.Command {
	j := &job{fix: true}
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
	j.registerUnsafe(cmd)
	cmd.Flags().BoolVar(&j.diff, "diff", false, "print the changes, and write nothing")
	cmd.Flags().StringVar(&j.out, "out", "", "leave the inputs alone, and write each object to a file in `DIR`")
	cmd.MarkFlagsMutuallyExclusive("diff", "out")
	return cmd
}
