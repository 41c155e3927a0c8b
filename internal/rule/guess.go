package rule

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file has the repairs that built-in and custom kinds share. All are guesses.

// otherWords has what people write for a value of an enum, in lower case, where that is no slip of its spelling.
var otherWords = map[string]string{
	"rwo": "ReadWriteOnce", "rox": "ReadOnlyMany", "rwx": "ReadWriteMany", "rwop": "ReadWriteOncePod",
	"http": "TCP", "https": "TCP", "grpc": "TCP", "rolling": "RollingUpdate",
	"int": "integer", "bool": "boolean", "float": "number", "list": "array", "map": "object",
}

// GuessAmong gives the fault, which is at a string, a fix that writes the one value that it nearly is.
func (f *Fault) GuessAmong(values []string) {
	text := f.Node.Text
	near := slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		return !schema.IsSlipFor(text, value) && otherWords[strings.ToLower(text)] != value
	})
	if len(near) == 1 && near[0] != "" {
		f.ReplaceString(Unsafe, near[0])
	}
}

// RemoveCopy gives the fault, which is at an item or at its key, a fix that takes the item away.
// That needs the last item with the same key to be the same in all. It may still be a copy that was meant to be edited.
func (f *Fault) RemoveCopy() {
	const longestList = 1000
	item := f.Node
	if item.Key != nil {
		item = item.Parent
	}
	if item.Parent.Type() != syntax.List || item.Index > longestList {
		return
	}
	var last *syntax.Node
	for other := item.Parent.First; other != item; other = other.Next {
		if syntax.Equal(other, item) || item != f.Node && other.Get(f.Node.Name()).Str() == f.Node.Text {
			last = other
		}
	}
	if last != nil && syntax.Equal(last, item) {
		f.Repair(Unsafe, "remove this copy", edit.Remove(item))
	}
}
