package execute

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// MarshalJSON prints an object as YAML, reads that into maps, and prints those, which takes a quarter of a build's time.
// That round trip is what kustomize's users get, so it is left out only where it changes nothing.

func jsonOf(object *yaml.RNode) ([]byte, error) {
	if text, isPlain := appendPlain(nil, object.YNode()); isPlain {
		return text, nil
	}
	return object.MarshalJSON()
}

func appendPlain(out []byte, n *yaml.Node) (_ []byte, isPlain bool) {
	if n == nil || n.Style&yaml.TaggedStyle != 0 {
		return out, false
	}
	switch tag := n.ShortTag(); {
	case n.Kind == yaml.MappingNode && tag == yaml.NodeTagMap:
		return appendEntries(out, n.Content)
	case n.Kind == yaml.SequenceNode && tag == yaml.NodeTagSeq:
		return appendItems(out, n.Content)
	case isPlainText(n):
		return syntax.AppendQuoted(out, n.Value), true
	}
	return append(out, n.Value...), isSpelledAsJSON(n)
}

func appendItems(out []byte, items []*yaml.Node) (_ []byte, isPlain bool) {
	out = append(out, '[')
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		if out, isPlain = appendPlain(out, item); !isPlain {
			return out, false
		}
	}
	return append(out, ']'), true
}

// appendEntries takes keys and values in turn, and sorts them.
func appendEntries(out []byte, content []*yaml.Node) (_ []byte, isPlain bool) {
	entries := slices.Collect(slices.Chunk(content, 2))
	slices.SortFunc(entries, func(a, b []*yaml.Node) int { return strings.Compare(a[0].Value, b[0].Value) })
	out = append(out, '{')
	for i, entry := range entries {
		isRepeated := i > 0 && entry[0].Value == entries[i-1][0].Value
		if len(entry) < 2 || isRepeated || !isPlainText(entry[0]) {
			return out, false
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(syntax.AppendQuoted(out, entry[0].Value), ':')
		if out, isPlain = appendPlain(out, entry[1]); !isPlain {
			return out, false
		}
	}
	return append(out, '}'), true
}

// isPlainText leaves out what the library's printer may change: folded lines, a block with blanks at either end, and odd characters.
func isPlainText(n *yaml.Node) bool {
	if n.Kind != yaml.ScalarNode || n.Style&yaml.TaggedStyle != 0 || n.ShortTag() != yaml.NodeTagString || n.Value == "<<" {
		return false
	}
	isOdd := func(r rune) bool {
		return r != '\n' && (r < ' ' || r > '~') && (r == unicode.ReplacementChar || !unicode.IsPrint(r))
	}
	isBlock := n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 || strings.Contains(n.Value, "\n")
	startsBlank := n.Value == "" || n.Value[0] <= ' '
	mayLoseBreaks := n.Style&yaml.FoldedStyle != 0 && strings.Contains(n.Value, "\n") || strings.HasSuffix(n.Value, "\n\n")
	isUntaggedEmpty := n.Value == "" && n.Tag == "" && n.Style == 0
	return !strings.ContainsFunc(n.Value, isOdd) && (!isBlock || !startsBlank) && !mayLoseBreaks && !isUntaggedEmpty
}

func isSpelledAsJSON(n *yaml.Node) bool {
	if n.Kind != yaml.ScalarNode || n.Style != 0 {
		return false
	}
	switch n.ShortTag() {
	case yaml.NodeTagInt:
		number, err := strconv.ParseInt(n.Value, 10, 64)
		return err == nil && strconv.FormatInt(number, 10) == n.Value
	case yaml.NodeTagBool:
		return n.Value == "true" || n.Value == "false"
	}
	return n.ShortTag() == yaml.NodeTagNull && n.Value == "null"
}
