package helm

import (
	"regexp"
	"slices"
	"sync"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	actions     = lazy(`(?s)\{\{.*?\}\}`)
	lastKeys    = lazy(`\.(\w+)(?:[^\w.]|$)`)
	minding     = lazy(`\b(eq|ne|lt|le|gt|ge|ternary|kindIs|typeIs|until|repeat)\b|%[dft]`)
	testing     = lazy(`\b(if|with|default|and|or|not|empty|coalesce)\b`)
	conversions = lazy(`\b(int|int64|float64|toString)\b`)
)

// keyUses has the last keys of the references whose type matters to an action, in any branch of any template.
type keyUses struct{ compared, tested map[string]bool }

func (r *Rendering) keyUses() keyUses {
	return Memo(r, "key uses", func() keyUses {
		uses := keyUses{map[string]bool{}, map[string]bool{}}
		for _, c := range r.bundle.root.Tree() {
			for template := range c.Templates() {
				for _, action := range actions().FindAllString(template.Text, -1) {
					uses.add(action)
				}
			}
		}
		return uses
	})
}

func (u keyUses) add(action string) {
	if conversions().MatchString(action) {
		return
	}
	compares, tests := minding().MatchString(action), testing().MatchString(action)
	for _, key := range lastKeys().FindAllStringSubmatch(action, -1) {
		u.compared[key[1]] = u.compared[key[1]] || compares
		u.tested[key[1]] = u.tested[key[1]] || tests
	}
}

// Quoting writes a number or a boolean in quotes, as its author spelled it. That is a guess where a template minds
// its type, since the proof sees only the branches that are taken today.
func (r *Rendering) Quoting(v *Value) render.Repair {
	uses := r.keyUses()
	isFalsy := v.Printed() == "false" || v.Printed() == "0"
	return render.Repair{
		At: v.Spot(), Description: syntax.Quote(v.Text), Respells: [2]string{v.Printed(), v.Text},
		Edits:  v.Doc.Edits(edit.SetString(v.Node, v.Text)),
		Unsafe: uses.compared[v.Name()] || isFalsy && uses.tested[v.Name()],
	}
}

// notText renders again to find the number or boolean that the failing action has read. It gives nil in doubt.
func (r *Rendering) notText() *Value {
	r.record()
	suspects := slices.DeleteFunc(r.readsOf(&r.response.Last), func(v *Value) bool {
		return v.Doc == nil || !v.IsScalar() || v.Kind == syntax.String
	})
	if len(suspects) != 1 {
		return nil
	}
	return suspects[0]
}
