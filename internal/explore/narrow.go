package explore

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
)

// This file finds the fewest settings that cause a symptom.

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
		if !news[0].hidesOthers() && s.blamed(all, template)[news[0]] == not {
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
