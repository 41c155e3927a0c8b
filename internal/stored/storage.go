package stored

// claim mirrors NormalizeDataSources, which a template of a claim does not go through.
func claim(p part) {
	spec := p.at("spec")
	if p.release < 24 {
		return
	}
	spec.mirror("dataSourceRef", spec.at("dataSource").node)
	if reference := spec.at("dataSourceRef"); !reference.has("namespace") {
		spec.mirror("dataSource", reference.node)
	}
}

func csiDriverSpec(p part) {
	if p.release >= 27 {
		p.fill("seLinuxMount", boolean(false))
	}
}
