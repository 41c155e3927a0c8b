package server_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

func TestCases(t *testing.T) {
	inputs, _ := filepath.Glob("testdata/cases/*/input.*")
	if len(inputs) == 0 {
		t.Fatal("there are no cases")
	}
	for _, input := range inputs {
		t.Run(filepath.Base(filepath.Dir(input)), func(t *testing.T) { holdCase(t, input) })
	}
}

func holdCase(t *testing.T, input string) {
	dir, text := filepath.Dir(input), tools.Read(t, input)
	var c struct {
		Server, Before, Expect string
		Paths                  []string
	}
	if err := json.Unmarshal([]byte(tools.Read(t, dir, "case.json")), &c); err != nil {
		t.Fatal(err)
	}
	s := apiserver.Shared(t, c.Server)
	file := tools.Write(t, t.TempDir(), filepath.Base(input), text)
	args := []string{"--kube-version", c.Server, file}
	if crd, err := os.ReadFile(filepath.Join(dir, "crd.yaml")); err == nil {
		s.InstallCRD(t, crd)
		args = append(args, "--crds", filepath.Join(dir, "crd.yaml"))
	}

	findings := tools.Check(t, "", args...)
	refused, hasError := !s.Create(t, []byte(text)).OK(), slices.ContainsFunc(findings, func(f tools.Finding) bool { return f.Severity == "error" })
	if refused != (c.Before == "rejected" || c.Before == "unserved") || refused != hasError {
		t.Errorf("the case says %s, refused is %v, and the findings are %+v", c.Before, refused, findings)
	}
	for _, path := range c.Paths {
		if found := slices.ContainsFunc(findings, func(f tools.Finding) bool { return f.Path == path }); c.Expect != "clean" && !found {
			t.Errorf("no finding at %s among %+v", path, findings)
		}
	}
	if c.Expect == "clean" && len(findings) > 0 {
		t.Errorf("a clean case has findings: %+v", findings)
	}

	fix := append([]string{"fix"}, args...)
	if c.Expect == "repairable" {
		fix = append(fix, "--unsafe")
	}
	outcome := tools.Run(t, "", fix...)
	fixed := tools.Read(t, file)
	if c.Expect != "fixed" && c.Expect != "repairable" {
		wantSame(t, fixed, text)
		return
	}
	if left := tools.Check(t, "", args...); outcome.Status != 0 || len(left) > 0 {
		t.Errorf("fix leaves %+v\n%v", left, outcome)
	}
	wantSame(t, stored(t, s, fixed), stored(t, s, tools.Read(t, dir, "want.json")))
}
