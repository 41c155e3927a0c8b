package deployer

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
)

// Installation is what a repository says of the Flux or Argo CD that runs in a cluster. The zero value says nothing.
type Installation struct {
	Major, Minor int
	// gates has those of Flux that are set by name.
	gates [len(gateNames)]Answer
}

const (
	strictVariables = iota
	noDigests
	helm3Defaults
)

var gateNames = [...]string{strictVariables: "StrictPostBuildSubstitutions", noDigests: "DisableChartDigestTracking", helm3Defaults: "UseHelm3Defaults"}

// Answer is one that may not be known.
type Answer uint8

// Maybe is where versions disagree, and the repository names none.
const (
	Maybe Answer = iota
	No
	Yes
)

// IsFrom says whether it is of a version or later.
func (i Installation) IsFrom(major, minor int) Answer {
	switch {
	case i.Major == 0:
		return Maybe
	case i.Major > major || i.Major == major && i.Minor >= minor:
		return Yes
	}
	return No
}

// FailsOnUnset says whether Flux stops at a variable that nothing sets.
func (i Installation) FailsOnUnset() Answer { return cmp.Or(i.gates[strictVariables], i.IsFrom(2, 9)) }

// TracksDigests reports whether Flux puts that of an OCI artifact into its chart's version.
func (i Installation) TracksDigests() bool { return i.gates[noDigests] != Yes }

// PostRendersHooks says whether Flux does so where a HelmRelease names no strategy.
func (i Installation) PostRendersHooks() Answer {
	if i.gates[helm3Defaults] == Yes {
		return No
	}
	return i.IsFrom(2, 9)
}

// Agreed says nothing where some differ. A gate may be set in another file than the version.
func Agreed(all []Installation) (agreed Installation) {
	for _, i := range all {
		if agreed.Major != 0 && i.Major != 0 && (agreed.Major != i.Major || agreed.Minor != i.Minor) {
			return Installation{}
		}
		agreed.Major, agreed.Minor = cmp.Or(i.Major, agreed.Major), cmp.Or(i.Minor, agreed.Minor)
		for gate, answer := range i.gates {
			if answer != Maybe && agreed.gates[gate] != Maybe && answer != agreed.gates[gate] {
				return Installation{}
			}
			agreed.gates[gate] = cmp.Or(answer, agreed.gates[gate])
		}
	}
	return agreed
}

var (
	fluxVersion = lazy.Regexp(`# Flux Version: v(\d+)\.(\d+)` +
		`|app\.kubernetes\.io/part-of: flux\s+(?:\S+: \S+\s+)*?app\.kubernetes\.io/version: "?v(\d+)\.(\d+)` +
		`|\bdistribution:.*\n(?:[ \t]+(?:#|registry:|artifact\w*:|variant:|imagePullSecret:).*\n)*[ \t]+version: ["']?v?(2)\.(\d+)` +
		`|(?m:^[^#\n]*)fluxcd/flux2/\S*?(?:download/|ref=)v(\d+)\.(\d+)`)
	argoVersion = lazy.Regexp(`(?m:^[^#\n]*)argoproj/argocd:v(\d+)\.(\d+)` +
		`|(?m:^[^#\n]*)argoproj/argo-cd(?:/refs/tags/|/|\S*ref=)v(\d+)\.(\d+)` +
		`|(?ms:^appVersion: "?v(\d+)\.(\d+).*^name: argo-cd$)`)
	gateFlag = lazy.Regexp(`(?m)^[^#\n]*--feature-gates=(\S+)`)
)

// InstallationIn reads what the text of one file says of a tool.
func InstallationIn(tool Tool, text string) (i Installation) {
	has := func(word string) bool { return strings.Contains(text, word) }
	switch {
	case tool == ArgoCD && (has("argoproj/argo") || has("name: argo-cd")):
		i.Major, i.Minor = versionIn(text, argoVersion())
	case tool == Flux && (has("Flux Version") || has("part-of: flux") || has("fluxcd/flux2") || has("distribution:") && has("flux")):
		i.Major, i.Minor = versionIn(text, fluxVersion())
	}
	if tool == Flux && has("--feature-gates=") {
		i.readGates(text)
	}
	return i
}

func (i *Installation) readGates(text string) {
	for _, flag := range gateFlag().FindAllStringSubmatch(text, -1) {
		for gate, name := range gateNames {
			if strings.Contains(flag[1], name+"=true") {
				i.gates[gate] = Yes
			} else if strings.Contains(flag[1], name+"=false") {
				i.gates[gate] = No
			}
		}
	}
}

func versionIn(text string, pattern *regexp.Regexp) (major, minor int) {
	groups := slices.DeleteFunc(pattern.FindStringSubmatch(text), func(group string) bool { return group == "" })
	if len(groups) < 3 {
		return 0, 0
	}
	major, _ = strconv.Atoi(groups[1]) // these are digits
	minor, _ = strconv.Atoi(groups[2])
	return major, minor
}
