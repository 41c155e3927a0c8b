package helmfile

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helmfile/execute"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// findChart gives the job its chart.
func (r *release) findChart() *render.Failure {
	name, version := cmp.Or(r.data.Chart, r.data.Release.Chart), r.data.Release.ChartVersion
	at, local := r.spec.childOrSelf("chart").spot(), disk.Absolute(r.reading.dir, name)
	prefix, rest, hasPrefix := strings.Cut(name, "/")
	isPath := prefix == "." || prefix == ".." || filepath.IsAbs(name) || !hasPrefix
	switch {
	case execute.IsUnknown(name):
		return leave(at, "its chart"+hangsOnUnknown)
	case strings.HasPrefix(name, "oci://"):
		return r.useRemote(helm.Remote{Repository: name, Version: version, At: at})
	case isRemote(name):
		return leave(at, "its chart is at a URL, and is not fetched")
	case !r.Files.Reaches(r.reading.dir, local):
		return leave(at, "its chart lies outside the repository")
	case r.Files.Exists(local) && helm.IsChart(r.Files, local):
		r.job.Path = r.Files.Canonical(local)
		return nil
	case r.Files.Stat(local) == disk.Folder:
		return leave(at, "its chart is a folder of manifests or a kustomization, which is checked on its own")
	case isPath:
		return r.absent(local, name, at)
	}
	for _, repository := range r.state.spec.get("repositories").list() {
		url := repository.get("url").str()
		if repository.get("name").str() != prefix {
			continue
		}
		version = cmp.Or(r.lockedVersion(url, rest), version)
		if repository.get("oci").isTrue() {
			url = "oci://" + strings.TrimPrefix(url, "oci://")
		}
		return r.useRemote(helm.Remote{Repository: url, Name: rest, Version: version, At: at})
	}
	isMeant := func(path string) bool { return helm.IsChart(r.Files, path) && schema.Distance(path, local) <= 2 }
	if slices.ContainsFunc(r.matching(filepath.Dir(local), "*"), isMeant) {
		return r.absent(local, name, at)
	}
	return leave(at, "its chart is in a repository that the helmfile does not name")
}

func (r *release) useRemote(remote helm.Remote) *render.Failure {
	if execute.IsUnknown(remote.Repository+remote.Version) || hasOldAction(remote.Repository) || execute.HasReference(remote.Repository) {
		return leave(remote.At, "the address or the version of its chart"+hangsOnUnknown)
	}
	r.job.Remote = &remote
	return nil
}

// lockedVersion gives the one that `helmfile deps` has written down for a chart, or "".
func (r *release) lockedVersion(url, name string) string {
	lock := cmp.Or(r.state.spec.get("lockFilePath").str(), stemOf(r.state.file.Path)+".lock")
	file, err := r.Files.Read(disk.Absolute(r.reading.dir, lock))
	if err != nil {
		return ""
	}
	var versions []string
	for locked := range file.Root().Field("dependencies").Items() {
		if locked.Get("name").Str() == name && strings.HasSuffix(locked.Get("repository").Str(), url) {
			versions = append(versions, locked.Get("version").Str())
		}
	}
	if len(versions) != 1 {
		return ""
	}
	return versions[0]
}

// changesOutput has the keys with which helmfile makes another thing of a chart's output.
var changesOutput = []string{"jsonPatches", "strategicMergePatches", "transformers", "dependencies", "forceNamespace", "postRenderer"}

// changedOutput gives nil unless a step after Helm has a say in the objects.
func (r *release) changedOutput() (first *render.Failure) {
	for _, key := range changesOutput {
		field := cmp.Or(r.spec.get(key), r.state.spec.get("helmDefaults", key))
		if field.str() != "" || field.list() != nil {
			first = cmp.Or(first, leave(field.at.KeyValue().Spot(), "what its "+key+" does is not followed"))
		}
		// A file that a target lists is judged as a patch, and not as a whole object.
		for _, entry := range field.list() {
			if path := disk.Absolute(r.reading.dir, entry.str()); r.Files.Stat(path) == disk.PlainFile {
				r.note(path, looked)
			}
		}
	}
	return first
}

// passesValues reports whether the arguments that the state hands to Helm may change the objects.
func (r *release) passesValues() bool {
	defaults := r.state.spec.get("helmDefaults")
	args := slices.Concat(defaults.get("args").strings(), defaults.get("syncArgs").strings(), defaults.get("templateArgs").strings())
	return slices.ContainsFunc(args, func(arg string) bool {
		flags := []string{"--set", "--values", "-f", "--post-renderer", execute.Unknown}
		return slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(arg, flag) })
	})
}
