package cli

import (
	"github.com/spf13/cobra"

	"github.com/kubetrue/kubetrue/internal/project"
)

func newPostRenderCommand() *cobra.Command {
	j := &job{options: project.Options{Mode: project.Write, ListFixed: true, Rendered: true}}
	cmd := &cobra.Command{
		Use:   "post-render",
		Short: "Repair a Helm release, as its post-renderer",
		Long: `Filter stdin to stdout as "fix -" does. What cannot be repaired does not stop
the release unless --fail-on says so. Helm hides stderr, so use --report to see it.`,
		Example: "  helm install web ./chart --post-renderer kubetrue --post-renderer-args post-render",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return j.run(cmd, []string{project.Stdin}) },
	}
	j.register(cmd, failNever)
	j.registerUnsafe(cmd)
	return cmd
}
