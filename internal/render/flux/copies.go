package flux

import (
	"path"
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
)

// This file follows the rules by which an ArtifactGenerator puts folders into an artifact.

// copyRule is one of those.
type copyRule struct {
	from source
	// folder is the one whose content goes to the other. It is "" for a rule of any other form.
	folder, to string
}

func (s source) locateCopied(name string, at render.Spot) (render.Place, *render.Failure) {
	rules, isSure := s.copyRules()
	wanted := path.Join("/", name)
	for _, rule := range rules {
		rest, isBelow := cutFolder(wanted, rule.to)
		_, isAbove := cutFolder(rule.to, wanted)
		// Flux's scan of a folder finds all that is copied further down.
		if !isBelow && isAbove && len(rules) == 1 {
			rest, isBelow = "", true
		}
		if !isBelow || rule.folder == "" {
			isSure = isSure && !isBelow && !isAbove
			continue
		}
		place, failure := s.Locate(path.Join(rule.folder, rest), rule.from.repository(), at)
		if failure == nil {
			return place, nil
		}
		isSure = isSure && failure.Cause == render.Broken
	}
	if isSure && !s.MayDiffer && !s.MayBeStale && !strings.Contains(name, "${") {
		return render.Place{}, render.FailOnPath(render.Broken, at, name, "is not among what its ArtifactGenerator copies")
	}
	return render.Place{}, render.Fail(render.Unavailable, at, "no ArtifactGenerator says which folder its artifact is made of")
}

func cutFolder(name, folder string) (rest string, isBelow bool) {
	return strings.CutPrefix(strings.TrimSuffix(name, "/")+"/", strings.TrimSuffix(folder, "/")+"/")
}

// copyRules gives those of each generator that makes the artifact, the nearest first.
func (s source) copyRules() (rules []copyRule, areAll bool) {
	areAll = true
	for _, generator := range s.All("ArtifactGenerator") {
		for made := range generator.Field("spec", "artifacts").Items() {
			if made.Get("name").Str() != s.ref.Get("name").Str() {
				continue
			}
			areAll = areAll && !generator.HasUnknowns
			for entry := range made.Field("copy").Items() {
				rules = append(rules, s.copyRuleOf(generator, entry))
			}
		}
	}
	return rules, areAll && rules != nil
}

func (s source) copyRuleOf(generator render.Known, entry render.Value) copyRule {
	rule := copyRule{from: source{Pointer: s.Pointer}, to: path.Join("/", strings.TrimPrefix(entry.Get("to").Str(), "@artifact"))}
	alias, from, _ := strings.Cut(strings.TrimPrefix(entry.Get("from").Str(), "@"), "/")
	folder, isContent := strings.CutSuffix("/"+from, "/**")
	isWhole := strings.HasSuffix(from, "/") && strings.HasSuffix(entry.Get("to").Str(), "/")
	if (isContent || isWhole) && !strings.ContainsAny(folder, "*?[{") {
		rule.folder = path.Join(".", folder)
	}
	if isWhole && rule.folder != "" {
		rule.to = path.Join(rule.to, path.Base(folder)) // as cp does
	}
	for ref := range generator.Field("spec", "sources").Items() {
		if ref.Get("alias").Str() == alias {
			rule.from = sourceOf(s.Pointer, generator.Head.Namespace, ref)
		}
	}
	return rule
}
