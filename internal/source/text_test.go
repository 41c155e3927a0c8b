package source_test

import (
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/source"
)

func TestEveryOffsetHasItsLineAndColumn(t *testing.T) {
	content := "\ufeff" + strings.Repeat("é😀a", 300) + "\r\n" + strings.Repeat("b: ü\n", 200)
	text := source.Text{Content: content}
	want := source.Position{Line: 1, Column: 1}
	for offset, r := range content {
		want.Offset = offset
		if got := text.At(offset); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
		if r == '\n' {
			want.Line, want.Column = want.Line+1, 1
		} else if offset > 0 {
			want.Column++
		}
	}
	half := strings.Index(content, "\r")
	if got := source.Start.After(content[half:]).From(text.At(half)); got != text.At(len(content)) {
		t.Errorf("a part ends at %v", got)
	}
}
