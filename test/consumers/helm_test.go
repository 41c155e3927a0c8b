package consumers_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

func onPath(dirs ...string) string {
	return "PATH=" + strings.Join(append(dirs, os.Getenv("PATH")), string(os.PathListSeparator))
}

func TestHelmInstallsAFaultyChart(t *testing.T) {
	s, chart, home := apiserver.Shared(t, newest), t.TempDir(), t.TempDir()
	ofRelease := strings.NewReplacer("name: web", "name: {{ .Release.Name }}")
	tools.Write(t, chart, "Chart.yaml", "apiVersion: v2\nname: faulty\nversion: 1.0.0\n")
	tools.Write(t, chart, "values.yaml", "limit: 2097152\n")
	tools.Write(t, chart, "templates/service.yaml", ofRelease.Replace(rule.Service("ports:", "- port: 80", `  targetPort: "5000"`)))
	tools.Write(t, chart, "templates/config.yaml", ofRelease.Replace(rule.ConfigMap("limit: {{ .Values.limit }}", "version: 1.10", "url: <no value>", "ticket:")))
	env := []string{"KUBECONFIG=" + s.Kubeconfig, "HOME=" + home, "XDG_DATA_HOME=" + home, "XDG_CACHE_HOME=" + home, onPath(filepath.Dir(tools.Kubetrue(t)))}
	helm3, helm4 := filepath.Join(tools.Conda(t, "kubernetes-helm=3.19.0"), "helm"), filepath.Join(tools.Conda(t, "kubernetes-helm=4.2.0"), "helm")
	withPlugins := append([]string{"HELM_DATA_HOME=" + filepath.Join(home, "helm4")}, env...)
	tools.Must(t, tools.Command(withPlugins, helm4, "plugin", "install", filepath.Join(tools.Root(t), "packaging/helm")))

	for name, c := range map[string]struct {
		helm      string
		env, args []string
	}{"three": {helm3, env, []string{"--post-renderer-args", "post-render"}}, "four": {helm4, withPlugins, nil}} {
		if alone := tools.Exec(t, tools.Command(c.env, c.helm, "install", name+"-alone", chart)); alone.Status == 0 {
			t.Errorf("Helm %s installs the chart without help", name)
		}
		report := filepath.Join(home, name+".txt")
		args := append(append([]string{"install", name, chart, "--post-renderer", "kubetrue"}, c.args...), "--post-renderer-args", "--report="+report)
		if outcome := tools.Exec(t, tools.Command(c.env, c.helm, args...)); outcome.Status != 0 || strings.Contains(outcome.Stderr, "plugin") {
			t.Fatalf("Helm %s: %v", name, outcome)
		}
		wantIn(t, string(s.Get(t, "/api/v1/namespaces/default/configmaps/"+name).Body), `"limit":"2097152"`, `"version":"1.10"`)
		wantIn(t, string(s.Get(t, "/api/v1/namespaces/default/services/"+name).Body), `"targetPort":5000`)
		wantIn(t, tools.Read(t, report), "3 fixed", "[null-value]", "from faulty/templates/config.yaml")
	}
}
