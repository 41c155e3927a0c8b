package cli

import (
	"github.com/spf13/cobra"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// schemaFlags say where the schemas of check and fix come from.
type schemaFlags struct {
	kubeVersion string
}

func (s *schemaFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&s.kubeVersion, "kube-version", "", "Kubernetes `VERSION` to check against, such as 1.34 (default: the newest known)")
}

// newEngine makes an engine with the release and the custom schemas that were asked for.
func (s *schemaFlags) newEngine(cmd *cobra.Command) (*engine.Engine, error) {
	e := &engine.Engine{Release: schema.Newest(), Catalog: &schema.Catalog{}}
	if s.kubeVersion != "" {
		var err error
		if e.Release, err = schema.ParseRelease(s.kubeVersion); err != nil {
			return nil, err
		}
	}
	return e, nil
}
