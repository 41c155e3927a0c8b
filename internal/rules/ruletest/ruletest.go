// Package ruletest holds rules against files that say what they expect, with no server.
//
// Each testdata/NAME.yaml has, at the end of every faulty line, a comment such as
//
//	# want: error enum, warning yaml-key
//
// NAME.fixed is the same file after `fix`, and NAME.unsafe after `fix --unsafe`. Each is there
// only if it differs from the text before it. `go test -update` writes both. A first line
// such as "# version: 1.25" chooses the release, which is 1.34 otherwise, and
// one such as "# gates: HPAScaleToZero=true" sets feature gates.
package ruletest

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/test/tools"
)

var update = flag.Bool("update", false, "rewrite the repaired files in testdata")

// Run tests every file in the package's testdata, with the usual passes and some more.
func Run(t *testing.T, more ...rule.Pass) {
	files, _ := filepath.Glob("testdata/*.yaml")
	if len(files) == 0 {
		t.Fatal("there is no testdata")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) { holdFile(t, file, engine.Passes(more...)) })
	}
}

// Version gives the release that a file is for.
func Version(text string) string {
	first, _, _ := strings.Cut(text, "\n")
	if version, found := strings.CutPrefix(first, "# version: "); found {
		return version
	}
	return "1.34"
}

// Gates gives the feature gates that a file is for, as the server's flag has them.
func Gates(text string) (pairs []string) {
	first, _, _ := strings.Cut(text, "\n")
	if list, found := strings.CutPrefix(first, "# gates: "); found {
		return strings.Split(list, ",")
	}
	return nil
}

func holdFile(t *testing.T, file string, passes []rule.Pass) {
	text := tools.Read(t, file)
	release, err := schema.ParseRelease(Version(text))
	if err != nil {
		t.Fatal(err)
	}
	gates, err := gate.Parse(Gates(text))
	if err != nil {
		t.Fatal(err)
	}
	e := engine.Engine{Release: release, IsReleaseNamed: true, Gates: gates, Passes: passes, Catalog: &schema.Catalog{}}
	e.Catalog.Add(engine.CRDs(text)...)
	result, _ := run(t, e, text)
	compare(t, file, text, result.Findings)

	e.Fix = true
	_, fixed := run(t, e, text)
	wantGolden(t, strings.TrimSuffix(file, ".yaml")+".fixed", text, fixed)
	e.Unsafe = true
	_, guessed := run(t, e, text)
	wantGolden(t, strings.TrimSuffix(file, ".yaml")+".unsafe", fixed, guessed)
}

func run(t *testing.T, e engine.Engine, text string) (finding.Result, string) {
	result, output, err := e.RunBytes(engine.Input{}, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return result, string(output)
}

func compare(t *testing.T, file, text string, findings []finding.Finding) {
	got, messages := map[int][]string{}, map[int][]string{}
	for _, f := range findings {
		got[f.Start.Line] = append(got[f.Start.Line], string(f.Severity)+" "+f.Rule)
		messages[f.Start.Line] = append(messages[f.Start.Line], f.Message)
	}
	for i, line := range strings.Split(text, "\n") {
		_, want, _ := strings.Cut(line, "# want: ")
		if found := strings.Join(got[i+1], ", "); found != want {
			t.Errorf("%s:%d: got %q, want %q: %s", file, i+1, found, want, strings.Join(messages[i+1], "; "))
		}
	}
}

func wantGolden(t *testing.T, file, before, got string) {
	if *update && got == before {
		_ = os.Remove(file) // it may never have been there
	} else if *update {
		tools.Write(t, "", file, got)
	}
	want := before
	if _, err := os.Stat(file); err == nil {
		want = tools.Read(t, file)
	}
	if diff := udiff.Unified(file, "got", want, got); diff != "" {
		t.Error(diff)
	}
}
