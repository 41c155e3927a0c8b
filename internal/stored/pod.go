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
	grace := spec.get("terminationGracePeriodSeconds")
	if seconds, isWhole := grace.Int(); isWhole && seconds < 0 && p.release >= 27 {
		grace.Text = "1"
	}
	hostPorts(spec)
	for _, c := range spec.items("containers", "initContainers") {
		resources := c.at("resources")
		resources.mirrorEntries("requests", resources.at("limits"))
	}
}

func podSpec(p part) {
	// serviceAccount is an old name of the same field, and the new one wins.
	p.mirror("serviceAccountName", p.at("serviceAccount").node)
	if name := p.at("serviceAccountName").node; name != nil {
		p.noteCopy(p.replace("serviceAccount", name), name)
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
	const lowerCase = "abcdefghijklmnopqrstuvwxyz0123456789._-/"
	host, repository, hasSlash := strings.Cut(name, "/")
	if !hasSlash {
		host, repository = "docker.io/library", name
	}
	isHost := !strings.ContainsAny(host, " $<>{}") && strings.Trim(host, ".") != ""
	isRepository := repository != "" && strings.Trim(repository, lowerCase) == ""
	return isHost && isRepository && len(host)+len("/")+len(repository) <= longest
}

func volume(p part) {
	for entry := range p.node.Children() {
		if entry.Name() != "name" {
			return
		}
	}
	p.fill("emptyDir", emptyMap())
}
