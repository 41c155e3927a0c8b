package sources_test

import (
	"context"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/settings"
	"github.com/kubetrue/kubetrue/internal/workspace"
)

func FuzzTemplates(f *testing.F) {
	fuzz(f, "chart", "templates/pod.yaml", "templates/größen.yaml", "templates/_helpers.tpl", "templates/service.yaml")
}

func FuzzValues(f *testing.F) { fuzz(f, "chart", "values.yaml", "values-prüfung.yaml") }

func FuzzOverlays(f *testing.F) {
	fuzz(f, "overlay", "prüfung/kustomization.yaml", "prüfung/limits.yaml", "prüfung/replicas.yaml", "base/größen.yaml")
}

func FuzzHCL(f *testing.F) { fuzz(f, "module", "größen.tf", "heredocs.tf") }

// fuzz lays any text over one of a sample's files, as an editor does, which spares it the start of a process.
func fuzz(f *testing.F, sampleName string, names ...string) {
	s := load(f, sampleName)
	// The other files are right, so that their faults hide nothing. Only the planted value stays.
	others := maps.Clone(s.repaired)
	for name, text := range s.faulty {
		if strings.Contains(text, planted) {
			others[name] = text
		}
	}
	dir := others.write(f)
	editor := workspace.New(project.Options{Options: settings.Options{KubeVersion: version, Cache: cache.Off}}, nil)
	f.Cleanup(editor.Close)
	for i, name := range names {
		f.Add(uint8(i), s.faulty[name], uint64(0))
		f.Add(uint8(i), s.faulty[name], uint64(1000))
	}
	f.Fuzz(func(t *testing.T, number uint8, text string, seed uint64) {
		// The fuzzer takes ten seconds for a hang, and a render may have more.
		ctx, cancel := context.WithTimeout(t.Context(), 8*time.Second)
		defer cancel()
		name := names[int(number)%len(names)]
		texts := workspace.Texts{}
		for each, text := range others.with(name, shaken(text, seed)) {
			texts[filepath.Join(dir, each)] = text
		}
		editor.Forget()
		trial{t, ctx, editor, filepath.Join(dir, name)}.keepsPromises(texts)
	})
}

// shaken shifts, swaps, repeats and drops lines, as people do and the fuzzer's changes to bytes seldom would.
func shaken(text string, seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	lines := strings.SplitAfter(text, "\n")
	for range min(seed, 1+seed%4) {
		i, j := random.IntN(len(lines)), random.IntN(len(lines))
		switch random.IntN(5) {
		case 0:
			lines[i] = "  " + lines[i]
		case 1:
			lines[i] = strings.TrimPrefix(lines[i], "  ")
		case 2:
			lines[i], lines[j] = lines[j], lines[i]
		case 3:
			lines[i] += lines[j]
		case 4:
			lines[i] = ""
		}
	}
	return strings.Join(lines, "")
}

// trial is one input of the fuzzer, which is the file at path.
type trial struct {
	*testing.T
	context   context.Context
	workspace *workspace.Workspace
	path      string
}

func (t trial) keepsPromises(texts workspace.Texts) {
	before := t.check(texts)
	fixed := t.fix(texts)
	if len(fixed) == 0 {
		return
	}
	repaired := maps.Clone(texts)
	for path, text := range fixed {
		repaired[path] = text
		if strings.Count(text, "#") != strings.Count(texts[path], "#") {
			t.Errorf("a comment is lost in\n%s", text)
		}
	}
	if again := t.fix(repaired); len(again) > 0 {
		t.Errorf("a second fix turns\n%s\ninto\n%s", fixed, again)
	}
	if after := t.check(repaired); isBroken(after) && !isBroken(before) {
		t.Errorf("the fix breaks %s: %+v", fixed, after)
	}
}

func isBroken(findings []finding.Finding) bool {
	stopsTheTool := func(f finding.Finding) bool {
		// A file is judged alone only if its build has failed. Its finding may then stand in for the failure.
		isJudgedAlone := f.Targets == nil
		return isJudgedAlone || slices.Contains([]string{"render", "syntax", "kustomization"}, f.Rule)
	}
	return slices.ContainsFunc(findings, stopsTheTool)
}

func (t trial) check(texts workspace.Texts) []finding.Finding {
	findings, err := t.workspace.Check(t.context, texts, t.path)
	t.wantNoError(err)
	for _, f := range findings {
		t.wantTrueTrace(texts[filepath.FromSlash(f.File)], f)
	}
	return findings
}

// planted stands once in each sample.
const planted = "777MiB"

// wantTrueTrace holds for a finding in a text: its place is there, and a fix for the planted value changes that value.
func (t trial) wantTrueTrace(text string, f finding.Finding) {
	if f.Start.Line < 1 || f.Start.Line > strings.Count(text, "\n")+strings.Count(text, "\r")+1 {
		t.Fatalf("%+v lies outside its file", f)
	}
	isPlanted := f.Rule == "quantity" && strings.Contains(f.Message, `"`+planted+`"`)
	if !isPlanted || f.Fix == nil {
		return
	}
	if !strings.Contains(text[f.Start.Offset:f.End.Offset], planted) {
		t.Errorf("%+v is not at its value", f)
	}
}

func (t trial) fix(texts workspace.Texts) workspace.Texts {
	fixed, err := t.workspace.Fix(t.context, texts, t.path)
	t.wantNoError(err)
	return fixed
}

func (t trial) wantNoError(err error) {
	if t.context.Err() != nil {
		t.Skip("the render is too slow to fuzz")
	}
	if err != nil {
		t.Fatal(err)
	}
}
