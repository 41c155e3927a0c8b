package explore

import (
	"errors"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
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
	losesObject := f.Rule == decode.DuplicateKey && f.Node.Text == "kind" && f.Node.IsKey() && f.Node.Parent.Parent.Parent == nil
	return isKnown && f.Severity == rule.Error && !f.IsOfOtherRelease || losesObject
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

// blame is how likely a fault is the chart's.
type blame uint8

const (
	not blame = iota
	perhaps
	// surely is for what a template has spoiled, and for a field that it has nowhere and that the server once had a default for.
	surely
)

// blamed traces the faults of one template.
func (s *search) blamed(all settings, template execute.FileID) map[Symptom]blame {
	key := goalKey{template, all.key()}
	if s.blames[key] != nil || s.err != nil {
		return s.blames[key]
	}
	s.result.Renders += 2
	output, err := s.Sample(s.variantOf(all), template)
	if s.err = err; err != nil {
		return nil
	}
	blamed := map[Symptom]blame{goNotation: perhaps}
	if f := output.Failure; f != nil && BlamesFor(f) && (f.IsMisprinted || all.onlySwitchOn()) {
		blamed[failure] = perhaps
	}
	for index := range output.Documents {
		s.blameIn(output, index, blamed)
	}
	s.blames[key] = blamed
	return blamed
}

func (s *search) blameIn(output *render.Output, index int, blamed map[Symptom]blame) {
	found, err := s.inspect(output.Documents[index].Text)
	s.err = errors.Join(s.err, err)
	for i := range found.Faults {
		fault, symptom := &found.Faults[i], SymptomOf(&found.Findings[i])
		if !isSuspect(fault) {
			continue
		}
		switch origin := output.Trace(render.ClueOf(index, found.Document, fault, found.Edits[i])); {
		case !Blames(fault, origin):
		case helm.HasGoMap(fault.Node.Text) && slices.Contains(ofMeaning, symptom.Rule):
			blamed[symptom] = max(blamed[symptom], perhaps) // our values may have chosen a form in which the user gives a text
		case origin.IsMisprinted, fault.Missing != nil && fault.Fix != nil:
			blamed[symptom] = surely
		default:
			blamed[symptom] = max(blamed[symptom], perhaps)
		}
	}
}
