// Package assist says what may be written at a place in a manifest, and what a field there means.
// It knows no protocol and no file. The text may be unfinished, or a Helm template.
package assist

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Schemas is what is known for one file.
type Schemas struct {
	// Find gives nil for a kind without a schema.
	Find func(apiVersion, kind string) *schema.Resource
	// Served lists such as "apps/v1" and "apps/v1/Deployment".
	Served func() []string
	// APIVersion and Kind are those of the target, if the file is a patch.
	APIVersion, Kind string
}

// Cursor is a word of a text, with its place in an object.
type Cursor struct {
	// Start and End bound the word, which may be empty.
	Start, End int
	word       string
	schemas    *Schemas
	// node stands for the word in the tree. It is a key or a scalar.
	node *syntax.Node
	// hasColon is set where a colon follows the word already, and isQuoted where quotes are around it.
	hasColon, isQuoted bool
	// isJSON is set in such a text, and isBeforeComment where a "#" follows the word.
	isJSON, isBeforeComment bool
	// apiVersion and kind are for an object that does not say its own.
	apiVersion, kind string
}

// marker takes the place of the word, so that it can be found in the tree.
const marker = "kubetrueCursor"

func isWordByte(c byte) bool {
	return c >= utf8.RuneSelf || c > ' ' && !strings.ContainsRune(`:,[]{}"'#`, rune(c))
}

// At gives nil where the text around an offset cannot be read.
func At(text string, offset int, schemas *Schemas) *Cursor {
	c := &Cursor{Start: offset, End: offset, schemas: schemas, apiVersion: schemas.APIVersion, kind: schemas.Kind}
	for c.Start > 0 && isWordByte(text[c.Start-1]) {
		c.Start--
	}
	for c.End < len(text) && isWordByte(text[c.End]) {
		c.End++
	}
	c.word = strings.TrimPrefix(text[c.Start:c.End], byteOrderMark)
	c.Start = c.End - len(c.word)
	if c.word == "-" {
		return nil // an item, whose word is yet to come
	}
	c.isJSON, c.isBeforeComment = isJSON(text), strings.HasPrefix(text[c.End:], "#")
	c.isQuoted = strings.HasPrefix(text[c.End:], `"`)
	c.hasColon = strings.HasPrefix(strings.TrimPrefix(text[c.End:], `"`), ":")

	text = withoutActions(text)
	before, after := text[:c.Start], text[c.End:]
	_, below, _ := strings.Cut(after, "\n")
	// The line may be whole, or the start of an entry, or lack its end.
	for _, attempt := range []string{marker + after, marker + ":\n" + below, marker + "\n" + below} {
		if c.find(before + attempt) {
			return c
		}
	}
	for _, attempt := range []string{marker + after, marker + ":\n" + below} {
		if c.findDespiteFault(before + attempt) {
			return c
		}
	}
	return nil
}

// findDespiteFault leaves out another line that is unfinished. The parser stops at that one, or at the next.
func (c *Cursor) findDespiteFault(text string) bool {
	for origin, doc := range syntax.Documents(text) {
		if doc.Err == nil || !strings.Contains(doc.Text, marker) {
			continue
		}
		lines := strings.SplitAfter(text, "\n")
		stop := strings.Count(text[:min(origin+doc.Err.Offset, len(text))], "\n")
		for _, line := range []int{stop, max(stop-1, 0)} {
			others := slices.Delete(slices.Clone(lines), line, line+1)
			if c.find(strings.Join(others, "")) {
				return true
			}
		}
	}
	return false
}

var action = lazy.Regexp(`(?ms)(^[ \t]*)?\{\{.*?\}\}`)

// withoutActions keeps every offset. An action that starts its line becomes blank, and any other a plain word.
func withoutActions(text string) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	masked := []byte(text)
	for _, match := range action().FindAllStringSubmatchIndex(text, -1) {
		filler := byte('x')
		startsLine := match[2] >= 0
		if startsLine || strings.HasPrefix(text[match[0]:], "{{-") {
			filler = ' '
		}
		copy(masked[match[0]:], bytes.Repeat([]byte{filler}, match[1]-match[0]))
	}
	return string(masked)
}

// find also looks into a patch that is written as a text.
func (c *Cursor) find(text string) bool {
	for _, doc := range syntax.Documents(text) {
		if !strings.Contains(doc.Text, marker) {
			continue
		}
		for n := range doc.Root.All() {
			switch {
			case n.Name() == marker:
				c.node = n.Key
				return true
			case n.Text == marker:
				c.node = n
				return true
			case n.Name() == "patch" && strings.Contains(n.Text, marker):
				c.takeTarget(n.Parent.Get("target"))
				return c.find(n.Text)
			}
		}
	}
	return false
}

func (c *Cursor) takeTarget(target *syntax.Node) {
	c.kind, c.apiVersion = target.Get("kind").Str(), ""
	group := target.Get("group").Str()
	for _, apiVersion := range c.versionsOf(c.kind) {
		if c.apiVersion == "" && strings.HasPrefix(apiVersion, group) {
			c.apiVersion = apiVersion
		}
	}
}
