package explore

import (
	"errors"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/rule"
	rules "github.com/kubetrue/kubetrue/internal/rules/chart"
)

// The limits on exploring one chart. They count work and not time, so that each run ends at the same place.
const (
	maxRenders = 2000
	maxPrinted = 256 << 20
	maxSolving = 2_000_000
)

var errLimit = errors.New("the limit on exploring is reached")

// Symptom is what stays the same of a fault while other values come and go.
type Symptom struct{ Rule, Path, Item string }

// SymptomOf gives that of a finding.
func SymptomOf(f *finding.Finding) Symptom {
	switch gist := f.Gist(); f.Rule {
	case unreadable.Rule, failure.Rule, goNotation.Rule:
		return Symptom{Rule: f.Rule}
	default:
		return Symptom{f.Rule, gist.Path, gist.Item}
	}
}

var (
	failure    = Symptom{Rule: "render"}
	unreadable = Symptom{Rule: "syntax"}
	goNotation = Symptom{Rule: rules.GoValue.Name}
)

func (s Symptom) parent() string {
	path, _, _ := strings.Cut(s.Path, `["`)
	if path == s.Path {
		path = path[:max(strings.LastIndexByte(path, '.'), 0)]
	}
	return path
}

// hidesOthers reports whether a template that has it shows nothing else.
func (s Symptom) hidesOthers() bool { return s == failure || s == unreadable }

// outcome is what one template has given.
type outcome struct {
	// symptoms has those that may be the chart's fault, the hiding ones first.
	symptoms []Symptom
	// errors has all.
	errors []Symptom
	// arms is kept only for a template that was rendered alone.
	arms map[execute.Arm]bool
	// isRefused is set where the chart's schema does not take the values.
	isRefused bool
}

func (o outcome) shows(s Symptom) bool { return slices.Contains(o.symptoms, s) }

func (o outcome) isHidden() bool { return len(o.symptoms) > 0 && o.symptoms[0].hidesOthers() }

// try renders some templates. After an error it renders nothing, and gives what a chart without faults would.
func (s *search) try(all settings, only ...execute.FileID) (trial helm.Trial) {
	if s.err == nil && (s.result.Renders >= s.budget || s.printed > maxPrinted) {
		s.err = errLimit
	}
	if s.err != nil {
		return trial
	}
	s.result.Renders++
	trial, s.err = s.Try(s.variantOf(all), only)
	trial.SchemaFaults = slices.DeleteFunc(trial.SchemaFaults, func(f execute.SchemaFault) bool { return s.isOldSchemaFault[keyOf(f)] })
	if len(trial.SchemaFaults) == 0 {
		maps.Copy(s.entered, trial.Arms)
	}
	return trial
}

// look renders one template, once for the same settings.
func (s *search) look(all settings, template execute.FileID) outcome {
	key := goalKey{template, all.key()}
	o, isKnown := s.outcomes[key]
	if !isKnown {
		trial := s.try(all, template)
		o = s.outcomeOf(trial, template)
		o.arms = trial.Arms
		s.outcomes[key] = o
	}
	return o
}

var listOfTwo = lazy.Regexp(`\[[\w./:-]+ [\w./:-]+\]`)

// goListsIn looks for those that we have made up. A map in Go's notation counts only where it is refused, since we may have guessed its shape.
func (c *chart) goListsIn(text string) (symptoms []Symptom) {
	for line := range strings.Lines(text) {
		if strings.Contains(line, "[") && c.goLists[listOfTwo().FindString(line)] {
			symptoms = append(symptoms, goNotation)
		}
	}
	return symptoms
}

func (s *search) outcomeOf(trial helm.Trial, template execute.FileID) (o outcome) {
	o.isRefused = len(trial.SchemaFaults) > 0
	if trial.Failure != nil {
		o.symptoms, o.errors = []Symptom{failure}, []Symptom{failure}
	}
	for _, text := range trial.Texts[template] {
		own := s.outcomeOfText(text)
		o.symptoms, o.errors = append(o.symptoms, own.symptoms...), append(o.errors, own.errors...)
	}
	if o.shows(unreadable) {
		o.symptoms = slices.Insert(o.symptoms, 0, unreadable)
	}
	return o
}

var seed = maphash.MakeSeed()

func (s *search) outcomeOfText(text string) outcome {
	s.printed += len(text)
	key := maphash.String(seed, text)
	o, isKnown := s.verdicts[key]
	if isKnown {
		return o
	}
	found, err := s.inspect(text)
	s.err = errors.Join(s.err, err)
	for i := range found.Findings {
		symptom := SymptomOf(&found.Findings[i])
		if found.Findings[i].Severity == rule.Error {
			o.errors = append(o.errors, symptom)
		}
		if isSuspect(&found.Faults[i]) {
			o.symptoms = append(o.symptoms, symptom)
		}
	}
	o.symptoms = append(o.symptoms, s.goListsIn(text)...)
	s.verdicts[key] = o
	return o
}

func keyOf(f execute.SchemaFault) string { return strings.Join(f.Path, ".") + " " + f.Message }
