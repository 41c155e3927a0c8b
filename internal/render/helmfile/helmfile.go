// Package helmfile reads state files as helmfile does, and makes a target of each release in each environment.
// It runs no program, and asks neither the environment nor the network. What hangs on those is unknown.
package helmfile

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/render"
)

const stateFolder = "helmfile.d"

// MayBeState reports whether a file or its folder is named after helmfile.
func MayBeState(path string) bool {
	if !strings.Contains(path, "helmfile") {
		return false
	}
	extension := filepath.Ext(strings.TrimSuffix(path, TemplateSuffix))
	isNamedSo := strings.Contains(filepath.Base(path), "helmfile") || strings.Contains(filepath.Base(filepath.Dir(path)), "helmfile")
	return isNamedSo && (extension == ".yaml" || extension == ".yml")
}

// isDefaultName reports whether helmfile reads a file without --file.
func isDefaultName(path string) bool {
	return strings.TrimSuffix(filepath.Base(path), TemplateSuffix) == "helmfile.yaml" || filepath.Base(filepath.Dir(path)) == stateFolder
}

var (
	deploys   = lazy.Regexp(`(?m)^\x{feff}?(?:releases|helmfiles):`)
	hasParts  = lazy.Regexp(`(?m)^\x{feff}?(?:bases|environments|repositories|helmDefaults):|\s(?:- )?chart: `)
	hasOthers = lazy.Regexp(`(?m)^(?:helmfiles|bases):`)
	isObject  = lazy.Regexp(`(?m)^(?:kind|jobs):`)
)

func isState(file *render.File) bool {
	if isObject().MatchString(file.Text) {
		return false
	}
	return deploys().MatchString(file.Text) || isDefaultName(file.Path) && hasParts().MatchString(file.Text)
}

// helmfile is a state file that may be run on its own.
type helmfile struct {
	file *render.File
	// deployments has one for each environment.
	deployments []*deployment
	caution
}

// Repository is where to look for releases.
type Repository struct {
	*render.Outputs
	// Paths has the files for which MayBeState holds, and Linked the real paths of all that a link leads to.
	Paths, Linked []string
	// Templates has the files that are one as a whole.
	Templates []string
	// NameOf gives a path as a user would write it.
	NameOf func(path string) string
}

// Releases gives those of all state files. One that another reads counts only through that.
func (r Repository) Releases() (releases []Release, err error) {
	var files []*render.File
	for _, path := range r.Paths {
		if file, err := r.Files.Read(path); err == nil && isState(file) {
			files = append(files, file)
		}
	}
	roots, err := findRoots(r.Outputs, files)
	isAmongOld := slices.ContainsFunc(files, showsOldVersion)
	templates := slices.Concat(r.Templates, r.Paths)
	for _, h := range roots {
		h.templates = templates
		h.isAmongOld = isAmongOld && !isTemplate(h.file.Path)
		h.mayBeNoState = !isDefaultName(h.file.Path) && !strings.Contains(filepath.Base(h.file.Path), "helmfile") && !h.hasReleases()
		if mayBeNested(h.file, files) {
			h.ofValues = "another helmfile may give it values"
		} else if slices.Contains(r.Linked, r.Files.RealPath(h.file.Path)) {
			h.ofValues = "it may be run through a link from another folder"
		}
		releases = append(releases, h.releases(r.NameOf)...)
	}
	return releases, err
}

// findRoots starts with the files that lie highest, since those mostly read the others.
func findRoots(outputs *render.Outputs, files []*render.File) (roots []*helmfile, err error) {
	depth := func(file *render.File) int { return strings.Count(file.Path, string(filepath.Separator)) }
	slices.SortStableFunc(files, func(a, b *render.File) int { return cmp.Compare(depth(a), depth(b)) })
	isRead := map[string]bool{}
	for _, file := range files {
		if isRead[file.Path] {
			continue
		}
		h := &helmfile{file: file}
		if err := h.read(outputs); err != nil {
			return nil, err
		}
		read := h.filesRead()
		maps.Copy(isRead, read)
		roots = append(slices.DeleteFunc(roots, func(earlier *helmfile) bool { return read[earlier.file.Path] }), h)
	}
	return roots, nil
}

func (h *helmfile) hasReleases() bool {
	isWhole := func(r *release) bool { return r.spec != nil && r.data.Release.Chart != "" }
	return slices.ContainsFunc(h.deployments, func(d *deployment) bool { return slices.ContainsFunc(d.releases, isWhole) })
}

func (h *helmfile) filesRead() map[string]bool {
	read := map[string]bool{}
	for _, d := range h.deployments {
		maps.Copy(read, d.states)
		for _, r := range d.releases {
			for path, how := range r.files {
				if how > looked {
					read[path] = true
				}
			}
		}
	}
	return read
}

