package project_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/tools"
)

func run(t *testing.T, fs *disk.Snapshot, options project.Options, paths ...string) project.Result {
	t.Helper()
	p, err := project.Open(fs, options, paths)
	if err != nil {
		t.Fatal(err)
	}
	result, err := p.Run()
	if err != nil || result.Failures != nil {
		t.Fatal(err, result.Failures)
	}
	return result
}

func TestUnsavedTextStandsInForFiles(t *testing.T) {
	dir, fs := t.TempDir(), disk.WorkingTree()
	saved := tools.Write(t, dir, "saved.yaml", rule.ConfigMap("a: b"))
	settings := tools.Write(t, dir, disk.ConfigName, "kubeVersion: '1.30'")
	fresh := filepath.Join(dir, "new.yaml")
	fs.Lay(saved, disk.InMemory([]byte(rule.ConfigMap("a: 1"))))
	fs.Lay(fresh, disk.InMemory([]byte(rule.PodWith("schedulingGates: []"))))
	fs.Lay(settings, disk.InMemory([]byte("kubeVersion: '1.25'")))
	result := run(t, fs, project.Options{Mode: project.Preview}, dir, fresh)
	if len(result.Previews) != 2 || result.Previews[1].After != rule.ConfigMap(`a: "1"`) || tools.Read(t, saved) != rule.ConfigMap("a: b") {
		t.Errorf("%+v", result)
	}
}

func TestFilesStreamsAndStdinGiveOneResult(t *testing.T) {
	faulty := rule.ConfigMap("a: 1")
	sealed := rule.Manifest("v1", "Secret", "data: {a: 'ENC[x]'}", "sops: {mac: 'ENC[x]'}")
	padding := "---\n" + strings.Repeat("# padding\n", 30_000) + "---\n"
	for text, want := range map[[2]string]struct{ errors, fixed int }{
		{faulty, faulty}: {0, 2},
		{faulty, "{{- if .Values.on }}\nkind: ConfigMap\n{{- end }}\n"}: {0, 0},
		{faulty, rule.ConfigMap(`a: "{{ .Release.Name }}"`)}:            {0, 1},
		{faulty, sealed}:                  {1, 0},
		{"a: [", faulty}:                  {1, 1},
		{"a: [", "jobs: {kind: build}\n"}: {0, 0},
	} {
		for _, between := range []string{"\n---\n", "\n" + padding} {
			whole, fs := text[0]+between+text[1], disk.WorkingTree()
			file := tools.Write(t, t.TempDir(), "a.yaml", whole)
			stdin, _ := filepath.Abs(project.Stdin)
			fs.Lay(stdin, disk.InMemory([]byte(whole)))
			var stdout strings.Builder
			for _, path := range []string{file, project.Stdin} {
				result := run(t, fs, project.Options{Mode: project.Write, Stdout: &stdout}, path)
				if result.Counts().Errors != want.errors || result.Fixed != want.fixed {
					t.Errorf("%q of %d bytes at %s gives %+v", text, len(whole), path, result.Result)
				}
			}
			if stdout.String() != tools.Read(t, file) {
				t.Errorf("%q: the file and stdout differ", text)
			}
		}
	}
}

func TestOneDocumentDoesNotStopThePostRenderer(t *testing.T) {
	others := rule.Manifest("v1", "Secret", "  labels: {a: 1}", "sops: {mac: 'ENC[x]'}") + "---\n{{ left }}: over\n---\n"
	fs := disk.WorkingTree()
	stdin, _ := filepath.Abs(project.Stdin)
	fs.Lay(stdin, disk.InMemory([]byte(others+rule.ConfigMap("a: 1"))))
	var stdout strings.Builder
	run(t, fs, project.Options{Mode: project.Write, Rendered: true, Stdout: &stdout}, project.Stdin)
	if stdout.String() != others+rule.ConfigMap(`a: "1"`) {
		t.Error(stdout.String())
	}
}
