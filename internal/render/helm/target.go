package helm

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
)

// Install is a chart with one set of values, as Helm's own command would take them.
type Install struct {
	// Job has no Layers.
	Job
	// ValueFiles are absolute, and later the stronger.
	ValueFiles []string
}

// Target plans it. Its output's Tracer is a *Rendering, unless that has a failure.
func (i Install) Target(files *render.Files, label string) *render.Target {
	t := &render.Target{Label: label, Basis: i.Basis, Deployer: deployer.Deployer{Tool: deployer.Helm, Method: deployer.Release, Namespace: i.Namespace}}
	t.ID = render.ID{Kind: "release", Namespace: i.Namespace, Name: i.Release}
	if i.Release == "" {
		t.ID.Kind, t.ID.Name = "chart", i.Path
	}
	t.At = render.Spot{File: render.NewFile(filepath.Join(i.Path, ChartFile), nil)}
	t.Sources = render.Sources{Charts: Folders(files, i.Path), HasRemote: i.Remote != nil}
	for _, path := range i.ValueFiles {
		t.Sources.Add(path)
	}
	t.Build = i.render
	return t
}

func (i Install) render(s *render.Session, _ []render.Value) (*render.Output, error) {
	job := i.Job
	job.Cluster = AsksCluster
	for _, path := range i.ValueFiles {
		file, err := s.Files.Read(path)
		if errors.Is(err, disk.ErrOutside) {
			return i.unloadable(s.Files, err)
		} else if err != nil {
			return nil, err
		}
		if file.IsEncrypted() || i.Basis != render.Declared && needsOtherTool(file) {
			failure := render.FailHarmlessly(render.Unavailable, file.Line(1), "its values are a template, or encrypted")
			return &render.Output{Failure: failure, Covers: []string{path}}, nil
		}
		job.Layers = append(job.Layers, FileLayer(file))
	}
	output, err := job.Render(s)
	if err != nil {
		return nil, err
	}
	output.Covers = slices.Concat(output.Covers, i.ValueFiles, []string{i.Path})
	return output, nil
}

// IsDeployable is false for a library, and for a Chart.yaml that is another tool's or a scaffold's.
func IsDeployable(files *render.Files, path string) bool {
	file, err := files.Read(filepath.Join(path, ChartFile))
	if err != nil {
		return strings.HasSuffix(path, ".tgz")
	}
	metadata := file.Root()
	return metadata.Get("kind") == nil && metadata.Get("type").Str() != "library" && !isScaffold(file)
}

// IsChart reports whether a path is a chart's folder or archive.
func IsChart(files *render.Files, path string) bool {
	return files.Exists(filepath.Join(path, ChartFile)) || strings.HasSuffix(path, ".tgz")
}

// Folders gives that of a chart, and those of its local dependencies.
func Folders(files *render.Files, dir string) []string {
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
		for declared := range c.Dependencies() {
			if path := localPath(dirs[i], declared); path != "" && !slices.Contains(dirs, path) {
				dirs = append(dirs, path)
			}
		}
	}
	return dirs
}

func isScaffold(file *render.File) bool {
	metadata := file.Root()
	if metadata.Node == nil {
		return strings.Contains(file.Text, "{{")
	}
	return strings.ContainsAny(metadata.Get("name").Str()+metadata.Get("version").Str(), "{$%@<")
}
