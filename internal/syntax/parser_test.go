package syntax_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	goyaml "go.yaml.in/yaml/v2"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/kubetrue/kubetrue/internal/source"
	"github.com/kubetrue/kubetrue/internal/syntax"
	"github.com/kubetrue/kubetrue/test/tools"
)

var yamlSamples = []string{
	"", "# only\n", "a: 1\nb: [x, {c: d}]\n", "a:\n- 1\n- b: 2\n  c: 3\n-\n- - x\n", "? a\n: b\n? c\n",
	"a: |+\n  x\n\n   y\n\nb: >-\n  x\n  y\n\n  z\n   w\nc: |2\n    x\n", "a: x\n  y\n\n  z\n", "a: 'it''s\n  so'\n",
	`a: "\x41\u00e9\U0001F600\N\_ \` + "\n  b\"\n", "a: &x {k: 1}\nb: *x\nc:\n  k: 2\n  <<: *x\n", "<<: [{a: 1}, {a: 2, b: 3}]\n",
	"a: [0755, 0o7, 0x1F, 1_000, 08, 1e3, .5, 1., +1, 12:30, 2024-01-01, on, N, ~, 1234e567, 12345678901234567890]\n",
	"on: 1\n010: 2\n1.10: 3\n", "a: !!str 010\nb: !!int '5'\nc: !!binary aGk=\nd: !foo 5\ne: !!float 1\nf: ! 5\n",
	"%YAML 1.1\n%TAG !e! tag:yaml.org,2002:\n--- !e!int '5'\n", "a: 1\r\nb: |\r\n  x\r\n", "\ufeffa: 1", "a:\t1\n", "a:\n\tb: 1\n",
	"[a: b, ? c : d, \"e\":f, g]", "{a, b: , c:d, \"e\":1,}", "a: b: c", "a: 1\n...\nb: 2\n", "a: &a [*a]", "a: {{ b }}",
	"&a a: *a\n", "a: !!str\nb: &x\n  c: 1\n", "a: x\u2028  y\u0085b: 1", "a: 1\na: 2\n", "a: .inf", "~: 1", "- a\nb: 1\n",
}

func decodeJSON(t *testing.T, data []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%v in %s", err, data)
	}
	return value
}

func toJSON(doc *syntax.Document) ([]byte, error) {
	if doc.Err != nil {
		return nil, doc.Err
	}
	return doc.Root.AppendJSON(nil)
}

// agreeOnYAML holds the reader against kubectl's, but for the differences that docs/coverage.md lists.
func agreeOnYAML(t *testing.T, text string) {
	t.Helper()
	doc := new(syntax.Parser).YAML(text)
	got, err := toJSON(doc)
	if !utf8.ValidString(text) || strings.LastIndex(text, "\ufeff") > 0 || slices.ContainsFunc(doc.Overrides, func(o syntax.Override) bool {
		return o.Loser.Key.Kind != o.Winner.Key.Kind || o.Loser.Key.Kind == syntax.Float
	}) {
		return
	}
	want, wantErr := yaml.YAMLToJSON([]byte(text))
	switch {
	case wantErr != nil && (err != nil || doc.Dropped > 0):
	case err != nil && dropsText(text):
	case err != nil || wantErr != nil:
		t.Errorf("%q:\n got %s, %v\nwant %s, %v", text, got, err, want, wantErr)
	case !reflect.DeepEqual(decodeJSON(t, got), decodeJSON(t, want)):
		t.Errorf("%q:\n got %s\nwant %s", text, got, want)
	}
}

// dropsText reports whether kubectl's reader stops before the end, and so misses an error that we name.
func dropsText(text string) bool {
	decoder := goyaml.NewDecoder(strings.NewReader(text))
	var value any
	return decoder.Decode(&value) == nil && !errors.Is(decoder.Decode(&value), io.EOF)
}

func FuzzYAML(f *testing.F) {
	for _, sample := range yamlSamples {
		f.Add(sample)
	}
	f.Fuzz(agreeOnYAML)
}

// Random tokens reach the corners of the grammar much sooner than random bytes.
func TestTokenSoupReadsAsInKubectl(t *testing.T) {
	tokens := []string{
		"a", "b", "1", "on", "a: ", "b:", "k: v\n", ": ", ":", "- ", "-", "? ", "?", "\n", "\n", "\n ", "\n  ", "\n    ", " ", "\t", "\r\n", "\u2028", "# c", " #",
		"[", "]", "{", "}", ", ", ",", `"`, "'", `"q"`, "'s'", `\`, `\n`, "|\n", ">\n", "|-", ">+", "|2\n", "&x ", "&y", "*x", "*y ", "<<: ", "! ", "!!str ", "!!int ", "---", "...", "%",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		var text strings.Builder
		for range 1 + random.IntN(12) {
			text.WriteString(tokens[random.IntN(len(tokens))])
		}
		agreeOnYAML(t, text.String())
	}
}

