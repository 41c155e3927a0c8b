package explore

import (
	"errors"
	"slices"

	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file puts each cause to the tests that need further renders.

// conclude makes a case of each cause with a fault of the chart's. Past the limit it still looks at those that were found.
func (s *search) conclude(own []*template) {
	if s.err = s.realError(); s.err != nil {
		return
	}
	s.budget = s.result.Renders + maxRenders/2
	s.printed = 0
	for _, t := range own {
		if s.isUnseen {
			s.causesIn(t.ID)
		}
		for i, c := range s.causes[t.ID] {
			news := slices.DeleteFunc(slices.Clone(c.symptoms), func(symptom Symptom) bool {
				isOld := func(earlier *cause) bool { return earlier.shows(symptom) && c.settings.include(earlier.settings) }
				return i == 0 && !s.isUnseen || slices.ContainsFunc(s.causes[t.ID][:i], isOld) || !s.isChartsFault(t, c, symptom)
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
	// The chart may need what we have taken away.
	if slices.ContainsFunc(c.settings, s.takesAway) {
		return false
	}
	blame := s.blamed(c.settings, t.ID)[symptom]
	if blame == not || blame == perhaps && mayFollowFrom(c.settings, symptom) {
		return false
	}
	return !s.isOfWrongShape(t, c, symptom) && !s.needsSecondValue(t, c, symptom)
}

// mayFollowFrom reports whether a user would see why some settings make no sense, as where all ports are switched off.
func mayFollowFrom(all settings, symptom Symptom) bool {
	if !slices.Contains(ofMeaning, symptom.Rule) {
		return false
	}
	return !all.areBooleans() || symptom.Rule != rule.Reference.Name && !all.onlySwitchOn()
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
	if symptom.Rule == rule.Reference.Name || symptom == goNotation || symptom == failure {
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
