package server_test

import (
	"cmp"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/report"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/admission"
	"github.com/kubetrue/kubetrue/internal/rules/ruletest"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
	"github.com/kubetrue/kubetrue/transport"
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
			if e.File != "" {
				holdFolderExample(t, r)
				return
			}
			if e.ContentType != "" {
				holdPatchExample(t, r)
				return
			}
			if e.Earlier != "" {
				holdUpdateExample(t, r)
				return
			}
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
			wantAccepted(t, s, e.After)
			if e.Flags == "" && refuses(t, s, r) != (findings[0].Severity == "error") {
				t.Errorf("the server disagrees with %+v", findings[0])
			}
		})
	}
}

// wantAccepted installs the CRD that a text starts with, if it does, and has kubectl try the rest.
func wantAccepted(t *testing.T, s *apiserver.Server, text string) {
	if crd, rest, _ := strings.Cut(text, "---\n"); strings.Contains(crd, "kind: CustomResourceDefinition") {
		s.InstallCRD(t, []byte(crd))
		text = rest
	}
	if _, err := s.Kubectl(t, []byte(text), "create", "--dry-run=server", "-f", "-"); err != nil {
		t.Errorf("after: %v", err)
	}
}

func holdPatchExample(t *testing.T, r *rule.Rule) {
	e, s := r.Example, apiserver.Shared(t, newest)
	s.Store(t, []byte(strings.Replace(rule.ConfigMap("mode: fast"), "web", "patched", 1)))
	send := func(to *apiserver.Server, body string) apiserver.Response {
		return to.Do(t, http.MethodPatch, "/api/v1/namespaces/default/configmaps/patched?dryRun=All", e.ContentType, []byte(body))
	}
	repairing := &apiserver.Server{URL: s.URL, Client: &http.Client{Transport: transport.New(s.Client.Transport, transport.Options{})}}
	before, repaired, after := send(s, e.Before), send(repairing, e.Before), send(repairing, e.After)
	if before.OK() || !after.OK() || after.Warnings != nil || !strings.Contains(strings.Join(repaired.Warnings, ""), r.Name) {
		t.Errorf("the server says %v before, and %v %q after; the repair gives %q", before, after, after.Warnings, repaired.Warnings)
	}
	wantSame(t, repaired.Object()["data"].(map[string]any)["mode"].(string), "safe")
}

func holdUpdateExample(t *testing.T, r *rule.Rule) {
	e, s, dir := r.Example, apiserver.Shared(t, newest), t.TempDir()
	s.Store(t, []byte(e.Earlier))
	tools.Write(t, dir, "web.yaml", e.Earlier)
	tools.Commit(t, dir)

	for text, count := range map[string]int{e.Before: 1, e.After: 0} {
		tools.Write(t, dir, "web.yaml", text)
		findings := tools.Check(t, "", "--kube-version", newest, "--since", "HEAD", dir)
		_, refusal := s.Kubectl(t, []byte(text), "apply", "--dry-run=server", "-f", "-")
		serverAgrees := (refusal != nil) == (count > 0)
		hasOtherRule := len(findings) > 0 && findings[0].Rule != r.Name
		if len(findings) != count || !serverAgrees || hasOtherRule {
			t.Errorf("the server says %v, and we say %+v to\n%s", refusal, findings, text)
		}
	}
}

// holdFolderExample is for an example that is a part of a chart, a kustomization or a folder of plain files.
func holdFolderExample(t *testing.T, r *rule.Rule) {
	e, dir := r.Example, t.TempDir()
	for _, file := range e.Beside {
		tools.Write(t, dir, file.Name, file.Text)
	}
	path := tools.Write(t, dir, e.File, e.Before)
	args := []string{"--kube-version", newest, dir}
	findings := tools.Check(t, "", args...)
	if len(findings) != 1 || findings[0].Rule != r.Name || findings[0].File != path {
		t.Fatalf("before: %+v", findings)
	}
	if isDeployable(t, r, dir) != (findings[0].Severity == "warning") {
		t.Errorf("the real tools disagree with %+v", findings[0])
	}
	if findings[0].Fix != nil {
		tools.Run(t, "", append([]string{"fix", "--unsafe"}, args...)...)
		wantSame(t, tools.Read(t, path), e.After)
	}
	tools.Write(t, dir, e.File, e.After)
	if left := tools.Check(t, "", args...); len(left) > 0 || !isDeployable(t, r, dir) {
		t.Errorf("after: %+v", left)
	}
}

