package builtin

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

const podSecurityPrefix = "pod-security.kubernetes.io/"

var (
	podSecurityModes    = []string{"enforce", "audit", "warn"}
	podSecurityVersions = []string{"enforce-version", "audit-version", "warn-version"}
)

// podSecurityLabels follows PolicyToEvaluate of the admission plugin, which is on by default from 1.23.
func podSecurityLabels(labels field) {
	for label := range labels.since(23).entries() {
		name, hasPrefix := strings.CutPrefix(label.node.Name(), podSecurityPrefix)
		switch {
		case !hasPrefix, !label.isString():
			// kubectl apply drops a null.
		case slices.Contains(podSecurityModes, name):
			podSecurityLevel(label)
		case slices.Contains(podSecurityVersions, name):
			podSecurityVersion(label)
		default:
			misspeltPodSecurityLabel(label, name)
		}
	}
}

func podSecurityLevel(label field) {
	levels := []string{"privileged", "baseline", "restricted"}
	meant := schema.Nearest(label.text(), slices.Clone(levels))
	isMisspelt := meant != "" && !strings.EqualFold(meant, label.text())
	if !isMisspelt {
		label.enum(levels...)
		return
	}
	label.report(rule.Enum, label.shown()+" must be "+rule.OneOf(levels)).ReplaceString(rule.Unsafe, meant)
}

func podSecurityVersion(label field) {
	meant := meantPodSecurityVersion(label.text())
	if meant != "" && meant == label.text() {
		return
	}
	fault := label.report(rule.InvalidValue, label.shown()+" must be latest, or such as v1.34")
	if meant != "" {
		fault.ReplaceString(rule.Safe, meant)
	}
}

// meantPodSecurityVersion gives the server's spelling of a version, or "". A policy is the same in all patch releases.
func meantPodSecurityVersion(text string) string {
	text = strings.ToLower(text)
	if text == "latest" {
		return text
	}
	rest, isFirstMajor := strings.CutPrefix(strings.TrimPrefix(text, "v"), "1.")
	digits, patch, hasPatch := strings.Cut(rest, ".")
	minor, err := strconv.Atoi(digits)
	isMinor := err == nil && minor >= 0 && strconv.Itoa(minor) == digits
	if !isFirstMajor || !isMinor || hasPatch && !syntax.IsDigits(patch) {
		return ""
	}
	return "v1." + digits
}

// misspeltPodSecurityLabel only warns, since the server takes any other label under the prefix.
func misspeltPodSecurityLabel(label field, name string) {
	meant := schema.Nearest(name, slices.Concat(podSecurityModes, podSecurityVersions))
	if meant != "" {
		label.subject.Warnf(noEffect, label.node.Key, "Pod Security does not read the label %s; did you mean %s?", rule.Show(label.node.Key), podSecurityPrefix+meant)
	}
}
