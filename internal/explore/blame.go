package explore

import (
	"errors"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file tells a fault of the chart's from one of the values that we have made up.

var (
	// ofReading are the rules that look at one value, so that no other can excuse their faults.
	ofReading = []string{
		"syntax", "unknown-field", "field-name", "api-version", "string-wanted", "number-wanted", "boolean-wanted", "int-or-string", "wrong-type", "quantity",
	}
	// ofMeaning count only where nothing but switches has led to them.
	ofMeaning = []string{"reference", "required", "enum", "invalid-value"}
)

func isSuspect(f *rule.Fault) bool {
	isKnown := slices.Contains(ofReading, f.Rule.Name) || slices.Contains(ofMeaning, f.Rule.Name)
	return isKnown && f.Severity == rule.Error && !f.IsOfOtherRelease
}

// Blames reports whether a fault in a chart that is explored may be the chart's own.
func Blames(f *rule.Fault, origin render.Origin) bool {
	switch {
	case !isSuspect(f):
		return false
	case f.Rule.Name == unreadable.Rule:
		return true
	case f.Rule == rule.Required:
		return !origin.IsAssigned && isNeverWritten(f, origin.At)
	case !origin.IsAssigned:
		// In a chart's own values, a zero is often its word for "not set".
		return origin.IsLiteral || f.Stage == rule.Decode || f.Node.Text != "0"
	case f.Node.IsScalar() && !f.Node.IsKey() && f.Node.Kind != syntax.String:
		return origin.IsMisprinted && takesFreeText(f.Node)
	}
	return origin.IsMisprinted
}

// isNeverWritten reports whether a template has no branch with a field, or takes it from an item of a list that lacks it.
func isNeverWritten(f *rule.Fault, at render.Spot) bool {
	if f.Missing != nil {
		return helm.IsInTemplates(at.File.Path) && !strings.Contains(at.File.Text, f.Missing[len(f.Missing)-1]+":")
	}
	line, _, _ := strings.Cut(at.File.Text[at.Start:], "\n")
	return f.Node.Kind == syntax.Null && strings.Contains(line, "{{") && !strings.Contains(line, ".Values")
}

// takesFreeText reports whether a user may well want a number or a boolean there, as text.
func takesFreeText(n *syntax.Node) bool {
	holder, isSecret := n.Parent.Name(), n.Parent.Parent.Get("kind").Str() == "Secret"
	return n.Name() == "value" || slices.Contains([]string{"labels", "matchLabels", "annotations", "nodeSelector", "stringData"}, holder) || holder == "data" && !isSecret
}

// BlamesFor is Blames for a failure.
func BlamesFor(f *render.Failure) bool {
	return render.Weigh(f.Cause, render.Explored) == render.Fails && !f.IsInValue && (f.IsMisprinted || !f.IsAssigned)
}

// blamed traces the faults of one template.
func (s *search) blamed(all settings, template execute.FileID) map[Symptom]bool {
	key := goalKey{template, all.key()}
	if s.blames[key] != nil || s.err != nil {
		return s.blames[key]
	}
	s.result.Renders += 2
	output, err := s.Sample(s.variantOf(all), template)
	if s.err = err; err != nil {
		return nil
	}
	blamed := map[Symptom]bool{goNotation: true}
	if f := output.Failure; f != nil {
		blamed[failure] = BlamesFor(f) && (f.IsMisprinted || all.onlySwitchOn())
	}
	for index, document := range output.Documents {
		found, err := s.inspect(document.Text)
		s.err = errors.Join(s.err, err)
		for i := range found.Faults {
			if fault := &found.Faults[i]; isSuspect(fault) && Blames(fault, output.Trace(render.ClueOf(index, found.Document, fault, found.Edits[i]))) {
				blamed[SymptomOf(&found.Findings[i])] = true
			}
		}
	}
	s.blames[key] = blamed
	return blamed
}

// conclude makes a case of each cause with a fault of the chart's. Past the limit it still looks at those that were found.
func (s *search) conclude(own []*template) {
	if s.err = s.realError(); s.err != nil {
		return
	}
	s.budget = s.result.Renders + MaxRenders/2
	s.printed = 0
	for _, t := range own {
		if s.needsValues {
			s.causesIn(t.ID)
		}
		for i, c := range s.causes[t.ID] {
			news := slices.DeleteFunc(slices.Clone(c.symptoms), func(symptom Symptom) bool {
				isOld := func(earlier *cause) bool { return earlier.shows(symptom) && c.settings.include(earlier.settings) }
				return i == 0 && !s.needsValues || slices.ContainsFunc(s.causes[t.ID][:i], isOld) || !s.isChartsFault(t, c, symptom)
			})
			// The fields of one item that has slipped are one fault.
			news = slices.CompactFunc(news, func(a, b Symptom) bool {
				return a.Rule == "unknown-field" && a.Rule == b.Rule && a.parent() == b.parent()
			})
			if len(news) > 0 {
				s.addCase(c.settings, news)
			}
		}
	}
}

func (s *search) isChartsFault(t *template, c *cause, symptom Symptom) bool {
	switch {
	case slices.Contains(ofMeaning, symptom.Rule) && !c.settings.areBooleans():
		return false
	case slices.Contains(ofMeaning, symptom.Rule) && symptom.Rule != rule.Reference.Name && !c.settings.onlySwitchOn():
		return false // one cannot switch off every port
	case slices.ContainsFunc(c.settings, s.takesAway):
		return false // the chart may need what we have taken away
	}
	return s.blamed(c.settings, t.ID)[symptom] && !s.isOfWrongShape(t, c, symptom) && !s.needsSecondValue(t, c, symptom)
}

func (c *chart) takesAway(s *setting) bool {
	return s.value.isBlank() && !c.world.at(s.steps).isBlank()
}

// isOfWrongShape reports whether the template does well with a value of another shape, where nothing has settled that.
func (s *search) isOfWrongShape(t *template, c *cause, symptom Symptom) bool {
	isAtItsPlace := func(other Symptom) bool { return other.Path == symptom.Path || other.hidesOthers() }
	for _, own := range c.settings {
		for _, other := range s.otherReadings(own, symptom) {
			o := s.look(c.settings.and(other), t.ID)
			if !o.isRefused && !o.shows(symptom) && !slices.ContainsFunc(o.errors, isAtItsPlace) {
				return true
			}
		}
	}
	return false
}

// needsSecondValue reports whether the fault goes once the values are filled in that the chart leaves blank.
func (s *search) needsSecondValue(t *template, c *cause, symptom Symptom) bool {
	if symptom.Rule == rule.Reference.Name || symptom == goNotation {
		return false
	}
	isOfMeaning := slices.Contains(ofMeaning, symptom.Rule)
	start := solution{settings: c.settings, world: c.settings.over(s.world)}
	filled := start
	for _, taking := range t.Takings {
		path := t.scope.absolute(taking.Path)
		// What the chart's own item lacks is not left to the user.
		isLacking := slices.Contains(path.Steps(), flow.Any) && start.world.at(path.Steps()) == nil
		// A value that opens a branch may only lead past the fault.
		isMerelyPrinted := isOnTheWay(taking, c.arms) && s.isMerelyPrinted(path, start.world)
		if !isLacking && slices.Contains(worthFilling, taking.By) && (isOfMeaning || isMerelyPrinted) {
			filled = s.supply(filled, path)
		}
	}
	o := s.look(filled.settings, t.ID)
	return !o.shows(symptom) && (isOfMeaning || !o.isHidden())
}

func (c *chart) isMerelyPrinted(path flow.Path, world *value) bool {
	d := c.draftAt(path, world.at(path.Steps()))
	return !d.isTested && d.words == nil && d.kind() < syntax.Map
}

func (s *search) addCase(least settings, symptoms []Symptom) {
	whole, isAccepted, err := s.complete(least)
	if s.err = errors.Join(s.err, err); isAccepted {
		s.result.Cases = append(s.result.Cases, Case{s.variantOf(whole), symptoms})
	}
}
