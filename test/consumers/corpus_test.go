//go:build slow

package consumers_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/syntax"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

// changesTheServer reports whether an object of a kind would get in the way of the others.
func changesTheServer(kind string) bool {
	isWebhook := strings.HasSuffix(kind, "Configuration")
	return isWebhook || kind == "Namespace" || kind == "CustomResourceDefinition" || kind == "APIService"
}

// writeSamples takes up to 25 accepted objects of each kind from the corpus.
func writeSamples(t *testing.T, s *apiserver.Server) (dir string) {
	dir = t.TempDir()
	perKind := map[string]int{}
	for i, sample := range tools.Corpus(t) {
		perKind[sample.Kind]++
		if sample.Verdict != "accepted" || perKind[sample.Kind] > 25 || changesTheServer(sample.Kind) {
			continue
		}
		answer := s.Create(t, []byte(sample.Text))
		if !answer.OK() {
			continue
		}
		metadata, _ := answer.Object()["metadata"].(map[string]any)
		if metadata["namespace"] != nil {
			tools.Write(t, dir, fmt.Sprint(i, ".yaml"), inOwnNamespace(t, s, sample.Text, i))
		} else {
			// A second object with the name of a cluster-wide one would be refused, so it takes the place of the first.
			tools.Write(t, dir, fmt.Sprint(sample.Kind, metadata["name"], ".yaml"), sample.Text)
		}
	}
	return dir
}

func TestTerraformAppliesPublicManifests(t *testing.T) {
	s := apiserver.Start(t, newest)
	sources := writeSamples(t, s)
	tf := newTerraform(t, s, "terraform=1.15.5", "terraform", "3.1.0")
	dir := tf.module(t)
	out := filepath.Join(dir, "manifests")
	outcome := tools.Run(t, "", "fix", "--for", "terraform", "--kube-version", newest, "--disable", "duplicate-key", "--out", out, sources)
	if outcome.Status != 0 {
		t.Fatal(outcome)
	}
	files, _ := os.ReadDir(out)
	troubled, output := tf.troubles(t, dir)
	t.Logf("%d of %d objects are clean", len(files)-len(troubled), len(files))
	if troubled != nil || len(files) < 100 {
		t.Errorf("%v are not clean:\n%s", troubled, output)
	}
}

// inOwnNamespace keeps apart the many objects that share a name. The rest of the text stays.
func inOwnNamespace(t *testing.T, s *apiserver.Server, text string, number int) string {
	namespace := fmt.Sprint("sample-", number)
	s.Path(t, "v1", "Pod", namespace)
	metadata := new(syntax.Parser).YAML(text).Root.Get("metadata")
	if old := metadata.Get("namespace"); old.IsSet() {
		return text[:old.Start] + syntax.Quote(namespace) + text[old.End:]
	}
	at, separator := int(metadata.First.Key.Start), ", "
	if metadata.Style == syntax.Block {
		separator = text[strings.LastIndexByte(text[:at], '\n'):at]
	}
	return text[:at] + `"namespace": ` + syntax.Quote(namespace) + separator + text[at:]
}
