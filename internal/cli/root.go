// Package cli is the kubetrue command line, one file for each command.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubetrue/kubetrue/internal/interrupt"
	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// exitStatus is the error of a command that has said all there is to say.
type exitStatus int

const (
	exitFindings exitStatus = 1
	exitFailure  exitStatus = 2
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the command in os.Args and returns its exit status. An empty
// version is taken from the build.
func Main(version string) int {
	project.ServeRenders()
	root := newRoot(version)
	err := root.Execute()
	interrupt.Yield()
	if err == nil {
		return 0
	}
	status := exitFailure
	if !errors.As(err, &status) {
		printError(root, err)
	}
	return int(status)
}

// printError keeps the line breaks of cobra's suggestions. Each line gets our prefix, so that an input cannot forge one.
func printError(cmd *cobra.Command, err error) {
	for line := range strings.Lines(err.Error()) {
		line = strings.TrimSpace(line)
		if line != "" {
			cmd.PrintErrln("kubetrue:", rule.Printable(line))
		}
	}
}

func printNote(stderr io.Writer, note string) {
	_, _ = fmt.Fprintln(stderr, "kubetrue: note:", rule.Printable(note)) // there is nowhere else to say it
}

func newRoot(version string) *cobra.Command {
	root := &cobra.Command{
		Use:           "kubetrue",
		Short:         "Find and repair what the Kubernetes API server would refuse or misread",
		Version:       buildVersion(version),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == "kubectl-true" {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl true"}
	}
	root.AddCommand(newCheckCommand(), newFixCommand(), newDiffCommand(), newRenderCommand(), newExplainCommand(), newRunCommand(), newProxyCommand(), newPostRenderCommand(), newLSPCommand())
	return root
}

func buildVersion(version string) string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
