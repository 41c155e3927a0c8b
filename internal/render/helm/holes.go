package helm

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/secret"
)

// hole is the first key of a path that the values lack.
type hole struct {
	path []string
	// parent is the last value on the way, and depth counts the steps to that.
	parent *Value
	depth  int
}

// holeAt gives one whose depth is that of the path for a value that is there.
func (r *Rendering) holeAt(path []string) hole {
	h := hole{path: path, parent: r.Values()}
	for h.depth < len(path) && h.parent.Child(path[h.depth]) != nil {
		h.parent, h.depth = h.parent.Child(path[h.depth]), h.depth+1
	}
	return h
}

func (h hole) isOne() bool { return h.depth < len(h.path) }

func (h hole) key() string { return h.path[h.depth] }

// weighNothing is for a template that has stumbled over a value which is not there.
func (r *Rendering) weighNothing(failure *render.Failure, f *execute.Failure, stop *execute.Stop) {
	reads := stop.Inputs.Reads
	if path, isValue := strings.CutPrefix(strings.TrimPrefix(f.Expression, "$"), ".Values."); isValue {
		steps := strings.Split(path, ".")
		isOther := func(read execute.Read) bool {
			return !slices.Equal(read.Path[max(len(read.Path)-len(steps), 0):], steps)
		}
		reads = slices.DeleteFunc(slices.Clone(reads), isOther)
		if len(reads) == 0 {
			reads = []execute.Read{{Path: steps}} // it is in a text for tpl
		}
	}
	r.relate(failure, reads)
	failure.Cause = render.Undeclared
	if slices.ContainsFunc(reads, func(read execute.Read) bool { return !read.IsChart && r.isLeftToUser(r.holeAt(read.Path)) }) {
		failure.Cause = render.Ungiven
	}
	r.blameTypo(failure, reads)
	if failure.Cause == render.Undeclared && len(reads) == 1 {
		r.nameHole(failure, reads[0])
	}
	for _, read := range reads {
		if null := r.eraserOf(read.Path); null.Node != nil {
			failure.Cause = render.Refused
			failure.Related = []render.Related{{Spot: null.KeyValue().Spot(), Message: "the key without a value, which takes the chart's defaults away"}}
		}
	}
}

// nameHole is for a function that has got nothing through a pipe, of which Helm names neither. The line has to show the key already.
func (r *Rendering) nameHole(failure *render.Failure, read execute.Read) {
	h := r.holeAt(read.Path)
	if h.isOne() && !read.IsChart && strings.Contains(failure.At.Text(), "."+h.key()) && !strings.Contains(failure.Message, h.key()) {
		failure.Message += "; the values have no " + h.key()
	}
}

// eraserOf finds a null above a path that stands for a map of the chart's, as after a lost indent.
func (r *Rendering) eraserOf(path []string) render.Value {
	defaults := r.Defaults(r.Chart())
	for root, isGiven := range r.Sources() {
		for depth := 1; isGiven && defaults != nil && root.Doc != nil && depth < len(path); depth++ {
			null := root.Field(path[:depth]...)
			if null.Node != nil && !null.IsSet() && defaults.Root().At(path[:depth]...).Len() > 0 {
				return null
			}
		}
	}
	return render.Value{}
}

// isLeftToUser looks for a sign that the chart expects a value there.
func (r *Rendering) isLeftToUser(h hole) bool {
	if !h.isOne() {
		return h.parent.isEmpty()
	}
	isInEmptyMap := h.depth > 0 && h.parent.isEmpty()
	if isInEmptyMap || slices.Contains(h.path, "global") || r.isInOtherValues(h.path[:h.depth+1]) {
		return true
	}
	isLeaf, declaresNone := h.depth == len(h.path)-1, len(h.parent.children) == 0
	if r.Basis == render.Explored && r.isDocumented(h) {
		return true // such as the settings for one of several backends
	}
	return isLeaf && (declaresNone || secret.IsKeyOfOne(h.parent.Name(), h.key()) || r.isDocumented(h))
}

// isInOtherValues reports whether one of the chart's own sets has a value, as where they are meant to be used together.
func (r *Rendering) isInOtherValues(path []string) bool {
	for name, file := range r.Chart().Files {
		if render.IsOwnValues(name) && file.Root().At(path...) != nil {
			return true
		}
	}
	return false
}

// isDocumented looks for a key in the comments of the values, in the schema and in the README.
func (r *Rendering) isDocumented(h hole) bool {
	mention := sync.OnceValue(func() *regexp.Regexp {
		key := regexp.QuoteMeta(strings.ToValidUTF8(h.key(), ""))
		return regexp.MustCompile(`^\s*#.*\b` + key + `:|["` + "`" + `.]` + key + `["` + "`" + `= |]`)
	})
	for _, scope := range r.Scopes() {
		for _, name := range []string{"values.yaml", "values.schema.json", "README.md"} {
			for line := range strings.Lines(cmp.Or(scope.Files[name], new(render.File)).Text) {
				if strings.Contains(line, h.key()) && mention().MatchString(line) {
					return true
				}
			}
		}
	}
	return false
}

// Misspelling gives the key of the values that a template may have meant by a path which leads nowhere, and how many steps lead to that.
func (r *Rendering) Misspelling(path []string) (meant string, depth int) {
	h := r.holeAt(path)
	if meant = h.meant(); meant == "" || r.isDocumented(h) || r.isInOtherValues(h.path[:h.depth+1]) {
		return "", 0
	}
	return meant, h.depth
}

// blameTypo looks for a key that is nearly one of the values, while no template reads that one.
func (r *Rendering) blameTypo(failure *render.Failure, reads []execute.Read) {
	for _, read := range reads {
		h := r.holeAt(read.Path)
		meant, _ := r.Misspelling(read.Path)
		if read.IsChart || meant == "" {
			continue
		}
		isAskedFor := secret.Shows(failure.Message+" ", h.key()+" ")
		if failure.Cause == render.Undeclared || !r.mentions("."+meant) && !isAskedFor {
			failure.Cause = render.Refused
			failure.Message += "; the values have no " + h.key() + ", but " + meant
			return
		}
	}
}

// meant gives a key beside the hole that is nearly its own, or "". Keys that differ in a digit are two of a kind.
func (h hole) meant() string {
	withoutDigits := func(key string) string { return strings.TrimRight(key, "0123456789") }
	for _, key := range h.parent.Steps() {
		if !h.isOne() || withoutDigits(key) == withoutDigits(h.key()) {
			continue
		}
		if schema.Distance(strings.ToLower(key), strings.ToLower(h.key())) <= min(1+len(key)/8, 2) {
			return key
		}
	}
	return ""
}

// mentions reports whether any template has a reference in it.
func (r *Rendering) mentions(reference string) bool {
	whole := regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(reference, "")) + `\b`)
	for _, c := range r.Chart().Tree() {
		for template := range c.Templates() {
			if whole.MatchString(template.Text) {
				return true
			}
		}
	}
	return false
}
