package cli_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/kubetrue/kubetrue/test/tools"
)

// A long file is judged in chunks, whose lines count from their own starts.
func TestUnusedCommentsKeepTheirLinesInAnyFile(t *testing.T) {
	const document = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: map-%d}\ndata:\n  a: %s # kubetrue: ignore string-wanted\n---\n"
	var text strings.Builder
	var want []int
	for i := range 10_000 {
		value := "1"
		if i%3000 == 7 {
			value, want = "one", append(want, i*strings.Count(document, "\n")+5)
		}
		fmt.Fprintf(&text, document, i, value)
	}
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text.String())) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	forms := map[string]string{"plain": text.String(), "Windows": "\ufeff" + strings.ReplaceAll(text.String(), "\n", "\r\n"), "UTF-16": string(wide)}
	for name, form := range forms {
		outcome := tools.Run(t, "", "check", "--output", "json", tools.Write(t, t.TempDir(), "maps.yaml", form))
		var report struct{ UnusedIgnores []struct{ Line int } }
		if err := json.Unmarshal([]byte(outcome.Stdout), &report); err != nil {
			t.Fatal(err, outcome)
		}
		var got []int
		for _, unused := range report.UnusedIgnores {
			got = append(got, unused.Line)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: the lines are %.200s, not %v", name, fmt.Sprint(got), want)
		}
	}
}
