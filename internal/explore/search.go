package explore

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/batch"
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
	// isUnseen is set where no other check has seen that, as where Helm refuses it.
	isUnseen bool
	// err ends it.
	err error

	isOldSchemaFault map[string]bool
	outcomes         map[goalKey]outcome
	blames           map[goalKey]map[Symptom]blame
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
// With a path, it takes only that subchart, which no other check has seen.
func Chart(r *helm.Rendering, within []string, inspect Inspector) (*Result, error) {
	s := &search{
		chart: read(r), inspect: inspect, isOldSchemaFault: map[string]bool{}, outcomes: map[goalKey]outcome{}, verdicts: map[uint64]outcome{},
		causes: map[execute.FileID][]*cause{}, harmless: map[harmless]bool{}, isHidden: map[execute.Arm]bool{},
		blames: map[goalKey]map[Symptom]blame{}, budget: maxRenders,
	}
	own := slices.DeleteFunc(slices.Clone(s.templates), func(t *template) bool {
		return !r.IsOwnFile(t.ID) || !strings.HasPrefix(string(t.scope), string(flow.PathOf(within...)))
	})
	if !s.start() {
		return nil, s.realError()
	}
	s.isUnseen = s.isUnseen || within != nil
	goals := s.goalsIn(own)
	s.result.IsCutShort = s.solving > maxSolving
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
	s.plain, s.isUnseen = trial, needed != nil
	return s.err == nil
}

func (s *search) run(goals []*goal) {
	for _, b := range s.pack(goals) {
		s.runLoad(b.goals)
	}
}

func (s *search) runLoad(goals []*goal) {
	for goals = s.withoutHidden(goals); len(goals) > 0 && s.err == nil; {
		byTemplate := batch.By(goals, func(g *goal) execute.FileID { return g.template })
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
		s.runLoad(goals[:len(goals)/2])
		s.runLoad(goals[len(goals)/2:])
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
