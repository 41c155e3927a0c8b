package cli

import "github.com/spf13/cobra"

func newCheckCommand() *cobra.Command {
	j := &job{}
	cmd := &cobra.Command{
		Use:   "check [PATH|-]...",
		Short: "Report faults; change nothing",
		Long: `Report what the API server would refuse or misread in files, folders or stdin.
A Helm chart is rendered, and each finding is at its line in the values or templates.
With no path, read stdin if it is piped, else the current folder.

Exit status: 0 no error, 1 some, 2 the job could not be done.`,
		Example: "  kubetrue check deploy/\n  kubetrue check ./chart -f values-prod.yaml --kube-version 1.34",
		RunE:    j.run,
	}
	j.register(cmd, failOnError)
	j.registerChecking(cmd)
	return cmd
}
