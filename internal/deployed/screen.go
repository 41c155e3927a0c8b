package deployed

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// screen says what may be printed of one file. All text of the sources passes it on its way to a report or a diff.
// It is shut wherever neither a render nor the look of the text has shown that no Secret is fed.
type screen struct {
	file *render.File
	// feeding has the parts that feed a Secret, and unknown those of which nothing is known.
	feeding, unknown secret.Ranges
	// suspect gives more unknown parts, from the look of a document. It may be nil.
	suspect   func(*syntax.Document) []secret.Range
	suspected parallel.Memo[*render.Document, secret.Ranges]
	// texts has the values of Secrets that may have come from anywhere.
	texts []string
	// isUnread is set where no render has shown where the file goes.
	isUnread bool
	// hasOtherBranch is set where any other part could feed one, with other values.
	hasOtherBranch bool
}

func (v *review) findSecrets() (found render.Secrets) {
	if err := v.render(); err != nil {
		v.state.Outputs.Abort(err)
		return found
	}
	if v.output.Tracer != nil {
		v.output.Lock()
		found = v.output.Secrets()
		v.output.Unlock()
		found.Spots = slices.Concat(found.Spots, v.unfollowed())
	}
	if v.output.Failure == nil && v.output.Lack == nil {
		return found
	}
	for _, object := range v.output.Uses {
		for _, n := range secret.Given(object.Node) {
			found.AddUnknown(object.Doc.Value(n))
		}
	}
	return found
}

func (s *state) screenOf(file *render.File) *screen {
	return s.screens.Value(file, func() *screen {
		// Somebody else's file is read by those who read the line that stands for it.
		readers := s.readersOf(file.Home().Path)
		parallel.Each(readers, func(v **review) { (*v).secrets() })
		return s.newScreen(file, slices.DeleteFunc(readers, func(v *review) bool { return v.output == nil }))
	})
}

func (s *state) newScreen(file *render.File, readers []*review) *screen {
	c := &screen{file: file}
	unknown := s.unfollowedIn(file)
	feeding := secret.Logins(file.Text)
	isAccounted := false
	c.isUnread = len(readers) == 0
	for _, v := range readers {
		account := v.secrets()
		feeding, c.texts = append(feeding, rangesIn(file, account.Spots)...), append(c.texts, account.Texts...)
		c.hasOtherBranch = c.hasOtherBranch || slices.Contains(account.Doubtful, file.Path)
		accounts := slices.Contains(account.Accounted, file.Path)
		isAccounted = isAccounted || accounts
		c.isUnread = c.isUnread || s.hasUnplanned(v)
		if !v.isUnseen() && v.output.Lack == nil {
			continue
		}
		unknown = append(unknown, rangesIn(file, account.Unknown)...)
		for _, part := range v.PartsOf(s.files(), file) {
			if part != file.All() {
				unknown = append(unknown, secret.Range{Start: part.Start, End: part.End})
			}
			c.isUnread = c.isUnread || part == file.All() && !accounts
		}
	}
	switch {
	case c.isUnread:
		c.suspect = secret.Unvouched
	case !isAccounted:
		c.suspect = secret.CarriedRanges
	}

	c.feeding, c.unknown = secret.Merge(feeding...), secret.Merge(unknown...)
	c.texts = slices.DeleteFunc(c.texts, func(text string) bool { return len(text) < render.ShortestSecret })
	c.texts = slices.Compact(slices.Sorted(slices.Values(c.texts)))
	return c
}

// hasUnplanned reports whether a repair has mended a target that may point to others. Those are in no plan, so nothing shows what they read.
func (s *state) hasUnplanned(v *review) bool {
	if v.state == s.first || v.isUnseen() || !s.Plan.MayPoint(v.Target) {
		return false
	}
	before := s.first.reviewOf(v.Target)
	return before.render() != nil || before.isUnseen()
}

func rangesIn(file *render.File, spots []render.Spot) (ranges []secret.Range) {
	for _, spot := range spots {
		if spot.File.Path == file.Path {
			ranges = append(ranges, secret.Range{Start: spot.Start, End: spot.End})
		}
	}
	return ranges
}

// inDocument gives some ranges of a document as those of its file.
func inDocument(doc *render.Document, rangesOf func(*syntax.Document) []secret.Range) (ranges []secret.Range) {
	for _, r := range rangesOf(doc.Document) {
		spot := doc.Spot(r.Start, r.End)
		ranges = append(ranges, secret.Range{Start: spot.Start, End: spot.End})
	}
	return ranges
}

// isUnknown looks only at the documents around a range, since a file may have thousands.
func (c *screen) isUnknown(start, end int) bool {
	touches := func(doc *render.Document) bool { return c.suspectIn(doc).Touch(start, end) }
	return c.unknown.Touch(start, end) || c.suspect != nil && slices.ContainsFunc(c.file.DocumentsAround(start, end), touches)
}

func (c *screen) suspectIn(doc *render.Document) secret.Ranges {
	return c.suspected.Value(doc, func() secret.Ranges { return secret.Merge(inDocument(doc, c.suspect)...) })
}

func (c *screen) allUnknown() secret.Ranges {
	if c.suspect == nil {
		return c.unknown
	}
	all := slices.Clone(c.unknown)
	for _, doc := range c.file.Documents() {
		all = append(all, c.suspectIn(doc)...)
	}
	return secret.Merge(all...)
}

// isDoubtful reports whether a part that is not known to feed a Secret could.
func (c *screen) isDoubtful() bool { return c.hasOtherBranch || len(c.allUnknown()) > 0 }

// hidesMoreThanCarried reports whether it shuts a part that the look of the text does not.
func (c *screen) hidesMoreThanCarried() bool {
	carried := map[*render.Document]secret.Ranges{}
	isMore := func(r secret.Range) bool {
		isCarriedBy := func(doc *render.Document) bool {
			if _, isKnown := carried[doc]; !isKnown {
				carried[doc] = secret.Merge(inDocument(doc, secret.CarriedRanges)...)
			}
			return carried[doc].Touch(r.Start, r.End)
		}
		return strings.TrimSpace(c.file.Text[r.Start:r.End]) != "" && !slices.ContainsFunc(c.file.DocumentsAround(r.Start, r.End), isCarriedBy)
	}
	if slices.ContainsFunc(c.feeding, isMore) || slices.ContainsFunc(c.unknown, isMore) {
		return true
	}
	return c.isUnread && slices.ContainsFunc(c.allUnknown(), isMore)
}

func (c *screen) isShownIn(text string) bool {
	return slices.ContainsFunc(c.texts, func(value string) bool { return secret.Shows(text, value) })
}

// hasSpilled reports whether a key may be a part of a secret that was printed without quotes.
func (c *screen) hasSpilled(key string) bool {
	return key != "" && slices.ContainsFunc(c.texts, func(value string) bool { return secret.Shows(value, key+":") })
}

func (c *screen) closed() secret.Ranges {
	return secret.Merge(slices.Concat(c.feeding, c.allUnknown())...)
}

// mask gives the file's text for a diff, line for line.
func (c *screen) mask() string { return c.closed().Mask(c.file.Text) }
