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

// MayControl reports whether there may be an object that lets admission refuse another.
func (c Contents) MayControl() bool {
	return c.hasLevel || slices.ContainsFunc(c.Kinds, func(kind string) bool {
		switch kind {
		case "LimitRange", "ResourceQuota", "PriorityClass", "RuntimeClass", "ValidatingAdmissionPolicyBinding":
			return true
		}
		return false
	})
}

// HasWorkload counts a Pod too.
func (c Contents) HasWorkload() bool {
	return slices.ContainsFunc(rule.Workloads, func(w rule.Workload) bool { return c.Has(w.Kind.Kind) })
}

// AddDocument mostly needs to read no more than its first lines.
func (c *Contents) AddDocument(text string) {
	if kind := soleKind(text); kind != "" && kind != "Namespace" {
		c.addKind(kind)
		return
	}
	kind, isOnTop := findKey(text, "kind")
	if !isOnTop || opensWith(text, '{') || strings.HasSuffix(kind, "List") {
		c.AddText(text)
		return
	}
	c.addKind(kind)
	c.addLevel(text)
}

// soleKind gives "" unless a document plainly is one built-in object.
func soleKind(text string) string {
	if kind := usualKind(text); !strings.HasSuffix(kind, "List") {
		return kind
	}
	return ""
}

// AddText takes the value of each key "kind" in any text, however deep.
func (c *Contents) AddText(text string) {
	c.addLevel(text)
	for {
		_, rest, found := strings.Cut(text, "kind")
		if !found {
			return
		}
		if value, isKey := strings.CutPrefix(strings.TrimLeft(rest, `"' `), ":"); isKey {
			c.addKind(firstWord(value))
		}
		text = rest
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
	if usual := soleKind(text); usual != "" {
		return usual == kind
	}
	var contents Contents
	contents.AddDocument(text)
	return contents.Has(kind)
}

// Excerpt is one document of an input.
type Excerpt struct {
	Text  string
	Start source.Position
}

// DocumentsWith gives those that may hold an object of a kind.
func DocumentsWith(r io.Reader, kind string) (found []Excerpt, _ error) {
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
			if MayHold(text, kind) {
				found = append(found, Excerpt{strings.Clone(text), position})
			}
			position, rest = position.After(rest[:piece.Whole]), rest[piece.Whole:]
		}
		c.recycle()
	}
}
