package tools

import (
	"fmt"
	"strings"
	"testing"
)

// FaultyChart writes a chart in which each of many values is a number where a string belongs.
// Half of them go through one action in a loop, and each of the others has its own.
func FaultyChart(t testing.TB, values int) (dir string) {
	var looped, single, actions strings.Builder
	for i := range values / 2 {
		fmt.Fprintf(&looped, "  - {name: A%d, value: %d}\n", i, i)
		fmt.Fprintf(&single, "  b%d: %d\n", i, i)
		fmt.Fprintf(&actions, "        - name: B%d\n          value: {{ .Values.single.b%d }}\n", i, i)
	}
	dir = t.TempDir()
	Write(t, dir, "Chart.yaml", "{apiVersion: v2, name: faulty, version: 1.0.0}\n")
	Write(t, dir, "values.yaml", "env:\n"+looped.String()+"single:\n"+single.String())
	Write(t, dir, "templates/pod.yaml", `apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: web
      env:
        {{- toYaml .Values.env | nindent 8 }}
`+actions.String())
	return dir
}
