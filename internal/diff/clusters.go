package diff

import "github.com/kubetrue/kubetrue/internal/render"

// aliases leads from one name of a cluster to the next. A cluster is named after a folder, and that may be renamed or split.
type aliases map[render.ClusterID]render.ClusterID

// nameOf gives the same for all names of one cluster.
func (a aliases) nameOf(id render.ClusterID) render.ClusterID {
	if next, isAlias := a[id]; isAlias {
		return a.nameOf(next)
	}
	return id
}

// join takes the clusters of a target and of its twin.
func (a aliases) join(before, after render.ClusterID) {
	before, after = a.nameOf(before), a.nameOf(after)
	if none := (render.ClusterID{}); before != after && before != none && after != none {
		a[before] = after
	}
}
