package render

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
)

// Checkout is somebody else's repository, for which a line of ours stands.
type Checkout struct {
	Dir, Name string
	At        Spot
}

// Adopt gives one of its files as a report shows it. Without a checkout, a file stays as it is.
func (c *Checkout) Adopt(file *File) *File {
	if c == nil {
		return file
	}
	return file.Anchored(c.Name+filepath.ToSlash(strings.TrimPrefix(file.Path, c.Dir)), c.At)
}

// Source is a checkout of another repository that the user has named. Dir is absolute.
type Source struct{ URL, Dir string }

// Checkouts gives other git repositories.
type Checkouts struct {
	*Means
	Sources []Source
}

// Names reports whether the user has named a folder for a URL.
func (c Checkouts) Names(url string) bool { return c.given(url) != "" }

// given gives "" unless the user has named a folder for a URL.
func (c Checkouts) given(url string) string {
	for _, source := range slices.Backward(c.Sources) {
		if url != "" && RepositoryName(source.URL) == RepositoryName(url) {
			return source.Dir
		}
	}
	return ""
}

var (
	port         = lazy.Regexp(`^([^/:]+):\d+/`)
	versionRange = lazy.Regexp(`[*<>^~=|, ]|\.[xX]$`)
)

// RepositoryName is the same for the addresses of one repository, whether they are for HTTP or SSH.
func RepositoryName(url string) string {
	name := Public(url)
	if strings.Contains(url, "://") {
		name = port().ReplaceAllString(name, "$1/")
	}
	name = path.Clean(strings.Replace(name, ":", "/", 1))
	return strings.ToLower(strings.TrimSuffix(name, ".git"))
}

// Elsewhere starts the message for a repository that is not here.
const Elsewhere = "its path is in another repository"

func (c Checkouts) download(from Repository, at Spot) (string, *Failure) {
	switch {
	case from.URL == "":
		return "", FailHarmlessly(Unavailable, at, Elsewhere)
	case versionRange().MatchString(from.Ref) || strings.Contains(from.Ref, "${"):
		return "", FailHarmlessly(Unavailable, at, Elsewhere+", at a range or a variable; name a checkout with --source")
	case c.Remote == nil:
		return "", FailHarmlessly(Unavailable, at, Elsewhere+NeedsOnline)
	}
	dir, err := c.Remote.Checkout(c.Context, from.URL, from.Ref)
	if err != nil {
		return "", FailHarmlessly(CauseOfDownload(err), at, err.Error())
	}
	return dir, nil
}
