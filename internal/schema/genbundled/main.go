// Command genbundled adds a release of Flux or Argo CD to the table of bundled schemas, as its newest.
// It takes the files that hold the release's CRDs. The format is described in ../bundled.go.
package main

import (
	"bufio"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func main() {
	path := flag.String("table", "internal/schema/bundled.txt", "the file to add to")
	name := flag.String("release", "", `the release, such as "Flux 2.9"`)
	withoutCEL := flag.Bool("no-cel", false, "leave x-kubernetes-validations out")
	flag.Parse()
	if *name == "" || flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: genbundled -release NAME FILE...")
		os.Exit(2)
	}
	if err := generate(*path, release{*name, !*withoutCEL}, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "genbundled:", err)
		os.Exit(1)
	}
}

type release struct {
	name     string
	keepsCEL bool
}

func generate(path string, r release, files []string) error {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	t := parseTable(string(text))
	for _, file := range files {
		crds, err := readCRDs(file)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		for _, crd := range crds {
			if err := t.add(r, crd); err != nil {
				return fmt.Errorf("%s: %w", crd.Name, err)
			}
		}
	}
	return os.WriteFile(path, []byte(t.text()), 0o644)
}

// readCRDs passes over all other objects.
func readCRDs(path string) (crds []apiextensions.CustomResourceDefinition, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	documents := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for {
		document, err := documents.Read()
		switch {
		case errors.Is(err, io.EOF) && crds == nil:
			return nil, errors.New("it has no CustomResourceDefinition")
		case errors.Is(err, io.EOF):
			return crds, nil
		case err != nil:
			return nil, err
		}
		var crd apiextensions.CustomResourceDefinition
		err = yaml.Unmarshal(document, &crd)
		if crd.Kind != "CustomResourceDefinition" {
			continue
		}
		if err != nil {
			return nil, err
		}
		crds = append(crds, crd)
	}
}
