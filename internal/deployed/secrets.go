package deployed

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/source"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func (v *verdict) findSecrets() render.Secrets {
	if v.render() != nil || v.output.Tracer == nil {
		return render.Secrets{}
	}
	v.output.Lock()
	defer v.output.Unlock()
	return v.output.Secrets()
}

// guard knows what feeds a Secret in any target that reads one file.
type guard struct {
	// ranges are those of that file, in order and apart.
	ranges [][2]int
	texts  []string
	// isDoubtful is set where any part of the file could feed one.
	isDoubtful bool
}

func (s *state) guardOf(path string) *guard {
	readers := s.readersOf(path)
	parallel.Each(readers, func(v **verdict) { (*v).secrets() })
	g := &guard{}
	var ranges [][2]int
	for _, v := range readers {
		for _, spot := range v.secrets().Spots {
			if spot.File.Path == path {
				ranges = append(ranges, [2]int{spot.Start, spot.End})
			}
		}
		g.texts = append(g.texts, v.secrets().Texts...)
		g.isDoubtful = g.isDoubtful || slices.Contains(v.secrets().Doubtful, path)
	}
	g.texts = slices.DeleteFunc(g.texts, func(text string) bool { return len(text) < render.ShortestSecret })
	slices.Sort(g.texts)
	g.texts = slices.Compact(g.texts)
	slices.SortFunc(ranges, func(a, b [2]int) int { return a[0] - b[0] })
	for _, r := range ranges {
		if last := len(g.ranges) - 1; last >= 0 && r[0] <= g.ranges[last][1] {
			g.ranges[last][1] = max(g.ranges[last][1], r[1])
		} else {
			g.ranges = append(g.ranges, r)
		}
	}
	return g
}

func (g *guard) touches(start, end int) bool {
	i, _ := slices.BinarySearchFunc(g.ranges, start, func(r [2]int, start int) int { return r[1] - 1 - start })
	return i < len(g.ranges) && g.ranges[i][0] < end
}

func (g *guard) isShownIn(text string) bool {
	return slices.ContainsFunc(g.texts, func(secret string) bool { return strings.Contains(text, secret) })
}

func (d describer) guard(file *render.File) *guard {
	if d.guards[file.Path] == nil {
		d.guards[file.Path] = d.guardOf(file.Path)
	}
	return d.guards[file.Path]
}

// feedsSecret reports whether any place on an issue's way does.
func (d describer) feedsSecret(i *issue) bool {
	spots := []render.Spot{i.at}
	for _, related := range i.related {
		spots = append(spots, related.Spot)
	}
	if i.proven != nil {
		for _, e := range i.edits() {
			spots = append(spots, e.Spot)
		}
	}
	return slices.ContainsFunc(spots, func(spot render.Spot) bool { return d.guard(spot.File).touches(spot.Start, spot.End) })
}

// conceal takes out of a finding all that may show a Secret's value.
func (d describer) conceal(f *finding.Finding, i *issue) {
	g, feedsSecret := d.guard(i.at.File), d.feedsSecret(i)
	if !i.isHarmless && (feedsSecret || g.isShownIn(f.Message)) {
		f.Message = i.Rule.Summary + "; no more is shown, since it may feed a Secret"
	}
	if feedsSecret || g.isShownIn(f.Rendered) {
		f.Rendered = ""
	}
	isNearSecret := feedsSecret || i.isConcealed
	if f.Fix != nil && (isNearSecret || g.isShownIn(f.Fix.Description)) {
		if !d.ListSecretEdits {
			f.Fix.Edits = nil
		}
		if slices.ContainsFunc(i.edits(), func(e render.Edit) bool { return e.Start < e.End }) {
			f.Fix.Description = "rewrite it"
		}
	}
	for _, text := range g.texts {
		// A user name may well be a part of the chart's name. What a path shows is no secret.
		if !strings.Contains(f.File, text) && !strings.Contains(i.verdict.Name(), text) {
			f.Name, f.Path = strings.ReplaceAll(f.Name, text, syntax.Hidden), strings.ReplaceAll(f.Path, text, syntax.Hidden)
		}
	}
	f.Excerpt = harmlessPart(f.Excerpt, i, g)
}

func harmlessPart(excerpt source.Excerpt, i *issue, g *guard) source.Excerpt {
	text := i.at.File.Text
	lineStart := strings.LastIndexByte(text[:i.at.Start], '\n') + 1
	rest, _, _ := strings.Cut(text[i.at.Start:], "\n")
	switch {
	case i.at.Start == i.at.End:
		// The file cannot be read, so nothing is known of its values.
		return source.Excerpt{}
	case i.isConcealed, g.touches(lineStart, i.at.Start+len(rest)):
		return source.Excerpt{}
	case i.isAboutLooseKey():
		// It is about a key that feeds no object, and that may be a misspelt "password".
		if strings.Count(excerpt.Before, ":") > 1 || strings.Contains(excerpt.Before, ",") {
			return source.Excerpt{}
		}
		excerpt.After = ""
	}
	return excerpt
}

func (i *issue) isAboutLooseKey() bool {
	isAboutBuild := i.Rule == renderRule || strings.HasPrefix(i.Rule.Name, "kustomize-")
	return i.Kind == "" && i.document == nil && !isAboutBuild && !strings.Contains(i.at.Text(), "{{")
}

// IsRead reports whether any target may read a file.
func (j *Job) IsRead(path string) bool { return j.first != nil && j.first.readersOf(path) != nil }

// FeedsSecret reports whether a part of a file does so in any target, and whether any part might.
func (j *Job) FeedsSecret(path string) (does, might bool) {
	g := j.first.guardOf(path)
	return g.ranges != nil, g.isDoubtful
}

// mask gives a file's text without what feeds a Secret, line for line.
func (s *state) mask(file *render.File) string {
	var out strings.Builder
	done := 0
	for _, r := range s.guardOf(file.Path).ranges {
		out.WriteString(file.Text[done:r[0]])
		secret.MaskLines(&out, file.Text[r[0]:r[1]], " -")
		done = r[1]
	}
	return out.String() + file.Text[done:]
}
