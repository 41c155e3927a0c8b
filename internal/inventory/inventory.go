// Package inventory is the one walk of a run. It lists all the files of the repositories that the arguments lie in,
// and takes a first look at each. The arguments only say which of them are named.
package inventory

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/settings"
)

// Stdin is the path of an input that has no file. Its text has to be laid over the snapshot.
const Stdin = "-"

// Request says where to look.
type Request struct {
	// Paths are as the user wrote them. Values has files that are named too, but select nothing.
	Paths, Values []string
	// Outputs are paths that the caller writes, and that are left out.
	Outputs []string
	// Projects are the folders that may stand for a repository outside of git. They are absolute.
	Projects []string
	// IsFromHook is set where the files among the paths are those that have changed, and nobody has chosen them.
	IsFromHook bool
}

// Inventory is the files of one snapshot.
type Inventory struct {
	Request
	Snapshot *disk.Snapshot
	Settings *settings.Settings
	// Arguments has the paths as absolute ones.
	Arguments []string
	// Named has the files at and below those, in the order of their names.
	Named []*File
	// Roots has the repositories, and All their files, in the order of their absolute paths. Complete sets both.
	Roots []string
	All   []*File
	// Around has the kustomizations and charts near a root that is no git repository.
	Around []string
	// Linked has the real paths of the files that a link leads to.
	Linked []string

	// Unchecked has what was passed over. Notes tell of what a user would not expect, and Failures of what could not be read.
	Unchecked []finding.Unchecked
	Notes     []string
	Failures  []error

	finder        *disk.Finder
	byPath        map[string]*File
	ignored       map[string]bool
	inTemplates   map[string]bool
	showsAbsolute bool
	lastConfig    string
	lastSetup     *settings.Setup
}

// File is one file or pipe, with what its survey has found.
type File struct {
	disk.File
	Setup   *settings.Setup
	IsNamed bool
	// IsStream is set on a pipe or an unsaved text, which cannot be written back.
	IsStream bool
	// IsExcluded is set on a stream that is only passed through.
	IsExcluded bool

	About engine.Input
	// CRDTexts has the documents that may define a custom resource.
	CRDTexts []string
	// Marked has the types of the objects that may be pointers, or mark a bundle.
	Marked   []schema.TypeName
	Contents engine.Contents
	Err      error

	isSurveyed bool
	// kept is the content of a stream, which can be opened only once.
	kept *disk.Content
}

// IsPipe is true of stdin too, unless the user has said which file that stands for.
func (f *File) IsPipe() bool { return f.Pipe || f.Path == Stdin }

// StandsAlone is true of a pipe, and of a file that is there to be copied. The others in its folder are not deployed with it.
func (f *File) StandsAlone() bool {
	name := filepath.Base(f.Abs)
	return f.IsPipe() || strings.Contains(name, ".example.") || strings.Contains(name, ".sample.")
}

// Take finds the files that are named. A mistake in their settings is an error, so that it stops a run before any change.
func Take(snapshot *disk.Snapshot, s *settings.Settings, r Request) (*Inventory, error) {
	v := &Inventory{Request: r, Snapshot: snapshot, Settings: s, ignored: map[string]bool{}, inTemplates: map[string]bool{}}
	var mistake error
	v.finder = &disk.Finder{Snapshot: snapshot, Skips: func(file disk.File) bool {
		if err := v.setupOf(file).Err; err != nil {
			mistake = err
			return true
		}
		return v.skipsNamed(file)
	}}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(r.Paths))) {
		snapshot.AdmitNamed(s.Absolute(path))
		v.finder.Add(path)
		v.Arguments = append(v.Arguments, snapshot.Canonical(s.Absolute(path)))
		v.showsAbsolute = v.showsAbsolute || filepath.IsAbs(path)
	}
	for _, path := range r.Values {
		v.finder.Add(path)
	}

	v.Notes, v.Failures = v.finder.Notes, v.finder.Errors
	for _, passed := range v.finder.Passed {
		v.leave(passed.Path, passed.Why)
	}
	v.byPath = make(map[string]*File, len(v.finder.Files))
	slices.SortFunc(v.finder.Files, func(a, b disk.File) int { return strings.Compare(a.Path, b.Path) })
	v.Named = v.add(v.finder)
	for _, file := range v.Named {
		file.IsNamed = true
		file.IsExcluded = file.IsStream && v.excludes(file.File)
	}
	return v, mistake
}