func FuzzJSON(f *testing.F) {
	for _, sample := range []string{
		`{"a":[1,-2.5e+3,true,null,"\ud83d\ude00\/\n"],"a":{}}`, `{"a":1,}`, `[01]`, `"\ud83d\u0041"`, ` 1 2`, `{"<<":{"a":1}}`, "\"\xff\"",
	} {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc := new(syntax.Parser).JSON(text)
		text = strings.TrimPrefix(text, "\ufeff")
		if valid := json.Valid([]byte(text)); valid != (doc.Err == nil) {
			t.Fatalf("%q: valid is %v, but the error is %v", text, valid, doc.Err)
		}
		var got, want any
		if json.Unmarshal([]byte(text), &want) != nil || doc.InvalidByte > 0 {
			return
		}
		encoded, err := toJSON(doc)
		if err != nil || json.Unmarshal(encoded, &got) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q reads as %s, %v", text, encoded, err)
		}
	})
}

func TestPublicYAMLReadsAsInKubectl(t *testing.T) {
	count := 0
	for _, folder := range []string{"corpus", "yaml-test-suite"} {
		err := filepath.WalkDir(filepath.Join(tools.Shared(t), folder), func(path string, _ fs.DirEntry, err error) error {
			if ext := filepath.Ext(path); err != nil || ext != ".yaml" && ext != ".yml" && ext != ".json" {
				return err
			}
			data, err := os.ReadFile(path)
			agreeOnYAML(t, string(data))
			reader := kubeyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data)))
			for document, err := reader.Read(); err == nil; document, err = reader.Read() {
				agreeOnYAML(t, string(document))
			}
			count++
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if count < 500 {
		t.Errorf("only %d files were compared", count)
	}
}

func TestErrorsNameTheirPlaceAndCause(t *testing.T) {
	for text, want := range map[string]struct {
		line, column int
		cause        string
	}{
		"a:\n\tb: 1\n":                      {2, 1, "tab"},
		"a: b: c\n":                         {1, 5, "needs quotes"},
		"a:\n    b: 1\n  c: 2\n":            {3, 3, "indentation"},
		"a: \"x\nb: 1\n":                    {1, 4, "never closed"},
		"é: [1, 2\n":                        {1, 4, "never closed"},
		"a: *b\n":                           {1, 4, "no anchor"},
		"a: \"C:\\dir\"\n":                  {1, 7, "escape"},
		"a: \x1b\n":                         {1, 4, "U+001B"},
		"a: " + strings.Repeat("[", 10_001): {1, 10_004, "limit"},
	} {
		err := new(syntax.Parser).YAML(text).Err
		if err == nil {
			t.Fatalf("%.40q has no error", text)
		}
		if at := source.Start.After(text[:err.Offset]); at.Line != want.line || at.Column != want.column || !strings.Contains(err.Cause, want.cause) {
			t.Errorf("%.40q: got %v %q, want %v", text, at, err.Cause, want)
		}
	}
}

func TestAliasesAreRefusedWhereKubectlRefusesThem(t *testing.T) {
	text := "a: &a [x, x, x, x, x, x, x, x, x]\n"
	for name := 'b'; name < 'k'; name++ {
		text += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+",", 9) + "]\n"
		agreeOnYAML(t, text)
	}
	if err := new(syntax.Parser).YAML(text).Err; err == nil || !err.Limit {
		t.Errorf("got %v, want a limit", err)
	}
}

func TestSplitterCutsAsKubectlDoes(t *testing.T) {
	for _, text := range []string{
		"a: 1\n---\nb: 2", "--- # c\na: 1\n---\n---\nb: |\n  ---\n", `{"a":"}"} {"b":2}` + "\n" + `{"c":[3]}`, "{\"a\":1}\n---\n{\"b\":2}\n",
		"{a: 1}\n---\nb: 2\n", "a: 1\r\n---\r\nb: 2\r\n", `{"a":1,}`,
	} {
		var got, want []any
		decoder := kubeyaml.NewYAMLOrJSONDecoder(strings.NewReader(text), 4096)
		for raw := json.RawMessage(nil); decoder.Decode(&raw) == nil; raw = nil {
			if len(raw) > 0 && string(raw) != "null" {
				want = append(want, decodeJSON(t, raw))
			}
		}
		var splitter syntax.Splitter
		parser := syntax.Parser{FinalBreak: true}
		for rest := text; rest != ""; {
			piece, _ := splitter.Next(rest, true)
			if doc := parser.Read(rest[:piece.Size], piece.JSON); doc.Root != nil {
				encoded, _ := toJSON(doc)
				got = append(got, decodeJSON(t, encoded))
			}
			rest = rest[piece.Whole:]
		}
		if len(got) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func BenchmarkYAML(b *testing.B) {
	data, err := os.ReadFile("../../examples/faulty/deployment.yaml")
	if err != nil {
		b.Fatal(err)
	}
	b.Run("kubetrue", func(b *testing.B) {
		var parser syntax.Parser
		text := string(data)
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			parser.YAML(text)
		}
	})
	b.Run("sigs.k8s.io", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			_, _ = yaml.YAMLToJSON(data)
		}
	})
}
