package cli

import "github.com/spf13/cobra"

func newFixCommand() *cobra.Command {
	j := job{fix: true}
	cmd := &cobra.Command{
		Use:   "fix [PATH|-]...",
		Short: "Repair faults in place",
		RunE:  j.run,
	}
	j.register(cmd)
	return cmd
}
