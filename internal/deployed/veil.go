package deployed

import (
	"strings"
	"sync"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Veil says what may be printed of one object, as a screen does of a source. It is not safe for concurrent use.
type Veil struct {
	job    *Job
	object *Object
	known  func() secret.Known
	// given has the values that the object hands to another tool, and handed says what becomes of those.
	given  map[*syntax.Node]bool
	handed func() handed
	// previous has the item before each of a list that was asked about.
	previous map[*syntax.Node]*syntax.Node
}

// handed is what the targets that get an object's values make of them.
type handed struct {
	// texts has those that go into Secrets.
	texts map[string]bool
	known secret.Known
	// isUnseen is set where no render shows where some go.
	isUnseen bool
}

// VeilOf takes a function for the secrets that the object may have a copy of, since finding those may take renders.
func (j *Job) VeilOf(o *Object, known func() secret.Known) *Veil {
	v := &Veil{job: j, object: o, known: known, given: map[*syntax.Node]bool{}, previous: map[*syntax.Node]*syntax.Node{}}
	consumers := j.consumers().byName[render.Head{Kind: o.Head.Kind, Name: o.Head.Name}]
	given := secret.Carried(o.Node)
	if consumers != nil || j.isUnfollowed(o.Node) {
		given = secret.Given(o.Node)
	}
	for _, top := range given {
		for n := range top.All() {
			v.given[n] = true
		}
	}
	v.handed = sync.OnceValue(func() handed { return j.handedTo(consumers, o) })
	return v
}

// Text gives that of a scalar with all hidden that may be a secret, line for line. One that is hidden as a whole is syntax.Hidden.
func (v *Veil) Text(n *syntax.Node) string { return v.Mask(n, n.Text) }

// Mask is Text for the same in another layout.
func (v *Veil) Mask(n *syntax.Node, text string) string {
	switch {
	case n.IsSecret():
		return syntax.Hidden
	case !n.IsScalar(), n.Kind == syntax.Bool, text == "", v.object.Head.Kind == "CustomResourceDefinition":
		return text
	case v.scalar(n).IsCalledOne():
		return syntax.Hidden
	case v.given[n]:
		text = v.handed().mask(v.scalar(n), text)
	}
	// A number in a free text's place only lacks its quotes, and may be a copy as well.
	isFree := secret.IsFreeText(n)
	if n.Kind != syntax.String && !isFree || secret.IsName(n) {
		return text
	}
	text = v.known().Mask(text, isFree)
	return v.job.looks.Value(text, func() string { return secret.MaskLooks(text) })
}

func (v *Veil) scalar(n *syntax.Node) secret.Scalar {
	if _, isKnown := v.previous[n]; !isKnown && n.Key == nil && n.Index > 0 {
		for item := range n.Parent.Children() {
			v.previous[item.Next] = item
		}
	}
	return secret.Scalar{Node: n, Previous: v.previous[n]}
}

func (h handed) mask(s secret.Scalar, text string) string {
	hasLines := strings.Contains(s.Node.Text, "\n")
	switch {
	case h.texts[s.Node.Text], h.isUnseen && !hasLines && !s.IsSetting():
		return syntax.Hidden
	case h.isUnseen && hasLines:
		text = secret.MaskSettings(text)
	}
	return h.known.Mask(secret.MaskWords(text, h.texts), true)
}

// AppendJSON is the node's own, with all hidden that Text hides.
func (v *Veil) AppendJSON(out []byte, n *syntax.Node) []byte {
	if n.Kind < syntax.Map {
		plain, err := n.AppendJSON(out)
		if text := v.Text(n); text != n.Text || err != nil {
			return syntax.AppendQuoted(out, text)
		}
		return plain
	}
	brackets := map[syntax.Kind]string{syntax.Map: "{}", syntax.List: "[]"}[n.Kind]
	out = append(out, brackets[0])
	for child := range n.Children() {
		if child != n.First {
			out = append(out, ',')
		}
		if child.Key != nil {
			out = append(syntax.AppendQuoted(out, keyOf(child)), ':')
		}
		out = v.AppendJSON(out, child)
	}
	return append(out, brackets[1])
}

func keyOf(n *syntax.Node) string {
	if n.Key.IsSecret() {
		return syntax.Hidden
	}
	return n.Key.Text
}
