package diff

import (
	"slices"

	"github.com/kubetrue/kubetrue/internal/render"
)

// A target is lost to a plan where what would lead to it cannot be read. It is then neither gone nor new.

func (c *Comparison) leaveOutLost() {
	for _, pair := range c.couples {
		v := pair.newest()
		if v.other() != nil || pair.isStandby || !c.isLost(v.Target, v.side) {
			continue
		}
		why := "what leads to it can no longer be read"
		if v.side == c.today {
			why = "what leads to it cannot be read at " + c.past.Name
		}
		pair.drop(gap{home: v.Home(), what: "not compared", why: why})
	}
}

// isLost takes a target that the other side lacks.
func (c *Comparison) isLost(t *render.Target, s *side) bool {
	if s.other.Inventory.Settings.Excludes(t.Home()) || c.hasFailureAt(t.Home(), s.other) {
		return true
	}
	pointer := t.Pointer()
	if pointer == nil {
		return false
	}
	if pointer.Target == nil {
		file, err := s.other.Outputs.Files.Read(pointer.Path)
		return err == nil && render.SyntaxFault(file.Documents()) != nil
	}
	holder := s.couples[pointer.Target].versionOn(s.other)
	if holder == nil {
		return c.isLost(pointer.Target, s)
	}
	return holder.output != nil && (holder.output.Failure != nil || holder.output.WhyPartial() != "" && holder.other().output.WhyPartial() == "")
}

// hasFailureAt reports whether a file asks for a target without a twin that fails, as a helmfile does that cannot be read.
func (c *Comparison) hasFailureAt(home string, s *side) bool {
	return slices.ContainsFunc(s.Plan.Readers(home), func(t *render.Target) bool {
		v := s.couples[t].versionOn(s)
		if v == nil || v.other() != nil || t.Pointer() != nil || t.Home() != home {
			return false
		}
		output, err := s.Outputs.Of(t)
		return err == nil && output.Failure != nil
	})
}
