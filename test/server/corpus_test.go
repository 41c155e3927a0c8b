package server_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/test/tools"
)

func corpusCRDs(samples []tools.Sample) (crds []string) {
	for _, sample := range samples {
		if sample.Kind == "CustomResourceDefinition" {
			crds = append(crds, sample.Text)
		}
	}
	return crds
}

func TestCorpusGetsTheServersVerdict(t *testing.T) {
	samples := tools.Corpus(t)
	e := newEngine(t, newest, corpusCRDs(samples)...)
	accepted, flagged, refused := 0, 0, 0
	for _, sample := range samples {
		e.Fix = sample.Verdict == "accepted"
		result := judge(t, e, sample.Text)
		switch problem := firstError(result); {
		case sample.Verdict == "accepted":
			accepted++
			if slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return f.Rule != "deprecated" }) {
				flagged++
			}
			if problem != nil || result.Fixed > 0 {
				t.Errorf("%s is accepted, but has %d fixes and the error %+v", sample.Name, result.Fixed, problem)
			}
		case sample.Verdict == "foreign" || sample.Verdict == "syntax":
			if result.Skipped != 1 || len(result.Findings) > 0 {
				t.Errorf("%s is no object, or a template, but gives %+v", sample.Name, result)
			}
		case strings.HasSuffix(sample.Kind, "List"):
			// The server serves no lists, but kubectl sends their items.
			if problem != nil || result.Documents == 0 {
				t.Errorf("%s gives %+v", sample.Name, result)
			}
		default:
			refused++
			if problem == nil {
				t.Errorf("%s is refused with %s, and has no error", sample.Name, sample.Verdict)
			}
		}
	}
	t.Logf("%d of %d accepted documents have a finding other than deprecated; %d are refused or unserved", flagged, accepted, refused)
	if flagged*100 > 3*accepted || refused == 0 {
		t.Error("more than 3% of the accepted documents have a finding")
	}
}