// At gives the complete inventory of the same request at a commit. In the place of a path that is not there, it names the nearest folder that is.
func (v *Inventory) At(snapshot *disk.Snapshot, root string) (*Inventory, error) {
	request := v.Request
	request.Paths, request.Values = nil, nil
	for _, path := range v.Arguments {
		for path != root && !snapshot.Exists(path) {
			path = Dir(path)
		}
		if !v.showsAbsolute {
			path = v.Settings.Relative(path)
		}
		request.Paths = append(request.Paths, path)
	}
	other, err := Take(snapshot, v.Settings.Over(snapshot), request)
	if err != nil {
		return nil, err
	}
	other.Complete(nil)
	for _, file := range other.All {
		if today := v.File(file.Abs); today != nil && snapshot.IsSame(file.Abs) {
			file.takeSurvey(today)
		}
	}
	other.SurveyRest()
	return other, nil
}

func (v *Inventory) add(finder *disk.Finder) []*File {
	v.Linked = append(v.Linked, finder.Linked...)
	for _, path := range finder.Ignored {
		v.ignored[path] = true
	}
	files, added := make([]File, len(finder.Files)), make([]*File, len(finder.Files))
	for i, found := range finder.Files {
		file := &files[i]
		*file = File{File: found, Setup: v.setupOf(found), IsStream: found.Pipe || v.Snapshot.IsUnsaved(found.Abs)}
		file.About = engine.Input{Name: filepath.ToSlash(found.Path), InChart: !file.IsPipe() && v.isInTemplates(Dir(found.Abs))}
		added[i], v.byPath[found.Abs] = file, file
	}
	return added
}

// Dir is filepath.Dir for a clean absolute path, and much faster.
func Dir(abs string) string {
	dir, _ := filepath.Split(abs)
	return dir[:max(len(dir)-1, len(filepath.VolumeName(dir))+1)]
}

// isInTemplates is true among those of a Helm chart.
func (v *Inventory) isInTemplates(dir string) bool {
	inside, isKnown := v.inTemplates[dir]
	if parent := Dir(dir); !isKnown && parent != dir {
		inside = v.isInTemplates(parent) || filepath.Base(dir) == "templates" && v.Snapshot.Exists(filepath.Join(parent, helm.ChartFile))
		v.inTemplates[dir] = inside
	}
	return inside
}

// setupOf remembers its last answer, since a walk asks for each file.
func (v *Inventory) setupOf(file disk.File) *settings.Setup {
	if v.lastSetup == nil || v.lastConfig != file.Config {
		v.lastSetup, v.lastConfig = v.Settings.Of(file.Config), file.Config
	}
	return v.lastSetup
}

func (v *Inventory) isOutput(file disk.File) bool {
	return slices.ContainsFunc(v.Outputs, func(path string) bool { return file.Abs == v.Settings.Absolute(path) })
}

func (v *Inventory) excludes(file disk.File) bool {
	return file.Path != Stdin && v.setupOf(file).Excludes(file.Abs)
}

func (v *Inventory) skipsNamed(file disk.File) bool {
	if isOutput := v.isOutput(file); isOutput || !v.excludes(file) {
		return isOutput
	}
	isUnsaved := v.Snapshot.IsUnsaved(file.Abs)
	if isUnsaved || disk.MayHoldManifests(file.Path) {
		v.leave(file.Path, "it is excluded")
	}
	return !isUnsaved
}

func (v *Inventory) leave(path, why string) {
	v.Unchecked = append(v.Unchecked, finding.Unchecked{File: filepath.ToSlash(path), Reason: finding.Ignored, Message: why})
}

// File gives nil for a path that is not listed.
func (v *Inventory) File(abs string) *File { return v.byPath[abs] }

// In gives the files that lie right in a folder.
func (v *Inventory) In(dir string) (files []*File) {
	start := strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
	i, _ := slices.BinarySearchFunc(v.All, start, func(f *File, start string) int { return strings.Compare(f.Abs, start) })
	for ; dir != "" && i < len(v.All) && strings.HasPrefix(v.All[i].Abs, start); i++ {
		if !strings.ContainsRune(v.All[i].Abs[len(start):], filepath.Separator) {
			files = append(files, v.All[i])
		}
	}
	return files
}

// IsNamed reports whether an argument leads to a file.
func (v *Inventory) IsNamed(abs string) bool { return v.byPath[abs] != nil && v.byPath[abs].IsNamed }

// Name gives a path as a user would write it.
func (v *Inventory) Name(abs string) string {
	if file := v.byPath[abs]; file != nil && file.IsNamed {
		return file.About.Name
	}
	if v.showsAbsolute || !filepath.IsAbs(abs) {
		return filepath.ToSlash(abs)
	}
	return filepath.ToSlash(v.Settings.Relative(abs))
}

// IsIgnored reports whether git ignores a file or a folder, and no argument names it.
func (v *Inventory) IsIgnored(abs string) bool {
	return v.ignored[abs] && !slices.ContainsFunc(v.Arguments, func(path string) bool { return disk.IsBelow(abs, path) })
}

// LeadsOut reports whether a path lies outside of what the arguments let a run write.
func (v *Inventory) LeadsOut(path string) bool { return v.finder.LeadsOut(path) }
