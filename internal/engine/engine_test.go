package engine_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/source"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func run(t *testing.T, e engine.Engine, text string) finding.Result {
	t.Helper()
	e.Release, e.Passes = 34, append(engine.Passes(), e.Passes...)
	result, _, err := e.RunBytes(engine.Input{Name: "a.yaml"}, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Under test, a buffer is overwritten as soon as it is recycled. A string that still points into one shows here.
func TestFindingsOutliveTheirBuffers(t *testing.T) {
	const document = "# Source: shop/templates/map.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata:\n  a: x\n  a: &n 2\nimmutable: *n\n---\n" +
		"apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: web, generation: '7'}\n---\n"
	const copies = 3000
	text := strings.Repeat(document, copies)
	// A rule may describe its fix with the document's own text.
	quoting := rule.Pass{Stage: rule.Consumer, Run: func(s *rule.Subject) {
		if name := s.Node.At("metadata", "name"); s.Kind == "Widget" {
			s.Warnf(rule.InvalidValue, name, "odd").Repair(rule.Unsafe, name.Text, edit.SetString(name, "other"))
		}
	}}
	for _, e := range []engine.Engine{{ListEdits: true}, {Fix: true, ListFixed: true}} {
		e.Passes = []rule.Pass{quoting}
		result := run(t, e, text)
		all := slices.Concat(result.Findings, result.Repairs)
		if len(all) < 5*copies || result.Unknown["example.com/v1 Widget"] != copies {
			t.Fatalf("%d findings, and %v", len(all), result.Unknown)
		}
		for _, f := range all {
			if written, _ := json.Marshal(f); bytes.Contains(written, []byte("?")) {
				t.Fatalf("%s", written)
			}
		}
	}
}

func TestPlacesCountBytesThroughAllChunks(t *testing.T) {
	text := strings.Repeat(rule.ConfigMap("é: x", "port: 80", "é: y")+"---\n", 5000)
	for _, f := range run(t, engine.Engine{ListEdits: true}, text).Findings {
		places := []source.Place{f.Place}
		for _, related := range f.Related {
			places = append(places, related.Place)
		}
		for _, place := range places {
			marked := text[place.Start.Offset:place.End.Offset]
			if !slices.Contains([]string{"é", "80", "y"}, marked) || place.File != "a.yaml" || (place.Start.Line-1)%9 < 5 {
				t.Fatalf("%+v is at %q", f, marked)
			}
		}
	}
}

func TestAnOwnedDocumentOutlivesItsSurvey(t *testing.T) {
	var owned *syntax.Document
	err := engine.Objects(strings.NewReader(rule.ConfigMap("a: b")), func(doc *syntax.Document, _ engine.Object) error {
		owned = doc.Own()
		return nil
	})
	if got := owned.Root.At("data", "a").Str(); err != nil || got != "b" {
		t.Error(got, err)
	}
}

func TestALowerCaseKindWithoutAVersionIsAnotherTools(t *testing.T) {
	for text, isForeign := range map[string]bool{
		"kind: secret\nmetadata:\n  name: a\ndata: {a: 1}\n":                       true,
		"kind: deployment\nmetadata: {name: a}\nspec: {replicas: '1'}\n":           true,
		"kind: pipeline\nmetadata: {name: a}\nname: a\nname: b\n":                  true,
		"kind: \"pipeline\" # ours\r\nmetadata:\r\n  name: [\r\n":                  true,
		"kind: pipeline\nsteps:\n- apiVersion: apps/v1\n bad: [\n":                 true,
		"kind: pipeline\n---\nkind: secret\nmetadata: {}\n---\nkind: signature\n[": true,
		`{"kind": "pipeline", "metadata": {}, "a": 1, "a": 2}`:                     true,
		"kind: Deployment\nmetadata: {name: a}\n":                                  false,
		"apiVersion: apps/v1\nkind: deployment\nmetadata: {name: a}\n":             false,
		"apiVersion:\nkind: deployment\nmetadata: {name: a}\n":                     false,
		"apiVersion:apps/v1\nkind: deployment\nmetadata: {name: a}\n":              false,
	} {
		var in engine.Input
		if err := in.Survey(strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
		e := engine.Engine{Release: 34, Passes: engine.Passes(), Fix: isForeign, Unsafe: true}
		result, _, err := e.RunBytes(in, []byte(text))
		if isLeftAlone := len(result.Findings) == 0 && result.Fixed == 0; err != nil || isLeftAlone != isForeign {
			t.Errorf("%q gives %+v, %v", text, result, err)
		}
	}
}

// No server that can be installed is as new as 1.37, so this follows the changelog.
func TestATemplateNeedsTheReferenceOfAnImageVolumeFrom137(t *testing.T) {
	text := rule.Manifest("v1", "PodTemplate", "template:", "  spec:", "    containers: [{name: a, image: a}]", "    volumes: [{name: a, image: {}}]")
	for release, want := range map[schema.Release]int{36: 0, 37: 1} {
		e := engine.Engine{Release: release, Passes: engine.Passes()}
		result, _, err := e.RunBytes(engine.Input{}, []byte(text))
		if err != nil || result.Counts().Errors != want {
			t.Errorf("%v gives %+v, %v", release, result.Findings, err)
		}
	}
}
