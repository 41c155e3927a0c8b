package helm

import (
	"fmt"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
)

// Remote is a chart in a Helm repository or an OCI registry.
type Remote struct {
	// Name is "" where the repository is the chart's own OCI address. Version may be a range, a digest or "".
	Repository, Name, Version string
	// Filter and NeedsThreeParts are as in render.Versions.
	Filter          string
	NeedsThreeParts bool
	// At is the line that stands for the chart.
	At render.Spot
}

func (r *Remote) String() string {
	return strings.TrimSuffix(strings.TrimSuffix(render.Public(r.Repository), "/")+"/"+r.Name, "/")
}

func (l *loader) download(r *Remote) (*Chart, error) {
	if l.session == nil || l.session.Remote == nil {
		return nil, fmt.Errorf("the chart %s is remote%s", r, render.NeedsOnline)
	}
	versions := render.Versions{Range: r.Version, Filter: r.Filter, NeedsThreeParts: r.NeedsThreeParts}
	packed, err := l.session.Remote.Chart(l.session.Context, r.Repository, r.Name, versions)
	if err != nil {
		return nil, err
	}
	files, err := l.unpack(packed.Anchored(packed.Path, r.At))
	if err != nil {
		return nil, err
	}
	return l.assemble(packed.Path, files)
}
