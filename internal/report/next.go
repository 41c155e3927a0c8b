package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
)

// nextSteps is the last line of a summary, or "".
func (r *Report) nextSteps() string {
	steps := []string{r.stepForFindings(), r.stepOnline(), r.stepForSchemas(), r.stepForDetails()}
	steps = slices.DeleteFunc(steps, func(step string) bool { return step == "" })
	if len(steps) == 0 {
		return ""
	}
	return "Next: " + strings.Join(steps, "; ") + "."
}

func (r *Report) stepForFindings() string {
	switch c := r.Counts(); {
	case c.Safe > 0 && c.Unsafe > 0:
		return fmt.Sprintf("`kubetrue fix` would repair %d, and %d more with --unsafe", c.Safe, c.Unsafe)
	case c.Safe > 0:
		return fmt.Sprintf("`kubetrue fix` would repair %d", c.Safe)
	case c.Unsafe > 0:
		return fmt.Sprintf("`kubetrue fix --unsafe` would repair %d", c.Unsafe)
	case len(r.Findings) > 0:
		return "`kubetrue explain " + r.shown(1)[0].Rule + "` says more"
	}
	return ""
}

func (r *Report) stepOnline() string {
	var gains []string
	needsOnline := func(u finding.Unchecked) bool { return strings.HasSuffix(u.Message, finding.NeedsOnline) }
	if remote := r.countUnchecked(needsOnline); remote > 0 {
		gains = append(gains, "download the sources of "+rule.Plural(remote, "target"))
	}
	if len(r.Unknown) > 0 && r.MayGoOnline {
		gains = append(gains, "look for the schemas")
	}
	if gains == nil {
		return ""
	}
	return "--online would " + strings.Join(gains, " and ")
}

func (r *Report) stepForSchemas() string {
	switch {
	case len(r.Unknown) == 0:
		return ""
	case r.MayGoOnline:
		return "--crds takes your own"
	}
	return "supply the schemas with --crds, --cluster or --schema-location"
}

func (r *Report) stepForDetails() string {
	reached, branches := r.branches()
	if r.Verbose || len(r.Unchecked) == 0 && reached == branches {
		return ""
	}
	return "--verbose lists what was not checked"
}
