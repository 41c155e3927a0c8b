package cli

import "github.com/spf13/cobra"

func newPostRenderCommand() *cobra.Command {
	j := &job{fix: true, listsRepairs: true}
	cmd := &cobra.Command{
		Use:   "post-render",
		Short: "Repair a Helm release, as its post-renderer",
		Long: `Filter stdin to stdout as "fix -" does. What cannot be repaired does not stop
the release unless --fail-on says so. Helm hides stderr, so use --report to see it.`,
		Example: "  helm install web ./chart --post-renderer kubetrue --post-renderer-args post-render",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return j.run(cmd, []string{stdinName}) },
	}
	j.register(cmd, failNever)
	j.registerUnsafe(cmd)
	return cmd
}
