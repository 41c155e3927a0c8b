package diff_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/tools"
)

// sample is a git repository with the copy of one chart or overlay.
type sample struct {
	// target is its folder in the repository, and so its name in a report.
	root, target string
	isChart      bool
	// files may be edited. One that is listed more often is picked more often.
	files []string
}

func helm(t *testing.T, args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(tools.Helm(t), "helm"), args...)
}

// run runs the real tool.
func (s *sample) run(t *testing.T) tools.Outcome {
	dir := filepath.Join(s.root, s.target)
	if s.isChart {
		return tools.Exec(t, helm(t, "template", dir, "--include-crds", "--namespace", "default", "--kube-version", version+".0", "--api-versions", servedKinds(t)))
	}
	// Without git, no edit can make it fetch a base.
	return tools.Exec(t, tools.Command([]string{"PATH="}, filepath.Join(tools.Kustomize(t), "kustomize"), "build", dir))
}

// build gives nil if the real tool fails.
func (s *sample) build(t *testing.T) []object {
	outcome := s.run(t)
	if outcome.Status != 0 {
		return nil
	}
	return objectsOf(outcome.Stdout)
}

// kubetrue runs in the repository.
func (s *sample) kubetrue(t *testing.T, args ...string) tools.Outcome {
	cmd := tools.Command([]string{"XDG_CACHE_HOME=" + s.root + ".cache"}, tools.Kubetrue(t), append(args, "--kube-version", version)...)
	cmd.Dir = s.root
	return tools.Exec(t, cmd)
}

func chartSample(t *testing.T, dir string) *sample {
	s := &sample{root: filepath.Join(t.TempDir(), "repository"), target: filepath.Base(dir), isChart: true}
	chart := filepath.Join(s.root, s.target)
	tools.Must(t, exec.Command("mkdir", s.root))
	tools.Must(t, exec.Command("cp", "-RL", dir, chart))
	// Only the chart's defaults are compared, and each file in there would be one more target.
	if err := os.RemoveAll(filepath.Join(chart, "ci")); err != nil {
		t.Fatal(err)
	}
	tools.Commit(t, s.root)

	output := s.run(t).Stdout
	err := fs.WalkDir(os.DirFS(chart), ".", func(path string, entry fs.DirEntry, err error) error {
		isUsed := strings.Contains(output, "/"+path+"\n") || strings.HasPrefix(filepath.Base(path), "_") || filepath.Base(path) == "Chart.yaml"
		if err == nil && !entry.IsDir() && isUsed {
			s.files = append(s.files, filepath.Join(s.target, path))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if exists(chart, "values.yaml") {
		s.files = append(s.files, slices.Repeat([]string{filepath.Join(s.target, "values.yaml")}, len(s.files))...)
	}
	return s
}

// overlaySample copies only what an overlay names. It gives nil if some of that is elsewhere.
func overlaySample(t *testing.T, dir string) *sample {
	var in inputs
	in.addFolder(t, dir)
	if in.isRemote {
		return nil
	}
	top := filepath.Dir(dir)
	for slices.ContainsFunc(in.files, func(file string) bool { return !strings.HasPrefix(file, strings.TrimSuffix(top, "/")+"/") }) {
		top = filepath.Dir(top)
	}
	s := &sample{root: filepath.Join(t.TempDir(), "repository"), target: dir[len(top)+1:]}
	for _, file := range in.files {
		s.files = append(s.files, file[len(top)+1:])
		tools.Write(t, s.root, file[len(top)+1:], tools.Read(t, file))
	}
	tools.Commit(t, s.root)
	return s
}

// inputs are the files that kustomize may read for an overlay.
type inputs struct {
	files    []string
	isRemote bool
}

func (in *inputs) addFolder(t *testing.T, dir string) {
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		if exists(dir, name) {
			in.addSettings(t, dir, filepath.Join(dir, name))
			return
		}
	}
	in.isRemote = true
}

// addSettings takes a kustomization, or a plugin's settings. Each text in there may be a path.
func (in *inputs) addSettings(t *testing.T, dir, file string) {
	if slices.Contains(in.files, file) {
		return
	}
	in.files = append(in.files, file)
	for _, settings := range objectsOf(tools.Read(t, file)) {
		for _, l := range settings.leaves() {
			key, _, _ := strings.Cut(l.shape(), ".")
			_, name, isNamed := strings.Cut(l.text, "=")
			if !isNamed {
				name = l.text
			}
			path := filepath.Join(dir, name)
			info, err := os.Stat(path)
			isPlugin := slices.Contains([]string{"generators", "transformers", "validators"}, key)
			isBase := isPlugin || slices.Contains([]string{"resources", "bases", "components"}, key)
			isData := key == "commonAnnotations" || strings.HasSuffix(l.shape(), ".literals") || strings.HasSuffix(l.shape(), ".patch")
			switch {
			case strings.HasPrefix(key, "helm"), isBase && err != nil, !isData && strings.Contains(l.text, "://"):
				in.isRemote = true
			case err != nil:
			case info.IsDir() && isBase:
				in.addFolder(t, path)
			case isPlugin:
				in.addSettings(t, dir, path)
			case !info.IsDir() && !slices.Contains(in.files, path):
				in.files = append(in.files, path)
			}
		}
	}
}
