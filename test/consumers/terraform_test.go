// Package consumers_test runs Terraform, Helm and the other programs that kubetrue works with.
package consumers_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

const newest = "1.34"

func TestMain(m *testing.M) { apiserver.Main(m) }

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

// terraform is a program with a provider and a server.
type terraform struct {
	program, provider string
	server            *apiserver.Server
}

func newTerraform(t *testing.T, s *apiserver.Server, pkg, program, providerVersion string) terraform {
	tf := terraform{program: filepath.Join(tools.Conda(t, pkg), program), server: s}
	prefix := filepath.Dir(tools.Conda(t, "terraform-provider-kubernetes="+providerVersion, "--no-deps"))
	_ = filepath.WalkDir(prefix, func(path string, entry fs.DirEntry, _ error) error {
		if strings.HasPrefix(entry.Name(), "terraform-provider-kubernetes") && filepath.Ext(path) != ".json" && !entry.IsDir() {
			tf.provider = filepath.Dir(path)
		}
		return nil
	})
	return tf
}

// module has a resource for each file in its folder "manifests".
func (tf terraform) module(t *testing.T) (dir string) {
	dir = t.TempDir()
	tools.Write(t, dir, "cli.tfrc", fmt.Sprintf("provider_installation {\n  dev_overrides {\n    \"hashicorp/kubernetes\" = %q\n  }\n}\n", tf.provider))
	tools.Write(t, dir, "main.tf", fmt.Sprintf("provider \"kubernetes\" {\n  config_path = %q\n}\n", tf.server.Kubeconfig)+
		tools.Read(t, tools.Root(t), "examples/terraform/main.tf"))
	return dir
}

func (tf terraform) command(dir string, args ...string) *exec.Cmd {
	cmd := tools.Command([]string{"TF_CLI_CONFIG_FILE=" + filepath.Join(dir, "cli.tfrc"), "CHECKPOINT_DISABLE=1"}, tf.program, args...)
	cmd.Dir = dir
	return cmd
}

func (tf terraform) run(t *testing.T, dir string, args ...string) tools.Outcome {
	return tools.Exec(t, tf.command(dir, append(args, "-no-color", "-input=false")...))
}

var resourceKeys = regexp.MustCompile(`kubernetes_manifest\.all\["([^"]+)"\]`)

// troubles applies a module, plans it again, and gives the files that failed or did not settle.
func (tf terraform) troubles(t *testing.T, dir string) (files []string, output string) {
	applied := tf.run(t, dir, "apply", "-auto-approve")
	planned := tf.run(t, dir, "plan", "-detailed-exitcode")
	if applied.Status == 0 && planned.Status == 0 {
		return nil, ""
	}
	output = applied.Stderr + planned.Stderr
	changes := regexp.MustCompile(`(?m)^  # .*`).FindAllString(planned.Stdout, -1)
	found := map[string]bool{}
	for _, match := range resourceKeys.FindAllStringSubmatch(output+strings.Join(changes, "\n"), -1) {
		found[match[1]] = true
	}
	if len(found) == 0 {
		t.Fatalf("Terraform fails as a whole:\n%s", output)
	}
	return slices.Sorted(maps.Keys(found)), output + planned.Stdout
}

func deployment(lines ...string) string {
	return rule.Manifest("apps/v1", "Deployment", "spec:", "  replicas: 0", "  selector: {matchLabels: {app: web}}", "  template:",
		"    metadata: {labels: {app: web}}", "    spec:", "      automountServiceAccountToken: false", "      containers:", "      - name: web", "        image: nginx",
		"      "+strings.Join(lines, "\n      "))
}

// faulty has inputs by name, each with what the server must have once it is repaired.
var faulty = map[string]struct{ text, stored string }{
	"fraction":    {deployment("  resources: {limits: {cpu: 0.5}}"), `"cpu":"500m"`},
	"unit":        {deployment("  resources: {limits: {memory: 1024Mi}}"), `"memory":"1Gi"`},
	"selector":    {deployment("nodeSelector: {}", "volumes: [{name: a, emptyDir: {}}]"), `"emptyDir":{}`},
	"tolerations": {deployment("tolerations: []"), `"replicas":0`},
	"value":       {deployment(`  env: [{name: A, value: ""}]`), `"env":[{"name":"A"}]`},
	"network":     {deployment("hostNetwork: false"), `"automountServiceAccountToken":false`},
	"nulls":       {deployment("  env: null"), `"image":"nginx"`},
	"created":     {rule.Manifest("v1", "ConfigMap", "  creationTimestamp: null", "data: {a: b}"), `"a":"b"`},
	"plain":       {rule.Manifest("v1", "Secret", "stringData:", "  a: hello"), `"a":"aGVsbG8="`},
	"both":        {rule.Manifest("v1", "Secret", "data: {b: aGk=}", "stringData: {a: hello}"), `"a":"aGVsbG8=","b":"aGk="`},
	"mode":        {deployment("volumes: [{name: a, secret: {secretName: a, defaultMode: 0400}}]"), `"defaultMode":256`},
	"date":        {rule.ConfigMap("since: 2024-01-02"), `"since":"2024-01-02"`},
	"octal":       {rule.ConfigMap("code: 0755"), `"code":"0755"`},
	"status":      {deployment() + "status: {}\n", `"image":"nginx"`},
}

