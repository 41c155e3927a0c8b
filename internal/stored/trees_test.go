package stored_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/stored"
	"github.com/kubetrue/kubetrue/internal/syntax"
	"github.com/kubetrue/kubetrue/test/tools"
)

func objects(t testing.TB) []string {
	return tools.Documents(tools.Read(t, tools.Root(t), "test/server/testdata/stored/objects.yaml"))
}

func resourceOf(n *syntax.Node) *schema.Resource {
	return release.Resource(n.Get("apiVersion").Str(), n.Get("kind").Str())
}

// wantSound checks what holds for any tree.
func wantSound(t *testing.T, written *syntax.Node) {
	t.Helper()
	before := json(written)
	object := stored.Of(written, resourceOf(written), release)
	if json(written) != before {
		t.Fatalf("the written tree has changed from %s", before)
	}
	for n := range object.Root.All() {
		if object.Written(n) == n {
			t.Fatalf("%s is shared with %s", json(n), before)
		}
		keys := map[string]bool{}
		for i, child := range slices.Collect(n.Children()) {
			isEntry := child.Key.IsKey() && child.Key.Parent == child && !keys[child.Name()]
			if child.Parent != n || int(child.Index) != i || isEntry != (n.Kind == syntax.Map) {
				t.Fatalf("%s is badly linked, for %s", json(n), before)
			}
			keys[child.Name()] = true
		}
	}
	if again := stored.Of(object.Root, resourceOf(written), release).Root; !syntax.Equal(again, object.Root) {
		t.Fatalf("%s gives %s, and that gives %s", before, json(object.Root), json(again))
	}
}

func TestAnyValueInAnyPlace(t *testing.T) {
	count := 0
	for _, text := range objects(t) {
		text = json(parse(t, text))
		for n := range new(syntax.Parser).JSON(text).Root.All() {
			for value := range strings.FieldsSeq(`null 0 -1.5 "" "a" true {} [] [null] [[1]] [{}] {"a":null} {"a":{"b":[]}}`) {
				wantSound(t, parse(t, text[:n.Start]+value+text[n.End:]))
				count++
			}
		}
	}
	if count < 10_000 {
		t.Errorf("only %d trees were tried", count)
	}
}

func FuzzOf(f *testing.F) {
	for _, text := range objects(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if doc := new(syntax.Parser).YAML(text); doc.Err == nil {
			wantSound(t, doc.Root)
		}
	})
}

func BenchmarkOf(b *testing.B) {
	var roots []*syntax.Node
	for _, text := range objects(b) {
		roots = append(roots, parse(b, text))
	}
	for i := 0; b.Loop(); i++ {
		root := roots[i%len(roots)]
		stored.Of(root, resourceOf(root), release)
	}
}
