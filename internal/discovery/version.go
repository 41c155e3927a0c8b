package discovery

import (
	"context"
	"fmt"

	"github.com/kubetrue/kubetrue/internal/schema"
)

// Version is a server's version.
type Version struct {
	// Name is as the server gives it, such as "v1.34.3-gke.1".
	Name string
	// Release is the nearest embedded release, and Exact says whether it is the server's own.
	Release schema.Release
	Exact   bool
}

// Version asks for the server's version.
func (c Client) Version(ctx context.Context) (Version, error) {
	info, _, err := getJSON[struct{ GitVersion string }](ctx, c, "/version", plainJSON)
	if err != nil {
		return Version{}, fmt.Errorf("reading the version: %w", err)
	}
	return nearest(info.GitVersion)
}

func nearest(name string) (Version, error) {
	var minor schema.Release
	if _, err := fmt.Sscanf(name, "v1.%d", (*int)(&minor)); err != nil {
		return Version{}, fmt.Errorf("the server gives its version as %.40q, which is no Kubernetes version", name)
	}
	release := min(max(minor, schema.Releases()[0]), schema.Newest())
	return Version{Name: name, Release: release, Exact: release == minor}, nil
}
