package discovery

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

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

type versionInfo struct{ GitVersion, Minor, EmulationMinor string }

// Version asks for the version that the server behaves as, which may be older than its program.
func (c Client) Version(ctx context.Context) (Version, error) {
	info, err := getJSON[versionInfo](ctx, c, "/version", plainJSON)
	if err != nil {
		return Version{}, fmt.Errorf("reading the version: %w", err)
	}
	name := info.GitVersion
	var minor schema.Release
	if _, err := fmt.Sscanf(name, "v1.%d", (*int)(&minor)); err != nil {
		return Version{}, fmt.Errorf("the server gives its version as %.40q, which is no Kubernetes version", name)
	}
	// Before there was a field for it, the emulated version stood in "minor".
	emulated, err := strconv.Atoi(strings.TrimSuffix(cmp.Or(info.EmulationMinor, info.Minor), "+"))
	if err == nil && emulated > 0 && schema.Release(emulated) < minor {
		minor = schema.Release(emulated)
		name += " as " + minor.String()
	}
	release := min(max(minor, schema.Releases()[0]), schema.Newest())
	return Version{Name: name, Release: release, Exact: release == minor}, nil
}
