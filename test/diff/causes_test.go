package diff_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/tools"
)

const (
	chartFile = "apiVersion: v2\nname: web\nversion: 1.0.0\nappVersion: 5.0.0\n"
	podStart  = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n"
	podSpec   = "spec:\n  containers:\n    - name: web\n      image: web:1\n"
)

// TestCauses has the kinds of edits that are too rare to count on a seed for them.
func TestCauses(t *testing.T) {
	for _, c := range []struct {
		name string
		// Files mark their edits with "old»new" in a line. A side that is empty has no line.
		files map[string]string
		// want is by a field's path, or "" for an object that comes or goes.
		want map[string]string
	}{
		{"a default follows another field", map[string]string{
			"pod.yaml": podStart + "  labels: {a: b}»  labels: {a: c}\nspec:\n  containers:\n    - name: web\n      image: web:1»      image: web:latest\n",
		}, map[string]string{"metadata.labels.a": "pod.yaml:5", "spec.containers[0].image": "pod.yaml:9", "spec.containers[0].imagePullPolicy": "pod.yaml:9"}},
		{"each of two edits is enough", map[string]string{
			"Chart.yaml": chartFile, "values.yaml": "x: 1»x: 2\na: true»a: false\nb: true»b: false\n",
			"templates/pod.yaml": "{{ if and .Values.a .Values.b }}\n" + podStart + podSpec + "{{ end }}\n",
		}, map[string]string{"": "values.yaml:2"}},
		{"neighbours", map[string]string{
			"Chart.yaml": chartFile, "values.yaml": "»unused: 1\n»ipc: true\nnetwork: false»network: true\n",
			"templates/pod.yaml": podStart + podSpec + "{{ if .Values.ipc }}  hostIPC: true{{ end }}\n{{ if .Values.network }}  hostNetwork: true{{ end }}\n",
		}, map[string]string{"spec.hostIPC": "values.yaml:2", "spec.hostNetwork": "values.yaml:3"}},
		{"a harmless edit on the traced line", map[string]string{
			"Chart.yaml": chartFile, "values.yaml": "policy: Never»policy: \"Never\"\nonce: false»once: true\n",
			"templates/pod.yaml": podStart + podSpec + "{{ if .Values.once }}  restartPolicy: {{ .Values.policy }}{{ end }}\n",
		}, map[string]string{"spec.restartPolicy": "values.yaml:2"}},
		{"a comment in a checksum", map[string]string{
			"Chart.yaml": chartFile, "values.yaml": "unused: 1»unused: 2\nconfig: |\n  # old»  # new\n",
			"templates/pod.yaml": podStart + "  annotations:\n    sum: {{ sha256sum .Values.config }}\n" + podSpec,
		}, map[string]string{"metadata.annotations.sum": "values.yaml:3"}},
		{"an if with its end", map[string]string{
			"Chart.yaml": chartFile, "values.yaml": "unused: 1»unused: 2\n",
			"templates/pod.yaml": "»{{ if .Values.pod }}\n" + podStart + podSpec + "»{{ end }}\n",
		}, map[string]string{"": "templates/pod.yaml:1"}},
		{"two versions among many edits", map[string]string{
			"Chart.yaml":         "apiVersion: v2\nname: web\nappVersion: 5.0.0»appVersion: 6.0.0\nversion: 1.0.0»version: 1.1.0\n",
			"values.yaml":        "unused:\n" + strings.Repeat("  - old»  - new\n", 20),
			"templates/pod.yaml": podStart + "  labels:\n    app: {{ .Chart.AppVersion }}\n    chart: web-{{ .Chart.Version }}\n" + podSpec,
		}, map[string]string{"metadata.labels.app": "Chart.yaml:3", "metadata.labels.chart": "Chart.yaml:4"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := &sample{root: filepath.Join(t.TempDir(), "repository")}
			writeSide(t, s.root, c.files, 0)
			tools.Commit(t, s.root)
			writeSide(t, s.root, c.files, 1)
			var r report
			decode(t, []byte(s.kubetrue(t, "diff", "--output", "json").Stdout), &r)
			got := map[string]string{}
			for _, change := range r.Changes {
				for _, f := range change.fields() {
					got[f.Path] = fmt.Sprint(f.File, ":", f.Line)
				}
			}
			if !maps.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

func writeSide(t *testing.T, dir string, files map[string]string, side int) {
	for name, marked := range files {
		var text strings.Builder
		for line := range strings.Lines(marked) {
			sides := strings.Split(strings.TrimSuffix(line, "\n"), "»")
			if own := sides[side%len(sides)]; own != "" {
				text.WriteString(own + "\n")
			}
		}
		tools.Write(t, dir, name, text.String())
	}
}
