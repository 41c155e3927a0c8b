package stored

import (
	"path"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// pod has the defaults that a template does not get.
func pod(p part) {
	spec := p.at("spec")
	spec.fill("enableServiceLinks", boolean(true))
	hostPorts(spec)
	for _, c := range spec.items("containers", "initContainers") {
		resources := c.at("resources")
		resources.mirrorEntries("requests", resources.at("limits"))
	}
}

func podSpec(p part) {
	// serviceAccount is an old name of the same field, and the new one wins.
	p.mirror("serviceAccountName", p.at("serviceAccount").node)
	if name := p.at("serviceAccountName").node; name != nil && !syntax.Equal(name, p.get("serviceAccount")) {
		remove(p.node, "serviceAccount")
		p.mirror("serviceAccount", name)
	}
	if p.release < 28 {
		hostPorts(p)
	}
}

func hostPorts(spec part) {
	if !spec.get("hostNetwork").True() {
		return
	}
	for _, c := range spec.items("containers", "initContainers") {
		for _, port := range c.items("ports") {
			port.mirror("hostPort", port.at("containerPort").node)
		}
	}
}

func container(p part) {
	image := p.get("image")
	p.derive("imagePullPolicy", pullPolicyOf(image.Str()), image)
}

func imageVolume(p part) {
	image := p.get("reference")
	p.derive("pullPolicy", pullPolicyOf(image.Str()), image)
}

func pullPolicyOf(image string) *syntax.Node {
	name, _, hasDigest := strings.Cut(image, "@")
	_, tag, hasTag := strings.Cut(path.Base(name), ":")
	isLatest := tag == "latest" || !hasTag && !hasDigest
	if isLatest && isImageName(strings.TrimSuffix(name, ":latest")) {
		return text("Always")
	}
	return text("IfNotPresent")
}

// isImageName tells the usual mistakes and placeholders, in which the server finds no tag at all.
func isImageName(name string) bool {
	const longest = 255
	_, repository, hasHost := strings.Cut(name, "/")
	if !hasHost {
		repository = name
	}
	isOdd := strings.ContainsAny(name, " $<>{}") || strings.Trim(repository, "abcdefghijklmnopqrstuvwxyz0123456789._-/") != ""
	return repository != "" && len(name) <= longest && !isOdd
}

func volume(p part) {
	for entry := range p.node.Children() {
		if entry.Name() != "name" {
			return
		}
	}
	p.fill("emptyDir", emptyMap())
}
