package flux

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// substitution is a build with its variables put in.
type substitution struct {
	render.Tracer
	*variables
	// before has the documents that it has changed, as they were.
	before map[int]func() render.Value
}

func (v *variables) substitute(output *render.Output, failsOnUnset func() deployer.Answer) {
	build := output.Tracer
	s := &substitution{Tracer: build, variables: v, before: map[int]func() render.Value{}}
	output.Tracer = s
	if failure := v.misnamed(); failure != nil && output.Documents != nil {
		output.Documents, output.Failure = nil, failure
	}
	for index := range output.Documents {
		document := &output.Documents[index]
		if !strings.Contains(document.Text, "${") || document.SchemaOnly {
			continue
		}
		built := *document
		before := sync.OnceValue(func() render.Value { return built.Through(build, index) })
		if strings.Contains(built.Text, substituteKey) && isDisabled(before().Node) {
			continue
		}
		expanded, err := v.expand(document.Text)
		if err != nil {
			at := s.firstWith(before(), func(n *syntax.Node) bool { return s.fails(n.Text) })
			output.Documents = nil
			output.Failure = render.FailHarmlessly(render.Broken, at.Spot(), `Flux cannot read a "${" here; write "$${" for one that is no variable`)
			return
		}
		if expanded.unset != nil {
			// An output depends on that answer, so it is asked now.
			answer := failsOnUnset()
			output.LateSlips = append(output.LateSlips, func() []render.Slip { return v.slipsIn(before(), answer) })
		}
		s.before[index] = before
		document.Text, document.HasUnknowns, document.Reads = expanded.text, expanded.hasUnknowns, nil
	}
}

// slipsIn tells of each variable in an object that nothing sets.
func (v *variables) slipsIn(object render.Value, failsOnUnset deployer.Answer) (slips []render.Slip) {
	effect := map[deployer.Answer]string{
		deployer.Yes: "Flux fails the build", deployer.No: "Flux puts in no text", deployer.Maybe: "Flux puts in no text, and from 2.9 on fails the build",
	}[failsOnUnset]
	for n := range object.All() {
		if !strings.Contains(n.Text, "${") {
			continue
		}
		isProse := n.Name() == "description" && object.Get("kind").Str() == "CustomResourceDefinition"
		for _, name := range v.unsetIn(n.Text) {
			if isProse && failsOnUnset != deployer.Yes {
				continue
			}
			remedy := `write "$${" where it is not meant for Flux`
			if meant := schema.Nearest(name, slices.Collect(maps.Keys(v.known))); meant != "" {
				remedy = "did you mean " + meant + "?"
			}
			slip := render.Slip{Message: "nothing sets " + rule.Shorten(name) + ", so " + effect + "; " + remedy, IsFatal: failsOnUnset == deployer.Yes}
			slip.At, slip.Gist = useOf(name, object.Doc.Value(n)), "nothing sets this variable, so "+effect
			slips = append(slips, slip)
		}
	}
	return slips
}

// useOf finds a variable within a value of several lines.
func useOf(name string, value render.Value) render.Spot {
	origin := value.Origin()
	whole := origin.At
	switch {
	case !strings.Contains(value.Text, "\n"):
		return origin.At
	case origin.Written.Node != nil:
		whole = origin.Written.Whole()[0]
	case origin.At.File.Text == value.Text:
		whole = origin.At.File.All()
	}
	use := regexp.MustCompile(`(?:^|[^$])(\$\{#?` + regexp.QuoteMeta(name) + `\b\}?)`).FindStringSubmatchIndex(whole.Text())
	if use == nil {
		return origin.At
	}
	return render.Spot{File: whole.File, Start: whole.Start + use[2], End: whole.Start + use[3]}
}

const substituteKey = "kustomize.toolkit.fluxcd.io/substitute"

func isDisabled(object *syntax.Node) bool {
	metadata := object.Get("metadata")
	return metadata.At("labels", substituteKey).Str() == "disabled" || metadata.At("annotations", substituteKey).Str() == "disabled"
}

func (s *substitution) fails(text string) bool {
	_, err := s.expand(text)
	return err != nil
}

// firstWith gives the first string that a test holds for, or else the root.
func (s *substitution) firstWith(root render.Value, test func(*syntax.Node) bool) render.Value {
	for n := range root.All() {
		if n.Kind == syntax.String && test(n) {
			return root.Doc.Value(n)
		}
	}
	return root
}

// Secrets adds the variables that come out of one, or go into one.
func (s *substitution) Secrets() render.Secrets {
	found := s.Tracer.Secrets()
	isSecret := map[string]bool{}
	for _, spot := range found.Spots {
		if !strings.Contains(spot.Text(), "${") {
			continue
		}
		expanded, _ := s.expand(spot.Text()) // those before an error will do
		for _, name := range expanded.names {
			isSecret[name] = true
		}
	}
	for name, v := range s.known {
		if v.isSecret || isSecret[name] || secret.IsNamedSo(v.Node) {
			found.Add(v.Value)
			found.Texts = append(found.Texts, v.text)
		}
	}
	return found
}
