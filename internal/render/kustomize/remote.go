package kustomize

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func isURL(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "https://") || strings.HasPrefix(name, "http://")
}

var remoteStart = lazy.Regexp(`(?i)^(git::)?((https?|ssh|file)://|github\.com[/:]|[a-z][a-z0-9-]*@[^/:]+[/:])`)

func isRemote(name string) bool {
	return strings.ContainsAny(name, ":/") && remoteStart().MatchString(name)
}

// gitAddress is a folder in a repository.
type gitAddress struct{ repository, folder, ref string }

// parseGit follows kustomize: the repository ends at a "//" or a ".git", and else after two steps.
func parseGit(address string) gitAddress {
	address, query, _ := strings.Cut(strings.TrimPrefix(address, "git::"), "?")
	options, _ := url.ParseQuery(query) // kustomize too passes over what it cannot read
	if rest, isShort := strings.CutPrefix(strings.Replace(address, "github.com:", "github.com/", 1), "github.com/"); isShort {
		address = "https://github.com/" + rest
	}
	start := 0
	if scheme, _, hasScheme := strings.Cut(address, "://"); hasScheme {
		start = len(scheme + "://")
	}
	rest := address[start:]
	steps := strings.SplitAfter(rest, "/")
	end := len(rest)
	switch {
	case strings.Contains(rest, "//"):
		end = strings.Index(rest, "//")
	case strings.Contains(rest, ".git/"):
		end = strings.Index(rest, ".git/") + len(".git")
	case strings.HasPrefix(address, "file:"):
	case start == 0 && strings.Contains(steps[0], ":"):
		end = len(strings.Join(steps[:min(2, len(steps))], ""))
	case strings.Contains(rest, "/_git/"):
		end = len(strings.Join(steps[:min(slices.Index(steps, "_git/")+2, len(steps))], ""))
	default:
		end = len(strings.Join(steps[:min(3, len(steps))], ""))
	}
	return gitAddress{strings.TrimSuffix(address[:start+end], "/"), rest[end:], cmp.Or(options.Get("ref"), options.Get("version"))}
}

// remote follows a resource that is a URL: of a file if it is named like one, and else of a git repository.
func (w *walker) remote(l *layer, entry render.Value) (r resource, found bool) {
	address, _, _ := strings.Cut(entry.Text, "?")
	isFile := slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(address))
	if isURL(entry.Text) && isFile {
		r = resource{entry: entry, path: w.download(l, entry)}
		l.paths[entry.Node] = r.path
		return r, r.path != ""
	}
	if !w.mayDownload(l, entry) {
		return r, false
	}
	git := parseGit(entry.Text)
	dir, err := w.session.Remote.Checkout(w.session.Context, git.repository, git.ref)
	if err != nil {
		w.doWithout(l, entry, render.FailHarmlessly(render.CauseOfDownload(err), entry.Spot(), err.Error()))
		return r, false
	}
	w.files.Admit(dir)
	home := &render.Checkout{Dir: dir, Name: render.Public(git.repository), At: entry.Spot()}
	base := &layer{dir: filepath.Join(dir, git.folder), home: home}
	if !disk.IsBelow(dir, base.dir) {
		w.fail(render.Broken, entry.Spot(), "the path leads out of its repository")
		return r, false
	}
	w.redirect(l, entry, base.dir)
	base = w.include(entry, base)
	return resource{entry: entry, base: base}, base != nil
}

func (w *walker) mayDownload(l *layer, entry render.Value) bool {
	w.hasRemote = true
	if w.session != nil && w.session.Remote == nil {
		why := syntax.Clip(render.Public(entry.Text), 200) + " is remote" + render.NeedsOnline
		w.doWithout(l, entry, render.FailHarmlessly(render.Unavailable, entry.Spot(), why))
	}
	return w.session != nil && w.session.Remote != nil
}

// download gives the path under which the build finds a remote file, or "".
func (w *walker) download(l *layer, entry render.Value) string {
	if !w.mayDownload(l, entry) {
		return ""
	}
	file, err := w.session.Remote.File(w.session.Context, entry.Text)
	if err != nil {
		w.doWithout(l, entry, render.FailHarmlessly(render.CauseOfDownload(err), entry.Spot(), err.Error()))
		return ""
	}
	path := filepath.Join(l.dir, fmt.Sprintf("<download %d>", len(w.reads)))
	w.reads[path] = file.Anchored(file.Path, entry.Spot())
	w.redirect(l, entry, path)
	return path
}

// redirect has kustomize find at a local path what an entry names.
func (w *walker) redirect(l *layer, entry render.Value, path string) {
	name := fmt.Sprintf("<remote %d>", len(w.links))
	w.links[filepath.Join(l.dir, name)] = path
	w.renamed[entry.Node], l.isEdited = name, true
}
