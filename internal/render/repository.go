package render

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds the paths that pointers name: in their own repository, or in another.

// Repository is one that a pointer names.
type Repository struct {
	// URL is "" unless it is a git repository's. Ref is "" for the default branch.
	URL, Ref string
	Owner    Owner
}

// IsCheckedOut reports whether its ref is likely that of the working tree.
func (r Repository) IsCheckedOut() bool {
	return slices.Contains([]string{"", "main", "master"}, strings.TrimPrefix(r.Ref, "refs/heads/"))
}

// Owner says whose a repository is.
type Owner uint8

// Ours is the one that the pointer lies in.
const (
	Unsure Owner = iota
	Ours
	Theirs
)

// OwnerOf compares the last part of a URL with those of the git remotes, since a mirror has another host.
// One of another owner on the same host may be a fork, or a stranger's.
func (p Pointer) OwnerOf(url string) Owner {
	remotes, name := p.Files.Remotes(p.Root()), RepositoryName(url)
	hostOf := func(name string) string { return strings.Split(name, "/")[0] }
	isSame := func(remote string) bool { return RepositoryName(remote) == name }
	isNamesake := func(remote string) bool {
		return path.Base(RepositoryName(filepath.ToSlash(remote))) == path.Base(name)
	}
	isNeighbour := func(remote string) bool { return isNamesake(remote) && hostOf(RepositoryName(remote)) == hostOf(name) }
	switch {
	case url == "" || strings.Contains(url, "${"):
		return Unsure
	case slices.ContainsFunc(remotes, isSame):
		return Ours
	case slices.ContainsFunc(remotes, isNeighbour):
		return Unsure
	case slices.ContainsFunc(remotes, isNamesake) || isNamesake(p.Root()):
		return Ours
	case remotes == nil:
		return Unsure
	}
	return Theirs
}

// GitRepository gives that at a URL.
func (p Pointer) GitRepository(url, ref string) Repository {
	if strings.Contains(url, "${") {
		return Repository{}
	}
	return Repository{URL: url, Ref: ref, Owner: p.OwnerOf(url)}
}

// Place is a path in a repository.
type Place struct {
	// Root is the folder from which its name counts.
	Path, Root string
	// Pin is the tag or commit at which the user's own repository is deployed, or "". Its files are taken to be those at hand.
	Pin string
	// foreign is the name of its repository, if that is somebody else's.
	foreign string
}

// IsForeign reports whether its files are somebody else's.
func (p Place) IsForeign() bool { return p.foreign != "" }

// Home gives nil for the user's own files. For any others a line of ours stands.
func (p Place) Home(at Spot) *Checkout {
	if !p.IsForeign() {
		return nil
	}
	return &Checkout{Dir: p.Root, Name: p.foreign, At: at}
}

// Read gives the file, for which a line of ours stands if it is somebody else's.
func (p Place) Read(files *Files, at Spot) (*File, error) {
	file, err := files.Read(p.Path)
	if err != nil {
		return nil, err
	}
	return p.Home(at).Adopt(file), nil
}

// To gives another path in the same repository.
func (p Place) To(path string) Place {
	p.Path = path
	return p
}

// Locate gives no place, but a failure, where a path is not to be had.
func (p Pointer) Locate(name string, from Repository, at Spot) (Place, *Failure) {
	s := search{Pointer: p, name: name, inner: filepath.Join(".", name), at: at}
	switch dir := p.Checkouts.given(from.URL); {
	case strings.Contains(name, "${"):
		return s.fail(Unavailable, "holds a variable whose value is not known")
	case !filepath.IsLocal(s.inner):
		return s.fail(Unavailable, "leads out of the repository")
	case dir != "":
		return s.inCheckout(dir, from)
	case from.Owner == Theirs:
		return s.download(from)
	}
	place, failure := s.inOurs(from)
	if fixedRef().MatchString(from.Ref) {
		place.Pin = from.Ref
	}
	if failure != nil && from.Owner == Unsure && from.URL != "" && p.Checkouts.Remote != nil {
		return s.download(from)
	}
	return place, failure
}

var fixedRef = lazy.Regexp(`^(?:=|refs/tags/|v?\d+\.\d|[\da-f]{7,40}$)`)

// search is for one path.
type search struct {
	Pointer
	// name is as it is written, and inner is clean.
	name, inner string
	at          Spot
}

func (s search) fail(cause Cause, why string) (Place, *Failure) {
	return Place{}, FailOnPath(cause, s.at, s.name, why)
}

// FailOnPath takes one as a pointer has written it, and the rest of the sentence.
func FailOnPath(cause Cause, at Spot, name, why string) *Failure {
	return Fail(cause, at, "the path "+syntax.Quote(syntax.Clip(name, 200))+" "+why)
}

// inOurs looks from the git root, and else from the nearest folder above the pointer, unless the URL leaves no doubt.
func (s search) inOurs(from Repository) (Place, *Failure) {
	bases := s.bases()
	if isNamed := s.OwnerOf(from.URL) == Ours; isNamed && s.Root() != "" {
		bases = bases[:1]
	}
	for _, base := range bases {
		if s.Files.Exists(filepath.Join(base, s.inner)) {
			return s.below(Place{Root: base}, s.Dir())
		}
	}
	root := s.Root()
	isTypo := from.Owner == Ours && from.IsCheckedOut() && root != "" && !s.MayDiffer && !s.MayBeStale && s.startsIn(root)
	if isTypo && !s.Files.IsIgnored(filepath.Join(root, s.inner)) {
		return s.fail(Broken, "does not exist")
	}
	return s.fail(Unavailable, "is not in this repository")
}

// startsIn reports whether the path's first folder is there, or one that is nearly it and has the rest.
func (s search) startsIn(root string) bool {
	top, rest, _ := strings.Cut(s.inner, string(filepath.Separator))
	entries, _ := s.Files.List(root) // it has been walked
	return s.Files.Exists(filepath.Join(root, top)) || slices.ContainsFunc(entries, func(entry fs.FileInfo) bool {
		isNear := schema.Distance(strings.ToLower(top), strings.ToLower(entry.Name())) <= 1 && len(top) > 2
		return isNear && entry.IsDir() && s.Files.Exists(filepath.Join(root, entry.Name(), rest))
	})
}

func (s search) bases() (dirs []string) {
	root := s.Root()
	if root != "" {
		dirs = append(dirs, root)
	}
	for dir := s.Dir(); dir != root && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

func (s search) below(place Place, from string) (Place, *Failure) {
	found := filepath.Join(place.Root, s.inner)
	if !s.Files.Reaches(from, found) {
		return s.fail(Unavailable, "leads out of the repository")
	}
	return place.To(s.Files.Canonical(found)), nil
}

func (s search) download(from Repository) (Place, *Failure) {
	dir, failure := s.Checkouts.download(from, s.at)
	if failure != nil {
		return Place{}, failure
	}
	return s.inCheckout(dir, from)
}

// inCheckout takes one within the pointer's own repository, such as a submodule, for the user's.
func (s search) inCheckout(dir string, from Repository) (Place, *Failure) {
	place := Place{Root: dir}
	if root := s.Root(); root == "" || !disk.IsBelow(root, dir) {
		place.foreign = Public(from.URL)
		s.Files.Admit(dir)
	}
	switch path := filepath.Join(dir, s.inner); {
	case s.Files.Exists(path):
		return s.below(place, dir)
	case s.MayDiffer || s.Files.isInSubmodule(path):
		return s.fail(Unavailable, "is not in "+Public(from.URL))
	}
	return s.fail(Broken, "does not exist in "+Public(from.URL))
}
