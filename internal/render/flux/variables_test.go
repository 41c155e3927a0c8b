package flux

import (
	"math/rand/v2"
	"testing"

	"github.com/fluxcd/pkg/envsubst"
)

func TestByLinesGivesWhatTheWholeTextDoes(t *testing.T) {
	words := []string{"a", " ", "\n", "\n", "$", "$$", "${a}", "${b}", "${", "${a:=", "${b:-", "${a/", "/", "}", "{", `\`, "é"}
	expand := func(text string) (string, error) {
		return envsubst.Eval(text, func(name string) (string, bool) { return map[string]string{"a": "one"}[name], true })
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		text := ""
		for range random.IntN(9) {
			text += words[random.IntN(len(words))]
		}
		want, wantErr := expand(text)
		got, err := byLines(text, expand)
		if (err == nil) != (wantErr == nil) || err == nil && got != want {
			t.Fatalf("%q gives %q (%v), and as a whole %q (%v)", text, got, err, want, wantErr)
		}
	}
}
