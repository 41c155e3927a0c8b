package server_test

import (
	"cmp"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/report"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/ruletest"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

func TestRulePageIsUpToDate(t *testing.T) {
	if tools.Read(t, tools.Root(t), "docs/rules.md") != report.RulePage(project.Rules()) {
		t.Error("run go generate ./internal/cli")
	}
}

// Each example is a case and its near miss. test/consumers runs Terraform for its rules.
func TestRuleExamples(t *testing.T) {
	for _, r := range project.Rules() {
		t.Run(r.Name, func(t *testing.T) {
			e, version := r.Example, cmp.Or(r.Example.KubeVersion, newest)
			s := apiserver.Shared(t, version)
			args := append(strings.Fields(e.Flags), "--kube-version", version, "-")
			if e.CRD != "" {
				s.InstallCRD(t, []byte(e.CRD))
				args = append(args, "--crds", tools.Write(t, t.TempDir(), "crd.yaml", e.CRD))
			}
			findings := tools.Check(t, e.Before, args...)
			if len(findings) != 1 || findings[0].Rule != r.Name {
				t.Fatalf("before: %+v", findings)
			}
			if left := tools.Check(t, e.After, args...); len(left) > 0 {
				t.Errorf("after: %+v", left)
			}
			if findings[0].Fix != nil {
				wantSame(t, tools.Run(t, e.Before, append([]string{"fix", "--unsafe"}, args...)...).Stdout, e.After)
			}
			if _, err := s.Kubectl(t, []byte(e.After), "create", "--dry-run=server", "-f", "-"); err != nil {
				t.Errorf("after: %v", err)
			}
			if e.Flags == "" && refuses(t, s, r) != (findings[0].Severity == "error") {
				t.Errorf("the server disagrees with %+v", findings[0])
			}
		})
	}
}

func refuses(t *testing.T, s *apiserver.Server, r *rule.Rule) bool {
	if r.Name == "duplicate-key" {
		return !s.Do(t, http.MethodPost, "/api/v1/namespaces/default/configmaps?dryRun=All&fieldValidation=Strict", "application/yaml", []byte(r.Example.Before)).OK()
	}
	_, err := s.Kubectl(t, []byte(r.Example.Before), "create", "--dry-run=server", "-f", "-")
	return err != nil
}

func TestRuleNamesDiffer(t *testing.T) {
	var names []string
	for _, r := range project.Rules() {
		if slices.Contains(names, r.Name) {
			t.Errorf("%s is there twice", r.Name)
		}
		names = append(names, r.Name)
	}
}

// The rules' own test data is written by hand. This holds each of its documents against a server.
func TestRuleDataIsTrue(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(tools.Root(t), "internal/rules/*/testdata/*.yaml"))
	for _, file := range files {
		if strings.Contains(file, "terraform") || strings.Contains(file, "mutants") {
			continue
		}
		text := tools.Read(t, file)
		s := apiserver.Shared(t, ruletest.Version(text))
		for _, document := range tools.Documents(text) {
			hasError := strings.Contains(strings.ReplaceAll(document, "want: error duplicate-key", ""), "want: error")
			if strings.Contains(document, "kind: CustomResourceDefinition") && !hasError {
				s.InstallCRD(t, []byte(document))
			} else if answer := s.Create(t, []byte(document)); answer.OK() == hasError && !strings.Contains(document, "kind: Unknown") {
				t.Errorf("%s: the server says %.300v to\n%s", file, answer, document)
			}
		}
	}
}