func named(text, name, namespace string) string {
	return strings.Replace(text, "  name: web\n", "  name: "+name+"\n  namespace: "+namespace+"\n", 1)
}

func storedAs(t *testing.T, s *apiserver.Server, name, namespace string) string {
	lines := strings.Fields(faulty[name].text)
	path, _ := s.Path(t, lines[1], lines[3], namespace)
	return string(s.Get(t, path+"/"+name).Body)
}

func TestTerraformAppliesCleanlyAfterTheFix(t *testing.T) {
	s := apiserver.Shared(t, newest)
	for program, pkg := range map[string]string{"terraform": "terraform=1.15.5", "tofu": "opentofu=1.11.5"} {
		t.Run(program, func(t *testing.T) {
			tf := newTerraform(t, s, pkg, program, "3.1.0")
			before, refused, after, sources := tf.module(t), tf.module(t), tf.module(t), ""
			for _, namespace := range []string{program + "-before", program} {
				s.Path(t, "v1", "Pod", namespace)
			}
			for name, input := range faulty {
				// A refused plan would keep the others from being applied.
				dir := map[bool]string{true: refused, false: before}[name == "status"]
				tools.Write(t, dir, "manifests/"+name+".yaml", named(input.text, name, program+"-before"))
				sources += named(input.text, name, program) + "---\n"
			}
			wantIn(t, tf.run(t, refused, "plan").Stderr, "Forbidden attribute key")
			troubled, _ := tf.troubles(t, before)
			for name, input := range faulty {
				if name != "status" && !slices.Contains(troubled, name+".yaml") && strings.Contains(storedAs(t, s, name, program+"-before"), input.stored) {
					t.Errorf("%s is right without the fix", name)
				}
			}

			if outcome := tools.Run(t, sources, "fix", "--for", "terraform", "--fail-on", "warning", "--out", filepath.Join(after, "manifests"), "-"); outcome.Status != 0 {
				t.Fatal(outcome)
			}
			if troubled, output := tf.troubles(t, after); troubled != nil {
				t.Errorf("%v are not clean:\n%s", troubled, output)
			}
			for name, input := range faulty {
				wantIn(t, storedAs(t, s, name, program), input.stored)
			}
		})
	}
}

func TestMixedListCrashesAnOldProvider(t *testing.T) {
	s := apiserver.Shared(t, newest)
	tf, sources := newTerraform(t, s, "terraform=1.15.5", "terraform", "2.7.1"), t.TempDir()
	service := named(rule.Service("selector: {app: web}", "ports:", "- {name: http, port: 80, targetPort: 8500}", "- {name: dns, port: 53, targetPort: dns-tcp}"), "mixed", "default")
	file := tools.Write(t, sources, "service.yaml", service)
	dir := tf.module(t)
	tools.Write(t, dir, "manifests/service.yaml", service)
	wantIn(t, tf.run(t, dir, "apply", "-auto-approve").Stderr, "lists must only contain one type of element")

	if findings := tools.Check(t, "", "--for", "terraform@2.7.1", sources); len(findings) != 1 || findings[0].Fix != nil {
		t.Errorf("without the workload: %+v", findings)
	}
	tools.Write(t, sources, "workload.yaml", named(deployment("  ports: [{name: dns-tcp, containerPort: 8600}]"), "mixed", "default"))
	if outcome := tools.Run(t, "", "fix", "--unsafe", "--for", "terraform@2.7.1", sources); outcome.Status != 0 {
		t.Fatal(outcome)
	}
	tools.Write(t, dir, "manifests/service.yaml", tools.Read(t, file))
	if troubled, output := tf.troubles(t, dir); troubled != nil {
		t.Error(output)
	}
	wantIn(t, string(s.Get(t, "/api/v1/namespaces/default/services/mixed").Body), `"targetPort":8600`)
}
