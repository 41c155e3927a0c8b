package engine

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// spot is what a fault is about: a value, or a field that a map lacks.
type spot struct {
	node    *syntax.Node
	missing string
}

func spotOf(f *rule.Fault) spot {
	if f.Missing != nil {
		return spot{f.Node, f.Missing[0]}
	}
	return spot{node: f.Node}
}

// resolve leaves one fault for each cause among those of an object, which come in the order of their stages.
// It is the only place where one fault hides another.
func resolve(faults []rule.Fault) []rule.Fault {
	if len(faults) > 1 {
		hideEchoes(faults)
	}
	faults = slices.DeleteFunc(faults, func(f rule.Fault) bool { return isHidden(&f) || secret.IsEncrypted(f.Node) })
	for i := range faults {
		decode.BlamePlaceholder(&faults[i])
	}
	return faults
}

// withoutTemplateText drops the faults of what Argo CD fills in when it turns an ApplicationSet into Applications.
func withoutTemplateText(s *rule.Subject, faults []rule.Fault) []rule.Fault {
	if s.Kind != "ApplicationSet" {
		return faults
	}
	return slices.DeleteFunc(faults, func(f rule.Fault) bool { return f.Node.Kind == syntax.String && strings.Contains(f.Node.Text, "{{") })
}

func hide(f *rule.Fault)          { f.Rule = nil }
func isHidden(f *rule.Fault) bool { return f.Rule == nil }

func hideEchoes(faults []rule.Fault) {
	first := map[spot]*rule.Fault{}
	// misspelt has the maps with a key that stands for one of their fields.
	misspelt := map[*syntax.Node]bool{}
	homes := homesOf(faults)
	blocked, refused := false, false
	for i := range faults {
		f := &faults[i]
		blocked = blocked || blocksLogic(f)
		refused = refused || f.Severity == rule.Error && !f.IsBackstop
		if decode.IsMisspelling(f) {
			misspelt[f.Node.Parent.Parent] = true
		}
		earlier := first[spotOf(f)]
		switch {
		case f.IsEcho:
			hide(f)
		case (f.Stage == rule.Logic || f.Stage == rule.Admit) && blocked, f.IsBackstop && refused:
			hide(f)
		case f.Stage == rule.Validate && f.Rule == rule.Required && misspelt[f.Node]:
			hide(f)
		case followsFromMisplacing(f, homes):
			hide(f)
		case f.Rule.Aside:
		case earlier == nil || isHidden(earlier):
			first[spotOf(f)] = f
		default:
			weigh(earlier, f)
		}
	}
}

// homesOf gives the maps that lack a key which stands elsewhere, or nil.
func homesOf(faults []rule.Fault) (homes map[*syntax.Node]bool) {
	for i := range faults {
		if f := &faults[i]; f.Home != nil && f.Severity == rule.Error {
			if homes == nil {
				homes = map[*syntax.Node]bool{}
			}
			homes[f.Home] = true
			// A null counts as a field that its map lacks.
			homes[f.Home.Parent] = homes[f.Home.Parent] || !f.Home.IsSet()
		}
	}
	return homes
}

// followsFromMisplacing also takes the faults that are about two fields, of which the misplaced one may be either.
func followsFromMisplacing(f *rule.Fault, homes map[*syntax.Node]bool) bool {
	if homes == nil || f.Home != nil || f.Stage != rule.Validate {
		return false
	}
	isAboutTwo := f.Rule == rule.Reference || f.Rule == rule.DeadName
	isAboutSibling := f.Rule.Name == "conflict" || f.Rule.Name == "no-effect"
	return isAboutTwo || homes[f.Node] || isAboutSibling && homes[f.Node.Parent]
}

// blocksLogic mirrors the server's hasBlockingErr: CEL rules assume what the schema promises.
func blocksLogic(f *rule.Fault) bool {
	isBasic := f.Stage == rule.Decode || f.Rule == rule.Required || f.Rule == rule.Enum || f.TooLong
	return f.Severity == rule.Error && isBasic
}

// weigh decides between two faults at one spot.
func weigh(earlier, later *rule.Fault) {
	switch {
	case later.Stage == rule.Consumer:
		weighConsumer(earlier, later)
	case later.Stage == rule.Decode:
		// The walk says each thing once.
	case earlier.Stage == rule.Decode:
		// The walk knows the cause, and the later pass knows whether the server minds.
		if later.Severity == rule.Error {
			confirm(earlier)
		}
		hide(later)
	case earlier.Severity == rule.Error || later.Severity == rule.Warning:
		hide(later)
	default:
		hide(earlier)
	}
}

func confirm(f *rule.Fault) {
	f.Severity = rule.Error
	if f.Fix != nil && f.Fix.OrRemove {
		f.Remove(rule.Unsafe)
	}
}

// weighConsumer lets a tool's complaint wait for the server's, unless it is graver or has the surer fix.
func weighConsumer(earlier, later *rule.Fault) {
	switch {
	case earlier.Severity == rule.Error, hasSafeFix(earlier):
		hide(later)
	case later.Severity == rule.Error:
	case hasSafeFix(later) && !later.Node.IsSet():
		hide(earlier) // both would remove the same null
	case earlier.Fix != nil:
		hide(later)
	}
}

func hasSafeFix(f *rule.Fault) bool { return f.Fix != nil && f.Fix.Safety == rule.Safe }
