package tools

import (
	"bufio"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// Documents cuts YAML as kubectl does, and leaves out the empty documents.
func Documents(text string) (documents []string) {
	reader := kubeyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text)))
	for document, err := reader.Read(); err == nil; document, err = reader.Read() {
		if json, _ := yaml.YAMLToJSON(document); string(json) != "null" {
			documents = append(documents, string(document))
		}
	}
	return documents
}

// Sample is a public document with a real server's verdict on it.
type Sample struct{ Name, Text, Verdict, Kind string }

// Corpus reads the public manifests, or skips the test.
func Corpus(t testing.TB) (samples []Sample) {
	t.Helper()
	dir, documents := filepath.Join(Shared(t), "corpus"), []string(nil)
	last := ""
	for line := range strings.Lines(Read(t, dir, "verdicts.tsv")) {
		columns := strings.Split(line, "\t")
		if file := columns[0]; file != last {
			last, documents = file, Documents(Read(t, dir, file))
		}
		if _, err := strconv.Atoi(columns[1]); err != nil || len(documents) == 0 {
			t.Fatalf("verdicts.tsv has a line without a document: %s", line)
		}
		samples = append(samples, Sample{columns[0] + "#" + columns[1], documents[0], columns[2], columns[3]})
		documents = documents[1:]
	}
	return samples
}
