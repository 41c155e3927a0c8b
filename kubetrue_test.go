package kubetrue_test

import (
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/kubetrue/kubetrue"
	"github.com/kubetrue/kubetrue/internal/rule"
)

func newChecker(t testing.TB, options kubetrue.Options) *kubetrue.Checker {
	t.Helper()
	checker, err := kubetrue.New(options)
	if err != nil {
		t.Fatal(err)
	}
	return checker
}

func fix(t testing.TB, checker *kubetrue.Checker, text string) kubetrue.Result {
	t.Helper()
	result, err := checker.Fix([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestBadOptionsAreRefused(t *testing.T) {
	for want, options := range map[string]kubetrue.Options{
		"1.23, 1.24":   {KubeVersion: "1.2"},
		"no rule":      {Disable: []string{"nothing"}},
		"unknown form": {Form: "diff"},
		"Kind":         {Form: kubetrue.JSONPatch},
		"CRDs[0]":      {CRDs: [][]byte{[]byte("a: b")}},
	} {
		if _, err := kubetrue.New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v", options, err)
		}
	}
}

func TestAnInputsCRDsHoldForItAlone(t *testing.T) {
	checker := newChecker(t, kubetrue.Options{CRDs: [][]byte{[]byte(rule.WidgetCRD("properties: {size: {type: string}}"))}})
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			own := fix(t, checker, rule.Widget("size: 1")+"---\n"+rule.WidgetCRD("properties: {size: {type: integer}}"))
			shared := fix(t, checker, rule.Widget("size: 1"))
			if len(own.Fixed) != 0 || len(shared.Fixed) != 1 {
				t.Errorf("fixed %v and %v", own.Fixed, shared.Fixed)
			}
		})
	}
	group.Wait()
}

func TestFluxHasASchemaWithoutItsCRDs(t *testing.T) {
	text := rule.Manifest("source.toolkit.fluxcd.io/v1", "HelmRepository", "spec:", "  url: https://example.com", `  suspend: "true"`)
	result := fix(t, newChecker(t, kubetrue.Options{}), text)
	if !strings.Contains(string(result.Output), "suspend: true") {
		t.Errorf("got %s", result.Output)
	}
}

func TestLibraryNeedsNeitherClientGoNorCEL(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".", "./transport").Output()
	if err != nil {
		t.Fatal(err)
	}
	for pkg := range strings.FieldsSeq(string(out)) {
		if strings.Contains(pkg, "client-go") || strings.Contains(pkg, "/cel") {
			t.Fatal("the library links", pkg)
		}
	}
}

func TestAResultHasEditsRelatedPlacesAndMissingSchemas(t *testing.T) {
	text := rule.ConfigMap("é: a", "é: b") + "---\n" + rule.Manifest("example.com/v1", "Widget", "  labels: {a: 1}")
	result, err := newChecker(t, kubetrue.Options{Disable: []string{"invalid-value"}}).Check([]byte(text))
	if err != nil || len(result.Findings) != 2 || result.MissingSchemas["example.com/v1 Widget"] != 1 {
		t.Fatalf("%+v, %v", result, err)
	}
	if related := result.Related(0); len(related) != 1 || related[0].Line != 6 {
		t.Errorf("%+v", related)
	}
	e := result.Edits(1)[0]
	if got := text[:e.Start] + e.Text + text[e.End:]; got != strings.Replace(text, "a: 1", `a: "1"`, 1) {
		t.Error(got)
	}
}
