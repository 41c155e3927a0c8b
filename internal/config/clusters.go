package config

import (
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Cluster gives a name to all that starts at some paths, or goes to a destination.
type Cluster struct {
	Name string
	// Paths are absolute.
	Paths       []string
	Destination string
	// Release is 0 if it is not set.
	Release schema.Release
}

func (r *reader) cluster(n *syntax.Node, dir string) Cluster {
	r.keys(n, "name", "paths", "destination", "kubeVersion")
	c := Cluster{Name: r.oneText(n.Get("name"), anyText), Destination: r.oneText(n.Get("destination"), anyText), Release: r.release(n.Get("kubeVersion"))}
	for _, path := range r.texts(n.Get("paths"), r.existing) {
		c.Paths = append(c.Paths, disk.Absolute(dir, path))
	}
	if c.Name == "" || c.Paths == nil && c.Destination == "" {
		r.fail(n, "an entry of clusters needs a name, and paths or a destination")
	}
	return c
}
