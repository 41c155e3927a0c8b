package explore

import (
	"errors"
	"maps"
	"slices"

	grouped "github.com/kubetrue/kubetrue/internal/batch"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/flow"
	"github.com/kubetrue/kubetrue/internal/render/helm/helmflag"
	"github.com/kubetrue/kubetrue/internal/render/sandbox"
)

// Result is what came of exploring a chart.
type Result struct {
	Cases []Case
	finding.Exploration
}

// Case is a variant that shows some faults of the chart's.
type Case struct {
	Variant  helmflag.Variant
	Symptoms []Symptom
}

// Inspector judges one document.
type Inspector func(text string) (engine.Inspection, error)

// search is the exploration of one chart.
type search struct {
	*chart
	inspect Inspector
	result  Result
	// printed counts bytes, and budget is the most renders.
	printed, budget int
	// plain is the chart as it is.
	plain helm.Trial
	// needsValues is set where Helm refuses that, so that no other check has seen it.
	needsValues bool
	// err ends it.
	err error

	isOldSchemaFault map[string]bool
	outcomes         map[goalKey]outcome
	blames           map[goalKey]map[Symptom]bool
	verdicts         map[uint64]outcome
	// causes has the fewest settings for each symptom that was narrowed down. harmless has those that were not worth it.
	causes   map[execute.FileID][]*cause
	harmless map[harmless]bool
	// isHidden has the arms that a fault has kept a goal from.
	isHidden map[execute.Arm]bool
}

type cause struct {
	settings settings
	outcome
}

type harmless struct {
	template execute.FileID
	Symptom
}

// Chart explores one from a render with its own values. It gives no result where that fails, whatever is added.
func Chart(r *helm.Rendering, inspect Inspector) (*Result, error) {
	s := &search{
		chart: read(r), inspect: inspect, isOldSchemaFault: map[string]bool{}, outcomes: map[goalKey]outcome{}, verdicts: map[uint64]outcome{},
		causes: map[execute.FileID][]*cause{}, harmless: map[harmless]bool{}, isHidden: map[execute.Arm]bool{},
		blames: map[goalKey]map[Symptom]bool{}, budget: MaxRenders,
	}
	own := slices.DeleteFunc(slices.Clone(s.templates), func(t *template) bool { return !r.IsOwnFile(t.ID) })
	if !s.start() {
		return nil, s.realError()
	}
	goals := s.goalsIn(own)
	s.run(goals)
	// What the text does not tell may have made one goal undo another.
	s.run(slices.DeleteFunc(goals, func(g *goal) bool { return !slices.ContainsFunc(g.arms, s.isMissed) }))
	s.conclude(own)
	s.count(own)
	return &s.result, s.realError()
}

func (s *search) isMissed(arm execute.Arm) bool { return !s.entered[arm] && !s.isHidden[arm] }

func (s *search) realError() error {
	if _, isRefusal := errors.AsType[*sandbox.Refusal](s.err); isRefusal || errors.Is(s.err, errLimit) {
		s.result.IsCutShort = true
		return nil
	}
	return s.err
}

// start looks at the chart as it is.
func (s *search) start() (renders bool) {
	var needed settings
	if needed, renders, s.err = s.complete(nil); !renders || s.templates == nil {
		return false
	}
	trial := s.try(nil)
	if trial.Failure != nil && needed == nil {
		return false
	}
	for _, fault := range trial.SchemaFaults {
		s.isOldSchemaFault[keyOf(fault)] = true
	}
	maps.Copy(s.entered, trial.Arms)
	s.plain, s.needsValues = trial, needed != nil
	return s.err == nil
}

func (s *search) run(goals []*goal) {
	for _, b := range s.pack(goals) {
		s.runBatch(b.goals)
	}
}

func (s *search) runBatch(goals []*goal) {
	for goals = s.withoutHidden(goals); len(goals) > 0 && s.err == nil; {
		byTemplate := grouped.By(goals, func(g *goal) execute.FileID { return g.template })
		var only []execute.FileID
		for _, own := range byTemplate {
			only = append(only, own[0].template)
		}
		all := settingsOf(goals)
		trial, count := s.try(all, only...), len(goals)
		switch {
		case len(trial.SchemaFaults) > 0:
			goals = slices.DeleteFunc(goals, func(g *goal) bool { return g.settings.meetAny(trial.SchemaFaults) })
		case trial.Failure != nil:
			// Helm stops at the first template that fails.
			isFailing := func(g *goal) bool { return g.template == trial.Failure.Root }
			s.sift(slices.DeleteFunc(slices.Clone(goals), func(g *goal) bool { return !isFailing(g) }))
			goals = slices.DeleteFunc(goals, isFailing)
		default:
			for _, own := range byTemplate {
				if s.newsIn(s.outcomeOf(trial, own[0].template), own[0].template, all) != nil {
					s.sift(own)
				}
			}
			return
		}
		if len(goals) == count {
			s.halve(goals)
			return
		}
	}
}

// halve is for a refusal that names nothing of the goals.
func (s *search) halve(goals []*goal) {
	if len(goals) > 1 {
		s.runBatch(goals[:len(goals)/2])
		s.runBatch(goals[len(goals)/2:])
	}
}

func (all settings) meetAny(faults []execute.SchemaFault) bool {
	return slices.ContainsFunc(faults, func(fault execute.SchemaFault) bool {
		return slices.ContainsFunc(all, func(s *setting) bool {
			own := s.steps[1:]
			shared := min(len(own), len(fault.Path))
			isSame := func(a, b string) bool { return a == b || a == flow.Any }
			return s.path.IsValue() && len(own) <= len(fault.Path) && slices.EqualFunc(own[:shared], fault.Path[:shared], isSame)
		})
	})
}

