// Command gen writes the table of built-in kinds from Kubernetes' own Go types.
// The format is described in ../table.go.
package main

import (
	"flag"
	"fmt"
	"os"
)

// pin names the version of each module, without "v0.", that stands for a release.
type pin struct {
	release                                int
	api, machinery, extensions, aggregator string
}

// The types of CRDs and APIServices did not change between 1.23 and the
// oldest versions of their modules that are pinned here.
var pins = []pin{
	{23, "23.16", "23.16", "24.2", "27.2"},
	{24, "24.2", "24.2", "24.2", "27.2"},
	{25, "25.4", "25.4", "25.4", "27.2"},
	{26, "26.9", "26.9", "26.9", "27.2"},
	{27, "27.3", "27.3", "27.3", "27.2"},
	{28, "28.6", "28.6", "28.6", "28.6"},
	{29, "29.6", "29.6", "29.6", "29.6"},
	{30, "30.14", "30.14", "30.14", "30.14"},
	{31, "31.14", "31.14", "31.14", "31.14"},
	{32, "32.13", "32.13", "32.13", "32.13"},
	{33, "33.13", "33.13", "33.13", "33.13"},
	{34, "34.13", "34.13", "34.13", "34.13"},
	{35, "35.12", "35.12", "35.12", "35.12"},
	{36, "36.8", "36.8", "36.8", "36.8"},
	{37, "37.2", "37.2", "37.2", "37.2"},
	{38, "38.0", "38.0", "38.0", "38.0"},
}

func main() {
	out := flag.String("o", "table.txt", "the file to write")
	flag.Parse()
	if err := generate(*out); err != nil {
		fmt.Fprintln(os.Stderr, "gen:", err)
		os.Exit(1)
	}
}

func generate(out string) error {
	t := newTable()
	for _, p := range pins {
		if err := t.addRelease(p); err != nil {
			return fmt.Errorf("1.%d: %w", p.release, err)
		}
	}
	t.addHistory()
	return os.WriteFile(out, t.text(), 0o644)
}

func (t *table) addRelease(p pin) error {
	src, err := download(p)
	if err != nil {
		return err
	}
	paths, err := src.apiPackages()
	if err != nil {
		return err
	}
	reader := &typeReader{table: t, source: src, release: p.release, seen: map[string]bool{}}
	for _, path := range paths {
		pkg, err := src.load(path)
		if err != nil {
			return err
		}
		for _, name := range t.addKinds(pkg, p.release) {
			reader.named(pkg, name)
		}
	}
	return reader.err
}
