package helm

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
)

// Target is a chart with one set of values.
type Target struct {
	// Label names it in a report.
	Label string
	// Path is the chart's folder or archive, and ValueFiles are later the stronger. All are absolute.
	Path string
	// Remote, if set, is the chart in the place of Path.
	Remote     *Remote
	ValueFiles []string
	Set        []string
	// Release and Namespace may be "".
	Release, Namespace string
	Basis              render.Basis
	// Dependencies has the folders of the local ones.
	Dependencies []string
}

// Name is the label.
func (t *Target) Name() string { return t.Label }

// Home is its Chart.yaml.
func (t *Target) Home() string { return filepath.Join(t.Path, ChartFile) }

// MayRead leaves out the other sets of values that lie in the chart's folder.
func (t *Target) MayRead(path string) bool {
	if slices.Contains(t.ValueFiles, path) || path == t.Path {
		return true
	}
	return slices.ContainsFunc(append([]string{t.Path}, t.Dependencies...), func(dir string) bool {
		name, inside := strings.CutPrefix(path, dir+string(filepath.Separator))
		return inside && !isOwnValues(filepath.ToSlash(name))
	})
}

// PartsOf is as render.Target's.
func (t *Target) PartsOf(_ *render.Files, source *render.File) []render.Spot {
	return []render.Spot{source.All()}
}

// Render gives an output whose Tracer is a *Rendering, unless it has a failure.
func (t *Target) Render(s *render.Session) (*render.Output, error) {
	job := Job{Path: t.Path, Remote: t.Remote, Set: t.Set, Release: t.Release, Namespace: t.Namespace, Basis: t.Basis, Cluster: AsksCluster}
	for _, path := range t.ValueFiles {
		file, err := s.Files.Read(path)
		if errors.Is(err, disk.ErrOutside) {
			return unloadable(s.Files, t.Path, err)
		} else if err != nil {
			return nil, err
		}
		if file.IsEncrypted() || t.Basis != render.Declared && needsOtherTool(file) {
			failure := render.FailHarmlessly(render.Unavailable, file.Line(1), "its values are a template, or encrypted")
			return &render.Output{Failure: failure, Covers: []string{path}}, nil
		}
		job.Layers = append(job.Layers, FileLayer(file))
	}
	output, err := job.Render(s)
	if err == nil {
		output.Covers = slices.Concat(output.Covers, t.ValueFiles, []string{t.Path})
	}
	return output, err
}

// Survey reads just enough of a chart to plan its targets. A folder whose Chart.yaml is another tool's is no chart.
func Survey(files *render.Files, dir string) (isChart, isLibrary bool, dependencies []string) {
	dirs := []string{dir}
	for i := 0; i < len(dirs); i++ {
		file, err := files.Read(filepath.Join(dirs[i], ChartFile))
		if err != nil {
			continue
		}
		c := &Chart{Files: map[string]*render.File{ChartFile: file}}
		if old, err := files.Read(filepath.Join(dirs[i], "requirements.yaml")); err == nil {
			c.Files["requirements.yaml"] = old
		}
		if i == 0 {
			// A Chart.yaml that is itself a template belongs to a scaffold.
			isChart = c.Metadata().Get("kind") == nil && !strings.Contains(c.name(), "<") && !isScaffold(file)
			isLibrary = c.Metadata().Get("type").Str() == "library"
		}
		for declared := range c.Dependencies() {
			if path := localPath(dirs[i], declared); path != "" && !slices.Contains(dirs, path) {
				dirs = append(dirs, path)
			}
		}
	}
	return isChart, isLibrary, dirs[1:]
}

// IsChart reports whether a path is a chart's folder or archive.
func IsChart(files *render.Files, path string) bool {
	exists, _ := files.Stat(filepath.Join(path, ChartFile))
	return exists || strings.HasSuffix(path, ".tgz")
}

// Folders gives that of a chart, and those of its local dependencies.
func Folders(files *render.Files, dir string) []string {
	_, _, dependencies := Survey(files, dir)
	return append([]string{dir}, dependencies...)
}

func isScaffold(file *render.File) bool {
	metadata := file.Root()
	if metadata.Node == nil {
		return strings.Contains(file.Text, "{{")
	}
	return strings.ContainsAny(metadata.Get("name").Str()+metadata.Get("version").Str(), "{$%@")
}