// withoutHidden leaves out the goals that need all the settings of a known fault which hides the rest of their template.
func (s *search) withoutHidden(goals []*goal) []*goal {
	return slices.DeleteFunc(slices.Clone(goals), func(g *goal) bool {
		isHidden := slices.ContainsFunc(s.causesIn(g.template), func(c *cause) bool { return c.isHidden() && g.settings.include(c.settings) })
		for _, arm := range g.arms {
			s.isHidden[arm] = s.isHidden[arm] || isHidden
		}
		return isHidden
	})
}

// causesIn starts with what the template shows by itself.
func (s *search) causesIn(template execute.FileID) []*cause {
	if s.causes[template] == nil {
		own := s.outcomeOf(s.plain, template)
		if s.plain.Failure != nil {
			own = s.look(nil, template)
		}
		own.arms = s.plain.Arms
		s.causes[template] = []*cause{{outcome: own}}
	}
	return s.causes[template]
}

// newsIn gives the symptoms that no known cause among some settings explains.
func (s *search) newsIn(o outcome, template execute.FileID, all settings) (news []Symptom) {
	for _, symptom := range o.symptoms {
		explains := func(c *cause) bool { return c.shows(symptom) && all.include(c.settings) }
		if !s.harmless[harmless{template, symptom}] && !slices.ContainsFunc(s.causesIn(template), explains) {
			news = append(news, symptom)
		}
	}
	return news
}

// sift takes goals of one template, and finds a cause for each new symptom.
func (s *search) sift(goals []*goal) {
	for len(goals) > 0 && s.err == nil {
		template, all := goals[0].template, settingsOf(goals)
		o := s.look(all, template)
		news := s.newsIn(o, template, all)
		if o.isRefused || news == nil {
			return
		}
		if !news[0].hidesOthers() && !s.blamed(all, template)[news[0]] {
			s.harmless[harmless{template, news[0]}] = true
			continue
		}
		culprits, c := s.narrow(goals, news[0])
		s.causes[template] = append(s.causes[template], c)
		others := slices.DeleteFunc(slices.Clone(goals), func(g *goal) bool {
			return g == culprits[len(culprits)-1] || g.settings.include(c.settings)
		})
		switch {
		case c.isHidden():
			s.withoutHidden(goals)
			goals = s.withoutCause(others, c)
		case count(o.symptoms, news[0]) > count(c.symptoms, news[0]):
			s.sift(s.withoutCause(others, c)) // another line has the same symptom
		}
	}
}

// withoutCause is for one that several goals make between them.
func (s *search) withoutCause(goals []*goal, c *cause) []*goal {
	if len(c.settings) == 0 || !settingsOf(goals).include(c.settings) {
		return goals
	}
	last := c.settings[len(c.settings)-1]
	return slices.DeleteFunc(goals, func(g *goal) bool { return slices.Contains(g.settings, last) })
}

func count(symptoms []Symptom, wanted Symptom) int {
	return len(symptoms) - len(slices.DeleteFunc(slices.Clone(symptoms), func(s Symptom) bool { return s == wanted }))
}

// narrow finds the fewest goals that show a symptom, and then the fewest of their settings.
func (s *search) narrow(goals []*goal, symptom Symptom) (culprits []*goal, c *cause) {
	template := goals[0].template
	shows := func(all settings) bool { return s.look(sorted(slices.Clone(all)), template).shows(symptom) }
	culprits = fewest(goals, func(some []*goal) bool { return shows(settingsOf(some)) })
	if !shows(settingsOf(culprits)) {
		culprits = goals
	}
	least := withoutNeedless(settingsOf(culprits), shows)
	c = &cause{least, s.look(least, template)}
	if !c.shows(symptom) {
		c.symptoms = append(slices.Clip(c.symptoms), symptom) // the search has ended
	}
	return culprits, c
}

// fewest takes items that are enough as a whole. Mostly one is, and halving finds it.
func fewest[T any](items []T, areEnough func([]T) bool) []T {
	if len(items) == 1 {
		return items
	}
	first, second := items[:len(items)/2], items[len(items)/2:]
	switch {
	case areEnough(first):
		return fewest(first, areEnough)
	case areEnough(second):
		return fewest(second, areEnough)
	}
	first = fewest(first, func(some []T) bool { return areEnough(slices.Concat(some, second)) })
	second = fewest(second, func(some []T) bool { return areEnough(slices.Concat(first, some)) })
	return slices.Concat(first, second)
}

func withoutNeedless(all settings, areEnough func(settings) bool) settings {
	for i := len(all) - 1; i >= 0; i-- {
		if rest := slices.Delete(slices.Clone(all), i, i+1); areEnough(rest) {
			all = rest
		}
	}
	return all
}

// count takes an arm of a define for reached if any template has led there.
func (s *search) count(own []*template) {
	type state struct{ isEntered, isHidden bool }
	states := map[execute.Arm]state{}
	for _, t := range own {
		for _, way := range t.Ways {
			if arm := (execute.Arm{Branch: way.Arm.Branch, IsTaken: way.Arm.IsTaken}); !way.IsEmpty && !way.Refuses && s.IsOwnFile(arm.Branch.File) {
				states[arm] = state{states[arm].isEntered || s.entered[way.Arm], states[arm].isHidden || s.isHidden[way.Arm]}
			}
		}
	}
	s.result.Branches = len(states)
	for _, state := range states {
		switch {
		case state.isEntered:
			s.result.Reached++
		case state.isHidden:
			s.result.Hidden++
		}
	}
}
