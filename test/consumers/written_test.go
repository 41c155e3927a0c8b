package consumers_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

// written gives a module with some resources in the place of the example's.
func (tf terraform) written(t *testing.T, resources string) (dir string) {
	dir = tf.module(t)
	tools.Write(t, dir, "main.tf", fmt.Sprintf("provider \"kubernetes\" {\n  config_path = %q\n}\n\n", tf.server.Kubeconfig)+resources)
	return dir
}

func (tf terraform) isClean(t *testing.T, dir string) (isClean bool, output string) {
	applied := tf.run(t, dir, "apply", "-auto-approve")
	planned := tf.run(t, dir, "plan", "-detailed-exitcode")
	return applied.Status == 0 && planned.Status == 0, applied.Stderr + planned.String()
}

func TestRepairedHCLAppliesCleanly(t *testing.T) {
	s := apiserver.Shared(t, newest)
	s.Path(t, "v1", "Pod", "written")
	tf := newTerraform(t, s, "terraform=1.15.5", "terraform", "3.1.0")
	before := tools.Read(t, "testdata/written/main.tf")
	dir := tf.written(t, before)

	if outcome := tools.Run(t, "", "fix", "--kube-version", newest, "--fail-on", "warning", dir); outcome.Status != 0 {
		t.Fatal(outcome)
	}
	after := tools.Read(t, dir, "main.tf")
	if strings.Count(after, "#") != strings.Count(before, "#") || strings.Count(after, "var.owner") != strings.Count(before, "var.owner") {
		t.Errorf("a comment or an expression is lost:\n%s", after)
	}
	tools.Must(t, exec.Command(tf.program, "fmt", "-check", "-diff", dir))
	if isClean, output := tf.isClean(t, dir); !isClean {
		t.Fatalf("%s\n%s", output, after)
	}
	wantIn(t, string(s.Get(t, "/api/v1/namespaces/written/configmaps/settings").Body), `"version":"1.10"`, `"since":"2024-01-02"`)
	wantIn(t, string(s.Get(t, "/apis/apps/v1/namespaces/written/deployments/web").Body), `"cpu":"500m"`, `"value":"8080"`)
}

func resource(name, manifest string) string {
	return fmt.Sprintf("resource \"kubernetes_manifest\" %q {\n  manifest = yamldecode(<<YAML\n%sYAML\n  )\n}\n", name, manifest)
}

// What cannot be repaired is explained, and the provider does fail on it.
func TestExplainedFaultsAreReal(t *testing.T) {
	tf := newTerraform(t, apiserver.Shared(t, newest), "terraform=1.15.5", "terraform", "3.1.0")
	inDefault := func(text string) string { return named(text, "explained", "default") }
	for advice, resources := range map[string]string{
		"spec.tolerations": resource("a", inDefault(rule.PodWith("tolerations: [{key: spot, operator: Exists}]"))),
		"needs a name":     resource("a", strings.Replace(inDefault(rule.ConfigMap("a: b")), "  name:", "  generateName:", 1)),
		"apply it first":   resource("a", rule.WidgetCRD("properties: {size: {type: integer}}")) + resource("b", inDefault(rule.Widget("size: 1"))),
	} {
		dir := tf.written(t, resources)
		if findings := tools.Check(t, "", "--kube-version", newest, dir); len(findings) != 1 || !strings.Contains(findings[0].Message, advice) {
			t.Errorf("%s: %+v", advice, findings)
		}
		if isClean, _ := tf.isClean(t, dir); isClean {
			t.Errorf("the provider takes\n%s", resources)
		}
	}
}
