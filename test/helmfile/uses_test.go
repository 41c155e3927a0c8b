package helmfile_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/kubetrue/kubetrue/test/tools"
)

func writeClaimChart(t *testing.T, dir, version string) {
	tools.Write(t, dir, "Chart.yaml", "apiVersion: v2\nname: claim\nversion: "+version+"\n")
	tools.Write(t, dir, "templates/claim.yaml", `apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  storageClassName: {{ .Values.class }}
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: {{ .Values.size }}
`)
}

func TestARemoteChartIsFetchedOnlyWithOnline(t *testing.T) {
	chart, served, dir := t.TempDir(), t.TempDir(), t.TempDir()
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.FileServer(http.Dir(served)).ServeHTTP(w, r)
	}))
	defer server.Close()
	helm := filepath.Join(tools.Helm(t), "helm")
	writeClaimChart(t, chart, "1.0.0")
	tools.Must(t, exec.Command(helm, "package", chart, "--destination", served))
	// The lock file keeps this one away.
	tools.Write(t, chart, "templates/claim.yaml", "")
	tools.Must(t, exec.Command(helm, "package", chart, "--version", "1.1.0", "--destination", served))
	tools.Must(t, exec.Command(helm, "repo", "index", served))

	tools.Write(t, dir, "helmfile.yaml", fmt.Sprintf(`repositories:
- {name: own, url: %q}
releases:
- name: data
  chart: own/claim
  version: ^1.0.0
  values:
  - {class: fast, size: 1GB}
`, server.URL))
	tools.Write(t, dir, "helmfile.lock", fmt.Sprintf("dependencies:\n- {name: claim, repository: %q, version: 1.0.0}\n", server.URL))

	if offline := tools.Run(t, "", "check", dir); offline.Status != 0 || requests.Load() != 0 {
		t.Errorf("%d requests give %v", requests.Load(), offline)
	}
	if online := tools.Run(t, "", "check", "--online", dir); online.Status != 1 || !strings.Contains(online.Stdout, "helmfile.yaml:8:25: error") {
		t.Error(online)
	}
}

func TestAReleaseIsItsEarlierSelfAfterARename(t *testing.T) {
	const state = `environments:
  staging: {values: [{class: slow}]}
  prod: {values: [{class: %s}]}
---
releases:
- name: data
  chart: ./chart
  valuesTemplate: [{class: '{{ .Values.class }}', size: 1Gi}]
`
	dir := t.TempDir()
	writeClaimChart(t, filepath.Join(dir, "old", "chart"), "1.0.0")
	tools.Write(t, dir, "old/helmfile.yaml", fmt.Sprintf(state, "fast"))
	tools.Commit(t, dir)
	if err := os.Rename(filepath.Join(dir, "old"), filepath.Join(dir, "new")); err != nil {
		t.Fatal(err)
	}
	if moved := tools.Run(t, "", "check", "--since", "HEAD", dir); moved.Status != 0 {
		t.Error(moved)
	}

	// That is what staging has had all along, and prod cannot change to it.
	tools.Write(t, dir, "new/helmfile.yaml", fmt.Sprintf(state, "slow"))
	changed := tools.Run(t, "", "check", "--since", "HEAD", dir)
	if changed.Status != 1 || !strings.Contains(changed.Stdout, "helmfile.yaml:3:") || !strings.Contains(changed.Stdout, "1 error") {
		t.Error(changed)
	}
}