func isDeployable(t *testing.T, r *rule.Rule, dir string) (isTaken bool) {
	if r == rule.PodRefused || slices.Contains(admission.Pass().Rules, r) {
		// The run takes its controls away as it ends.
		t.Run("with controllers", func(t *testing.T) {
			isTaken = isAdmitted(t, tools.Documents(strings.Join(slices.Collect(maps.Values(filesOf(t, dir))), "---\n")))
		})
		return isTaken
	}
	var render *exec.Cmd
	if disk.Exists(filepath.Join(dir, "Chart.yaml")) {
		render = exec.Command(filepath.Join(tools.Helm(t), "helm"), "template", dir)
	}
	for _, folder := range []string{dir, filepath.Join(dir, "prod")} {
		if disk.Exists(filepath.Join(folder, "kustomization.yaml")) {
			render = exec.Command(filepath.Join(tools.Kustomize(t), "kustomize"), "build", "--load-restrictor=LoadRestrictionsNone", folder)
		}
	}
	if pointer := filepath.Join(dir, "cluster/web.yaml"); disk.Exists(pointer) {
		args := []string{"build", "kustomization", "web", "--dry-run", "--path", filepath.Join(dir, "web"), "--kustomization-file", pointer}
		render = tools.Command([]string{"KUBECONFIG=" + os.DevNull}, filepath.Join(tools.Flux(t), "flux"), args...)
	}
	if render == nil {
		// Argo CD cannot be run, so the server only gets what its examples deploy.
		if disk.Exists(filepath.Join(dir, "apps")) {
			dir = filepath.Join(dir, "web")
		}
		_, err := apiserver.Shared(t, newest).Kubectl(t, nil, "apply", "--dry-run=server", "-f", dir)
		return err == nil
	}
	outcome := tools.Exec(t, render)
	isRefused := func(document string) bool { return !apiserver.Shared(t, newest).Create(t, []byte(document)).OK() }
	return outcome.Status == 0 && !slices.ContainsFunc(tools.Documents(outcome.Stdout), isRefused)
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
		if gates := ruletest.Gates(text); gates != nil {
			s = apiserver.Start(t, ruletest.Version(text), "--feature-gates="+strings.Join(gates, ","))
		}
		for _, document := range tools.Documents(text) {
			hasError := strings.Contains(strings.ReplaceAll(document, "want: error duplicate-key", ""), "want: error")
			if strings.Contains(document, "kind: CustomResourceDefinition") && !hasError {
				s.InstallCRD(t, []byte(document))
			} else if answer := s.Create(t, []byte(document)); answer.OK() == hasError && !strings.Contains(document, "kind: Unknown") {
				t.Errorf("%s: the server says %.300v to\n%s", file, answer, document)
			} else if filepath.Base(file) == "warnings.yaml" && strings.Contains(document, "want: warning") != (answer.Warnings != nil) {
				t.Errorf("%s: the server warns %q of\n%s", file, answer.Warnings, document)
			}
		}
	}
	// This needs the CRDs of those files, and a new one takes two seconds.
	wantRepairedTaken(t, "builtin/testdata/repairs.unsafe", "riddles.repairs.example.com", "YOUR_NAME")
	wantRepairedTaken(t, "split/testdata/items.unsafe", "apart")
}

// wantRepairedTaken holds a repaired file against a server, but for the objects with some names, which get no repair.
func wantRepairedTaken(t *testing.T, file string, unrepaired ...string) {
	for _, document := range tools.Documents(tools.Read(t, tools.Root(t), "internal/rules", file)) {
		isLeft := slices.ContainsFunc(unrepaired, func(name string) bool { return strings.Contains(document, "metadata: {name: "+name+"}") })
		isInstalled := strings.Contains(document, "metadata: {name: fleets.")
		if answer := apiserver.Shared(t, newest).Create(t, []byte(document)); answer.OK() == isLeft && !isInstalled {
			t.Errorf("%s: the server says %.300v to\n%s", file, answer, document)
		}
	}
}
