package cli

import "github.com/spf13/cobra"

// job is what check and fix have in common.
type job struct {
	schemas schemaFlags
	fix     bool
}

func (j *job) register(cmd *cobra.Command) {
	j.schemas.register(cmd)
}

func (j *job) run(cmd *cobra.Command, _ []string) error {
	if _, err := j.schemas.newEngine(cmd); err != nil {
		return err
	}
	panic("unwritten")
}
