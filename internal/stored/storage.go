package stored

// claim mirrors NormalizeDataSources, which a template of a claim does not go through.
func claim(p part) {
	spec := p.at("spec")
	if source := spec.at("dataSource"); source.node != nil && !spec.has("dataSourceRef") && !isClaimOrSnapshot(source) {
		remove(spec.node, "dataSource")
	}
	if p.release < 24 {
		return
	}
	spec.mirror("dataSourceRef", spec.at("dataSource").node)
	if reference := spec.at("dataSourceRef"); !reference.has("namespace") {
		spec.mirror("dataSource", reference.node)
	}
}

func isClaimOrSnapshot(source part) bool {
	isClaim := source.is("apiGroup", "") && source.is("kind", "PersistentVolumeClaim")
	return isClaim || source.is("apiGroup", "snapshot.storage.k8s.io") && source.is("kind", "VolumeSnapshot")
}

func csiDriverSpec(p part) {
	if p.release >= 27 {
		p.fill("seLinuxMount", boolean(false))
	}
}
