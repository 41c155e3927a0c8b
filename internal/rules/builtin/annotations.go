package builtin

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

const (
	podSeccomp        = "seccomp.security.alpha.kubernetes.io/pod"
	containerSeccomp  = "container.seccomp.security.alpha.kubernetes.io/"
	containerAppArmor = "container.apparmor.security.beta.kubernetes.io/"
)

// podAnnotations has those that the server reads, of a Pod or a template.
func podAnnotations(all, spec field) {
	for annotation := range all.entries() {
		key, text := annotation.node.Name(), annotation.text()
		if !strings.Contains(key, "kubernetes.io/") {
			continue
		}
		oldPodAnnotation(annotation, spec)
		switch {
		case key == "kubernetes.io/config.mirror":
			annotation.key().forbiddenIf(spec.get("nodeName").isUnset(), "without a nodeName")
		case key == "scheduler.alpha.kubernetes.io/tolerations" && text != "":
			err := json.Unmarshal([]byte(text), new([]map[string]json.RawMessage))
			annotation.invalidIf(err != nil, "must be a list of tolerations in JSON")
		case key == "controller.kubernetes.io/pod-deletion-cost":
			_, err := strconv.ParseInt(text, 10, 32)
			isPadded := strings.HasPrefix(text, "+") || len(text) > 1 && text[0] == '0'
			annotation.invalidIf(annotation.isString() && (err != nil || isPadded), `must be a 32-bit integer, with no "+" or 0 before it`)
		case key == podSeccomp, strings.HasPrefix(key, containerSeccomp):
			seccompAnnotation(annotation, profileFor(key, spec, "seccompProfile"))
		case strings.HasPrefix(key, containerAppArmor):
			appArmorAnnotation(annotation, spec)
		}
	}
}

// containerNamed gives a silent field if there is none.
func containerNamed(spec field, name string) field {
	for c := range containersOf(spec) {
		if c.get("name").text() == name {
			return c
		}
	}
	return spec.silent()
}

// profileFor gives the field that has replaced an annotation.
func profileFor(key string, spec field, name string) field {
	if key != podSeccomp {
		_, container, _ := strings.Cut(key, "/")
		spec = containerNamed(spec, container)
	}
	return spec.ptr("securityContext").ptr(name)
}

// asAnnotation spells a profile in the old way.
func asAnnotation(profile field) string {
	switch profile.get("type").text() {
	case "Unconfined":
		return "unconfined"
	case "RuntimeDefault":
		return "runtime/default"
	}
	return "localhost/" + profile.ptr("localhostProfile").text()
}

func seccompAnnotation(annotation, profile field) {
	text := strings.Replace(annotation.text(), "docker/default", "runtime/default", 1)
	path, isLocal := strings.CutPrefix(text, "localhost/")
	isValid := isLocal && subPath.matches(path) || text == "runtime/default" || text == "unconfined"
	annotation.invalidIf(!isValid, "must be runtime/default, unconfined, or localhost/ and a relative path")
	annotation.conflictIf(profile.isSet() && asAnnotation(profile) != text, "must name the same profile as seccompProfile")
}

func appArmorAnnotation(annotation, spec field) {
	key, text := annotation.node.Name(), annotation.text()
	if !containerNamed(spec, strings.TrimPrefix(key, containerAppArmor)).isSet() {
		annotation.key().fail(rule.Reference, "is for none of the Pod's containers")
	}
	isValid := text == "" || text == "runtime/default" || text == "unconfined" || strings.HasPrefix(text, "localhost/")
	annotation.invalidIf(!isValid && annotation.node.Kind == syntax.String, "must be runtime/default, unconfined, or localhost/ and a name")
	profile := profileFor(key, spec, "appArmorProfile")
	// In a Pod, the server first gives the container the annotation's profile.
	if profile.isUnset() && annotation.subject.Kind != "Pod" {
		profile = spec.ptr("securityContext").ptr("appArmorProfile")
	}
	annotation.since(30).conflictIf(profile.isSet() && asAnnotation(profile) != text, "must name the same profile as appArmorProfile")
}
