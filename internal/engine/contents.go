package engine

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unique"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/source"
)

// Contents is what some texts may hold, as far as that shows without parsing them. They may be templates.
type Contents struct {
	Kinds []string
	// hasLevel is set where a label of Pod Security is among them.
	hasLevel bool
}

// Has takes a kind.
func (c Contents) Has(kind string) bool { return slices.Contains(c.Kinds, kind) }

// HasAny takes several kinds.
func (c Contents) HasAny(kinds []string) bool { return slices.ContainsFunc(kinds, c.Has) }

// RefusingKinds are those of the objects that let admission refuse another. A Namespace does so only with a level.
var RefusingKinds = []string{"LimitRange", "ResourceQuota", "PriorityClass", "RuntimeClass", "ValidatingAdmissionPolicyBinding"}

// MayControl reports whether there may be such an object.
func (c Contents) MayControl() bool { return c.hasLevel || c.HasAny(RefusingKinds) }

// HasWorkload counts a Pod too.
func (c Contents) HasWorkload() bool {
	return slices.ContainsFunc(rule.Workloads, func(w rule.Workload) bool { return c.Has(w.Kind.Kind) })
}

// AddDocument takes only the kind on top, where that shows. Others belong to references, unless it is a List.
func (c *Contents) AddDocument(text string) {
	isSole := false
	for kind, isOnTop := range WordsUnder("kind", text) {
		if !isOnTop {
			continue
		}
		if isSole = !strings.HasSuffix(kind, "List"); !isSole {
			break
		}
		c.addKind(kind)
	}
	switch {
	case !isSole:
		c.AddText(text)
	case usualKind(text) == "" || c.Has("Namespace"):
		c.addLevel(text)
	}
}

// AddText takes the value of each key "kind" in any text, however deep.
func (c *Contents) AddText(text string) {
	c.addLevel(text)
	for kind := range WordsUnder("kind", text) {
		c.addKind(kind)
	}
}

func (c *Contents) addLevel(text string) {
	c.hasLevel = c.hasLevel || strings.Contains(text, "pod-security.kubernetes.io/")
}

// maxKinds keeps the work linear. No real file comes near it.
const maxKinds = 1000

func (c *Contents) addKind(kind string) {
	if kind != "" && kind[0] >= 'A' && kind[0] <= 'Z' && len(c.Kinds) < maxKinds && !c.Has(kind) {
		c.Kinds = append(c.Kinds, unique.Make(kind).Value())
	}
}

// MayHold reports whether a document may have an object of a kind.
func MayHold(text, kind string) bool {
	if !strings.Contains(text, kind) {
		return false
	}
	var contents Contents
	contents.AddDocument(text)
	return contents.Has(kind)
}

// Excerpt is one document of an input.
type Excerpt struct {
	Contents
	Text  string
	Start source.Position
}

// DocumentsWith gives those that may hold an object of some kinds.
func DocumentsWith(r io.Reader, kinds []string) (found []Excerpt, _ error) {
	reader, position := chunkReader{reader: r}, source.Start
	for {
		c, err := reader.next()
		if errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return found, err
		}
		rest := c.text
		for text, piece := range c.documents() {
			var contents Contents
			contents.AddDocument(text)
			if contents.HasAny(kinds) {
				found = append(found, Excerpt{contents, strings.Clone(text), position})
			}
			position, rest = position.After(rest[:piece.Whole]), rest[piece.Whole:]
		}
		c.recycle()
	}
}
