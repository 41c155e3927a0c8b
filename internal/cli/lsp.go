package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/kubetrue/kubetrue/internal/lsp"
)

func newLSPCommand() *cobra.Command {
	j := &job{}
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Run the language server for an editor, on stdio",
		Long: `Give an editor the findings, the fixes, completion and hover, also for text that is not saved.
It takes its settings from .kubetrue.yaml, writes no file, and downloads only with --online.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := j.checkFlags(); err != nil {
				return err
			}
			exitOnSignal()
			j.options.Catalog, j.options.NoDownloads = os.Getenv("KUBETRUE_CATALOG"), !j.options.Online
			err := lsp.Serve(os.Stdin, os.Stdout, j.options, cmd.Root().Version)
			if errors.Is(err, lsp.ErrNoShutdown) {
				return exitFindings // the protocol asks for 1
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&j.options.KubeVersion, "kube-version", "", kubeVersionHelp)
	flags.StringArrayVar(&j.options.CRDs, "crds", nil, "file or folder `PATH` with CRDs; those in the workspace are used anyway")
	flags.StringSliceVar(&j.options.Disabled, "disable", nil, disableHelp)
	flags.BoolVar(&j.options.Online, "online", false, "download remote charts, bases and missing schemas")
	flags.Bool("stdio", true, "")
	flags.Lookup("stdio").Hidden = true // some editors add it
	return cmd
}
