package helm

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
)

// Remote is a chart in a Helm repository or an OCI registry.
type Remote struct {
	// Name is "" where the repository is the chart's own OCI address. Version may be a range, a digest or "".
	Repository, Name, Version string
	// At is the line that stands for the chart.
	At render.Spot
}

func (r *Remote) String() string {
	return strings.TrimSuffix(strings.TrimSuffix(render.Public(r.Repository), "/")+"/"+r.Name, "/")
}

func (l *loader) download(r *Remote) (*Chart, error) {
	if l.session.Remote == nil {
		return nil, fmt.Errorf("the chart %s is remote%s", r, render.NeedsOnline)
	}
	packed, err := l.session.Remote.Chart(l.session.Context, r.Repository, r.Name, r.Version)
	if err != nil {
		return nil, err
	}
	files, err := l.unpack(packed.Anchored(packed.Path, r.At))
	if err != nil {
		return nil, err
	}
	return l.assemble(packed.Path, files)
}

// addRemote does what `helm dependency build` would for the dependencies that are not there.
func (l *loader) addRemote(c *Chart) {
	for declared := range c.Dependencies() {
		name, repository := declared.Get("name").Str(), declared.Get("repository").Str()
		isRemote := repository != "" && !strings.HasPrefix(repository, "file://")
		if !isRemote || c.hasSubchart(name) || c.Files[ChartFile].Anchor != nil {
			continue
		}
		sub, err := l.download(&Remote{repository, name, cmp.Or(c.locked(name, repository), declared.Get("version").Str()), declared.Spot()})
		if err != nil {
			c.lacks[name] = err
			continue
		}
		c.Subcharts = append(c.Subcharts, sub)
	}
}

// locked gives the version of a dependency in Chart.lock, or "".
func (c *Chart) locked(name, repository string) string {
	lock := cmp.Or(c.Files["Chart.lock"], c.Files["requirements.lock"])
	if lock == nil {
		return ""
	}
	for entry := range lock.Root().Field("dependencies").Items() {
		if entry.Get("name").Str() == name && entry.Get("repository").Str() == repository {
			return entry.Get("version").Str()
		}
	}
	return ""
}