// read learns the names of the environments from the default one.
func (h *helmfile) read(outputs *render.Outputs) error {
	first, err := deploymentOf(outputs, command{h.file.Path, defaultEnvironment})
	if err != nil {
		return err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(first.root.named)), func(name string) bool { return name == defaultEnvironment })
	if len(names) > maxEnvironments {
		first.releases, names = nil, nil
		first.fail(first.root, tooLarge(h.file.Line(1), "environments", maxEnvironments))
	}
	h.deployments, err = parallel.Map(names, func(name string) (*deployment, error) { return deploymentOf(outputs, command{h.file.Path, name}) })
	h.deployments = append([]*deployment{first}, h.deployments...)
	for _, d := range h.deployments {
		parallel.Each(d.releases, func(r **release) { (*r).complete() })
	}
	return err
}

// nestedPath matches the list of helmfiles up to a path that a template or a pattern gives.
var nestedPath = lazy.Regexp(`(?m)^helmfiles:.*\n(?:(?:[ #{-].*)?\r?\n)*? *- +(?:path: *)?["']?[\w./-]*(?:\{\{|\*)`)

// mayBeNested reports whether another state may name one on a way that is not followed.
func mayBeNested(file *render.File, all []*render.File) bool {
	dir, name := filepath.Dir(file.Path), filepath.Base(file.Path)
	if isDefaultName(file.Path) {
		name = filepath.Base(dir)
	}
	return slices.ContainsFunc(all, func(other *render.File) bool {
		otherDir := filepath.Dir(other.Path)
		if other == file || otherDir == dir && isDefaultName(file.Path) || !hasOthers().MatchString(other.Text) {
			return false
		}
		isNamed := strings.Contains(other.Text, name+"/"+filepath.Base(file.Path)) || !isDefaultName(file.Path) && strings.Contains(other.Text, name)
		return isNamed || disk.IsBelow(homeOf(other), dir) && nestedPath().MatchString(other.Text)
	})
}

// homeOf gives the folder that helmfile is run from.
func homeOf(file *render.File) string {
	return strings.TrimSuffix(filepath.Dir(file.Path), string(filepath.Separator)+stateFolder)
}

// stem is the same for all files of a helmfile.d, and after a file has become a template.
func (h *helmfile) stem() string {
	if isDefaultName(h.file.Path) {
		return filepath.Join(homeOf(h.file), "helmfile")
	}
	return stemOf(h.file.Path)
}

func stemOf(path string) string {
	path = strings.TrimSuffix(path, TemplateSuffix)
	return strings.TrimSuffix(path, filepath.Ext(path))
}

func (h *helmfile) releases(nameOf func(path string) string) (releases []Release) {
	isOfOthers := h.statesOfOthers()
	for _, d := range h.deployments {
		c, isIdle := h.caution, false
		spec, hasOthers := h.deployments[0].root.named[d.environment], len(h.deployments) > 1
		switch {
		case spec != nil:
			c.mayBeUnused = hasOthers && spec.at.IsAnchored()
		case hasOthers:
			c.mayBeUnused, isIdle = true, !h.worksWithoutEnvironment(d)
		case d.mayDefineMore():
			c.ofValues = "its environments are not known"
		}
		for number, r := range d.releases {
			if !isIdle || !isOfOthers[r.state.file.Path] {
				releases = append(releases, Release{d.target(number, c, nameOf), h.stem(), d.environment, r.kubeContext(), false})
			}
		}
		for _, r := range d.uninstalled {
			id := render.ID{Kind: d.kind(), Name: r.name()}
			releases = append(releases, Release{&render.Target{ID: id}, h.stem(), d.environment, r.kubeContext(), true})
		}
	}
	return releases
}

// statesOfOthers has the paths of all but the nested ones that only the default environment deploys.
func (h *helmfile) statesOfOthers() map[string]bool {
	paths := map[string]bool{h.file.Path: true}
	for _, d := range h.deployments[1:] {
		for _, r := range d.releases {
			paths[r.state.file.Path] = true
		}
	}
	return paths
}

// worksWithoutEnvironment is false where the implied default lacks something that only -e brings: a file, a key, or all values.
func (h *helmfile) worksWithoutEnvironment(d *deployment) bool {
	hasValues := func(d *deployment) bool { return len(d.root.values.fields()) > 0 }
	lacks := func(r *release) bool {
		return r.lacksFile || r.gap != "" || r.failure != nil && (r.spec == nil || r.failure.Cause != render.Unavailable)
	}
	return !d.lacksFile && !slices.ContainsFunc(d.releases, lacks) && (hasValues(d) || !slices.ContainsFunc(h.deployments, hasValues))
}

// mayDefineMore reports whether there may be environments whose names the default one does not show.
func (d *deployment) mayDefineMore() bool {
	speaksOfOthers := func(path string) bool {
		file, err := d.root.Files.Read(path)
		return err == nil && isTemplate(path) && (strings.Contains(file.Text, "environments:") || strings.Contains(file.Text, ".Environment.Name"))
	}
	isCutShort := d.root.hasFailed && d.root.spec.get("environments") == nil
	return d.root.hasAnyName || isCutShort && slices.ContainsFunc(slices.Collect(maps.Keys(d.states)), speaksOfOthers)
}
