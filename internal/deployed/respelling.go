package deployed

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// takesNewSpelling reports whether nothing that runs can depend on a value's old one. A name, a path or an address may lead to data.
func takesNewSpelling(old string, n *syntax.Node, kind string) bool {
	holder := n.Parent.Name()
	isNote := (holder == "labels" || holder == "annotations") && n.Parent.Parent.Name() == "metadata"
	isVariable := n.Name() == "value" && n.Parent.Parent.Name() == "env"
	switch {
	case isNote, slices.Contains([]string{"image", "tag", "version"}, n.Name()) && kind != "Secret" && !isSelector(holder):
		return true
	case isVariable:
		return changesLoneWords(old, n.Text, n.Parent.Get("name").Str())
	case kind == "ConfigMap" && holder == "data":
		return changesLoneWords(old, n.Text, n.Name())
	case holder == "args", holder == "command":
		return changesLoneWords(old, n.Text, n.Parent.Follow([]string{strconv.Itoa(int(n.Index) - 1)}).Str())
	}
	return false
}

func isSelector(key string) bool { return key == "matchLabels" || strings.HasSuffix(key, "elector") }

// changesLoneWords reports whether each word that has changed in a setting stands alone, as 1.10, v1.10 and web:1.10 do,
// and is not said to name a place. Nobody can have meant a number with an exponent.
func changesLoneWords(old, now, key string) bool {
	before, after := strings.FieldsFunc(old, partsWords), strings.FieldsFunc(now, partsWords)
	for i := range min(len(before), len(after)) {
		isAlone := loneValue().MatchString(after[i]) && !namesPlace().MatchString(key)
		if after[i] != before[i] && !isAlone && !strings.Contains(before[i], "e+") {
			return false
		}
		key = after[i]
	}
	return len(before) == len(after)
}

func partsWords(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`=,"'`, r) }

var (
	loneValue  = lazy.Regexp(`^(?:[\w./-]+:)?(?:v?[\d.]+|[A-Za-z]+)$`)
	namesPlace = lazy.Regexp(`(?i)(?:name|path|dir|bucket|prefix|database|host)\W*$`)
)
