package render

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Pointer is an object that says what to deploy, such as Flux's Kustomization.
type Pointer struct {
	Known
	// Label names it in a report.
	Label string
	Files *Files
	// Find gives another object that this one names, and All each of a kind that is written in a file.
	Find func(kind, namespace, name string) (Known, bool)
	All  func(kind string) []Known
	// IsIgnored reports whether git ignores a path, so that no deployer gets it.
	IsIgnored func(path string) bool
}

// Target starts one that consults the pointer first.
func (p Pointer) Target(tool Tool, at Value) *Target {
	id := ID{Kind: p.Head.Kind, Namespace: p.Head.Namespace, Name: p.Head.Name}
	return &Target{ID: id, Label: p.Label, Deployer: Deployer{Tool: tool}, At: at.Spot(), Consults: []Known{p.Known}}
}

// Dir is the folder of the file that it is written in.
func (p Pointer) Dir() string { return filepath.Dir(p.Doc.File.Home().Path) }

// Root is that of its git repository, or "".
func (p Pointer) Root() string { return p.Files.RepositoryOf(p.Dir()) }

// Owner says whose a repository is that a pointer names.
type Owner uint8

// Ours is the one that the pointer lies in.
const (
	Unsure Owner = iota
	Ours
	Theirs
)

// OwnerOf compares the last part of a URL with those of the git remotes, since hosts and protocols vary.
func (p Pointer) OwnerOf(url string) Owner {
	nameOf := func(url string) string { return strings.ToLower(strings.TrimSuffix(path.Base(url), ".git")) }
	remotes := p.Files.Remotes(p.Root())
	switch {
	case url == "" || strings.Contains(url, "${"):
		return Unsure
	case slices.ContainsFunc(append(slices.Clip(remotes), p.Root()), func(remote string) bool { return nameOf(remote) == nameOf(url) }):
		return Ours
	case remotes == nil:
		return Unsure
	}
	return Theirs
}

// Locate finds a path from the git root, or else from the nearest folder above where it exists.
// It gives no path, but a failure, where that is not to be had.
func (p Pointer) Locate(name string, owner Owner, at Spot) (string, *Failure) {
	root, inner := p.Root(), filepath.Join(".", name)
	fail := func(cause Cause, why string) (string, *Failure) {
		return "", Fail(cause, at, "the path "+syntax.Quote(syntax.Clip(name, 200))+" "+why)
	}
	switch {
	case strings.Contains(name, "${"):
		return fail(Unavailable, "holds a variable whose value is not known")
	case !filepath.IsLocal(inner):
		return fail(Unavailable, "leads out of the repository")
	case owner == Theirs:
		return "", FailHarmlessly(Unavailable, at, "its path is in another repository")
	}
	for _, base := range p.bases() {
		found := filepath.Join(base, inner)
		if !p.Files.Exists(found) {
			continue
		}
		if !p.Files.Reaches(p.Dir(), found) {
			return fail(Unavailable, "leads out of the repository")
		}
		return p.Files.Canonical(found), nil
	}
	top, _, _ := strings.Cut(inner, string(filepath.Separator))
	isTypo := owner == Ours && root != "" && !p.MayDiffer && !p.MayBeStale && p.Files.Exists(filepath.Join(root, top))
	if isTypo && !p.Files.IsIgnored(filepath.Join(root, inner)) {
		return fail(Broken, "does not exist")
	}
	return fail(Unavailable, "is not in this repository")
}

func (p Pointer) bases() (dirs []string) {
	root := p.Root()
	if root != "" {
		dirs = append(dirs, root)
	}
	for dir := p.Dir(); dir != root && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}
