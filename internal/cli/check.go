package cli

import "github.com/spf13/cobra"

func newCheckCommand() *cobra.Command {
	var j job
	cmd := &cobra.Command{
		Use:   "check [PATH|-]...",
		Short: "Report faults; change nothing",
		RunE:  j.run,
	}
	j.register(cmd)
	return cmd
}
