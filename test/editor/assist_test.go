package editor_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
)

func TestCompletion(t *testing.T) {
	c := start(t, map[string]string{
		"crds/widget.yaml":           rule.WidgetCRD("properties: {size: {type: integer}, mode: {type: string, enum: ['on', fast]}}"),
		"overlay/kustomization.yaml": "patches: [{path: patch.yaml, target: {kind: Service}}]\n",
		"chart/Chart.yaml":           chart["chart/Chart.yaml"],
	})
	for _, each := range []struct{ name, text, has, lacks string }{
		{"a.yaml", rule.Container("imagePull‸"), "imagePullPolicy: ", "image: "},
		{"a.yaml", rule.Container("‸", "tty: true"), "resources:", "tty: "},
		{"a.yaml", rule.Container("imagePu‸: Always"), "imagePullPolicy", ""},
		{"a.yaml", rule.Container("imagePullPolicy: ‸"), "IfNotPresent", ""},
		{"a.yaml", rule.Container("tty: t‸"), "true", ""},
		{"a.yaml", rule.Container("resources:", "  ‸"), "limits:", "image: "},
		{"a.yaml", rule.Container("ports:", "- ‸"), "containerPort: ", ""},
		{"a.yaml", rule.Container("ports: [{containerPort: 80, ‸}]"), "protocol: ", "containerPort: "},
		{"a.yaml", rule.ConfigMap("a: b") + "---\n" + rule.Service("type: ‸"), "NodePort", ""},
		{"a.json", `{"apiVersion": "v1", "kind": "Service", "spec": {"ty‸"}}`, "type", ""},
		{"a.json", `{"apiVersion": "v1", "kind": "Service", "spec": {‸}}`, `"type": `, ""},
		{"a.yaml", rule.Container("imagePullPolicy: ‸# why"), "Always ", ""},
		{"a.yaml", rule.Manifest("v1", "Service", "  lab", "spec:", "  ty‸"), "type: ", ""},
		{"a.yaml", "‸", "apiVersion: ", ""},
		{"a.yaml", "apiVersion: apps/v1\nkind: ‸\n", "Deployment", "Pod"},
		{"a.yaml", "kind: Ingress\napiVersion: ‸\n", "networking.k8s.io/v1", "extensions/v1beta1"},
		{"a.yaml", "apiVersion: example.com/v1\nkind: W‸\n", "Widget", ""},
		{"a.yaml", rule.Widget("si‸"), "size: ", ""},
		{"a.yaml", "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: ‸\n", "HelmRelease", "Pod"},
		{"a.yaml", rule.Manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "spec:", "  drift‸"), "driftDetection:", ""},
		{"a.yaml", rule.Widget("mode: ‸"), `"on"`, "on"},
		{"a.yaml", rule.PodWith("host‸"), "hostnameOverride: ", "evictionResponders:"},
		{"a.yaml", "services:\n  web:\n    ‸\n", "", "apiVersion: "},
		{"overlay/patch.yaml", "spec:\n  ‸\n", "clusterIP: ", ""},
		{"overlay/patch.yaml", "- op: add\n  path: /spec/ports/-\n  value:\n    ‸\n", "targetPort: ", ""},
		{"overlay/kustomization.yaml", "patches:\n- target: {kind: Deployment}\n  patch: |\n    spec:\n      repl‸\n", "replicas: ", ""},
		{"chart/templates/a.yaml", "{{- if .Values.on }}\n" + rule.Container("args: {{ .Values.args }}", "work‸") + "{{- end }}\n", "workingDir: ", ""},
	} {
		var items []struct{ TextEdit textEdit }
		c.call("textDocument/completion", c.at(each.name, each.text), &items)
		var texts []string
		for _, item := range items {
			texts = append(texts, item.TextEdit.NewText)
		}
		if slices.Contains(texts, each.lacks) || each.has != "" && !slices.Contains(texts, each.has) {
			t.Errorf("%s\ngives %q", each.text, texts)
		}
	}
}

func TestHover(t *testing.T) {
	files := maps.Clone(chart)
	files["crd.yaml"] = rule.WidgetCRD("required: [size]", "properties: {size: {type: integer, description: The count of disks.}}")
	files["chart/templates/debug.yaml"] = "{{ if .Values.debug }}" + rule.ConfigMap("a: b") + "{{ end }}"
	c := start(t, files)
	for _, each := range []struct{ name, text, want string }{
		{"a.yaml", rule.PodWith("hostUs‸ers: false"), "hostUsers: boolean, optional, since Kubernetes 1.25\n\nUse the host's user namespace"},
		{"a.yaml", rule.Pod("conta‸iners: []"), "containers: list of Container, required\n\nList of containers"},
		{"a.yaml", rule.Container("livenessProbe: {exe‸c: {}}"), "exec: ExecAction, optional\n\nExec specifies"},
		{"a.yaml", rule.Service("type: Node‸Port"), "type: string, optional\nOne of ClusterIP"},
		{"a.yaml", rule.Widget("si‸ze: 1"), "size: integer, required\n\nThe count of disks."},
		{"a.yaml", rule.Manifest("argoproj.io/v1alpha1", "Application", "spec:", "  pro‸ject: default"), "project: string, required"},
		{"chart/values.yaml", "memory: 1Gi\nworkers: \"4\"\nde‸bug: false\n", "This goes into:\n- a condition or a branch that is off, in debug.yaml"},
		{"chart/values.yaml", "mem‸ory: 1Gi\nworkers: \"4\"\n", "This goes into:\n- Pod spec.containers[0].resources.limits.memory"},
	} {
		var hover struct{ Contents struct{ Value string } }
		c.call("textDocument/hover", c.at(each.name, each.text), &hover)
		if !strings.HasPrefix(hover.Contents.Value, each.want) {
			t.Errorf("%s\ngives %q", each.text, hover.Contents.Value)
		}
	}
}

func TestAValueLeadsToItsTemplate(t *testing.T) {
	c := start(t, chart)
	var found []location
	c.call("textDocument/definition", c.at("chart/values.yaml", "memory: 1Gi\nwork‸ers: \"4\"\n"), &found)
	if len(found) != 1 || found[0].URI != c.uriOf("chart/templates/pod.yaml") || found[0].Range.Start.Line != 10 {
		t.Errorf("%+v", found)
	}
}
