package remote

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/kubetrue/kubetrue/internal/fetch"
	"github.com/kubetrue/kubetrue/internal/render"
)

// isExact reports whether a version names one release for good.
func isExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil || strings.HasPrefix(version, "sha256:")
}

// choose gives the very version if it is on offer, and else the newest in its range, as Helm does.
func choose(offers []string, versions render.Versions) (string, error) {
	wanted := versions.Range
	filter, err := regexp.Compile(versions.Filter)
	if err != nil {
		return "", fetch.Missing.Because("its filter is no regular expression")
	}
	if slices.Contains(offers, wanted) {
		return wanted, nil
	}
	constraint, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	var best *semver.Version
	for _, offer := range offers {
		version, unreadable := semver.NewVersion(offer)
		core, _, _ := strings.Cut(strings.ReplaceAll(offer, "+", "-"), "-")
		counts := filter.MatchString(offer) && (!versions.NeedsThreeParts || strings.Count(core, ".") == 2)
		fits := counts && err == nil && unreadable == nil && constraint.Check(version)
		if fits && (best == nil || version.GreaterThan(best)) {
			best = version
		}
	}
	if best == nil {
		return "", fetch.Missing.Because("the repository has no version " + cmp.Or(wanted, "at all") + " of it")
	}
	return best.Original(), nil
}
