package deployed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/source"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

const noMore = "; no more is shown, since it may feed a Secret"

func (s *state) feeds(spot render.Spot) bool {
	return s.screenOf(spot.File).feeding.Touch(spot.Start, spot.End)
}

func (s *state) isUnknown(spot render.Spot) bool {
	return s.screenOf(spot.File).isUnknown(spot.Start, spot.End)
}

// wordsOf gives the message of a failure, if that may be printed.
func (s *state) wordsOf(failure *render.Failure) string {
	if failure.IsHarmless || !s.feeds(failure.At) && !s.isUnknown(failure.At) {
		return failure.Message
	}
	return "it needs something that is not here" + noMore
}

// spots gives the places whose text a finding may quote.
func (i *site) spots() []render.Spot {
	spots := []render.Spot{i.at, i.At}
	if i.proven != nil {
		for _, e := range i.proven.edits {
			spots = append(spots, e.Spot)
		}
	}
	return spots
}

// isInPlainObject reports whether a render has put the value where all can read it.
func (i *site) isInPlainObject() bool {
	job := i.review.state.Job
	isHandedOn := i.Kind == "ConfigMap" && (job.isConsulted(i.Kind, i.Name) || job.isTakenUnseen(i.Name))
	return i.Kind != "" && i.Kind != "Secret" && !i.isConcealed && !isHandedOn
}

// conceal takes out of a finding all that may show a Secret's value.
func (d describer) conceal(f *finding.Finding, i *site) {
	c := d.screenOf(i.at.File)
	passesSecret := slices.ContainsFunc(i.related, func(r render.Related) bool { return d.feeds(r.Spot) })
	isUnknown := !i.isInPlainObject() && slices.ContainsFunc(i.spots(), d.isUnknown)
	isShut := passesSecret || isUnknown || slices.ContainsFunc(i.spots(), d.feeds)

	if !i.IsHarmless && (isShut || c.isShownIn(f.Message)) {
		f.Message = i.summary() + noMore
	}
	if i.isConcealed && c.hasSpilled(i.key) {
		f.Message, f.Path = i.summary()+noMore, ""
	}
	if isShut || d.isUnknown(i.at) || c.isShownIn(f.Rendered) {
		f.Rendered = ""
	}
	if f.Fix != nil && (isShut || i.isConcealed || c.isShownIn(f.Fix.Description)) {
		d.concealFix(f.Fix, i)
	}
	if isShut {
		f.Path = oddStep().ReplaceAllLiteralString(f.Path, "."+syntax.Hidden)
	}
	concealNames(f, i, c)
	f.Excerpt = harmlessPart(f.Excerpt, i, c)
}

func (i *site) summary() string {
	if i.Rule == renderRule {
		return "the render fails here"
	}
	return cmp.Or(i.Gist, i.Rule.Summary)
}

func (d describer) concealFix(fix *finding.Fix, i *site) {
	if !d.ListSecretEdits {
		fix.Edits = nil
	}
	if slices.ContainsFunc(i.proven.edits, func(e render.Edit) bool { return e.Start < e.End }) || i.Repairs[i.rank].Respells.New != "" {
		fix.Description = "rewrite it"
	}
}

var pathStep = lazy.Regexp(`\["(?:[^"\\]|\\.)*"\]|\w+`)

// oddStep matches a key that may be a value which has slipped.
var oddStep = lazy.Regexp(`\["[\w./-]*(?:[^\w./"\\-]|\\.)(?:[^"\\]|\\.)*"\]`)

// concealNames hides a name or a step of the path as a whole, since what is left of a word would give the rest away.
func concealNames(f *finding.Finding, i *site, c *screen) {
	hide := func(name string) string {
		// A user name may well be a part of the chart's name. What the path of a file shows is no secret.
		showsSecret := slices.ContainsFunc(c.texts, func(value string) bool {
			return secret.Shows(name, value) && !strings.Contains(f.File, value) && !strings.Contains(i.review.Label, value)
		})
		if showsSecret {
			return syntax.Hidden
		}
		return name
	}
	f.Name, f.Path = hide(f.Name), hide(pathStep().ReplaceAllStringFunc(f.Path, hide))
}

// harmlessPart gives the whole line, or just its key with the fault, or nothing.
func harmlessPart(excerpt source.Excerpt, i *site, c *screen) source.Excerpt {
	line := secret.LinesAround(c.file.Text, i.at.Start, i.at.Start)
	isLineUnknown := c.isUnknown(line.Start, line.End)
	switch {
	case i.at.Start == i.at.End:
		// The file cannot be read, so nothing is known of its values.
		return source.Excerpt{}
	case i.isConcealed, c.feeding.Touch(line.Start, line.End):
		return source.Excerpt{}
	case c.isUnknown(i.at.Start, i.at.End) && !i.isInPlainObject():
		return source.Excerpt{}
	case isLineUnknown, i.isAboutLooseKey():
		if !onlyKey().MatchString(excerpt.Before) {
			return source.Excerpt{}
		}
		excerpt.After = ""
	}
	return excerpt
}

var onlyKey = lazy.Regexp(`^[\s-]*(?:[\w./-]+:\s+)?[\[{\s]*$`)

// isAboutLooseKey reports whether it is about a key that feeds no object, and that may be a misspelt "password".
func (i *site) isAboutLooseKey() bool {
	isAboutBuild := i.Rule == renderRule || strings.HasPrefix(i.Rule.Name, "kustomize-")
	return i.Kind == "" && i.document == nil && !isAboutBuild && !strings.Contains(i.at.Text(), "{{")
}
