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

// Layout is how releases are written down.
type Layout int

// InFiles and InOneFile are HelmReleases under one Flux Kustomization.
const (
	InFiles Layout = iota
	InOneFile
	InTerraform
)

// FaultyReleases writes a git repository with many releases of one chart, each with a value that has a safe repair.
func FaultyReleases(t testing.TB, layout Layout, count int) (dir string) {
	const source = "sourceRef: {kind: GitRepository, name: flux-system}"
	dir = t.TempDir()
	Write(t, dir, "chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}\n")
	Write(t, dir, "chart/values.yaml", "memory: 1Gi\n")
	Write(t, dir, "chart/templates/pod.yaml", `apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}
spec:
  containers:
    - name: web
      image: web
      resources:
        limits:
          memory: {{ .Values.memory }}
`)
	files := map[string][]string{}
	for i := range count {
		name := map[Layout]string{InFiles: fmt.Sprintf("apps/web%d.yaml", i), InOneFile: "apps/all.yaml", InTerraform: "main.tf"}[layout]
		form := "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web%d, namespace: shop}\n" +
			"spec:\n  chart: {spec: {chart: chart, " + source + "}}\n  values:\n    memory: %dMiB\n  interval: 1h\n"
		if layout == InTerraform {
			form = "resource \"helm_release\" \"web%[1]d\" {\n  name   = \"web%[1]d\"\n  chart  = \"./chart\"\n  values = [yamlencode({ memory = \"%[2]dMiB\" })]\n}\n"
		}
		files[name] = append(files[name], fmt.Sprintf(form, i, i+1))
	}
	for name, parts := range files {
		Write(t, dir, name, strings.Join(parts, ""))
	}
	if layout != InTerraform {
		Write(t, dir, "cluster/apps.yaml", "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps, namespace: flux-system}\n"+
			"spec: {interval: 1h, prune: true, path: ./apps, "+source+"}\n")
	}
	Commit(t, dir)
	return dir
}
