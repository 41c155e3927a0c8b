package kustomize

import (
	"path/filepath"
	"strings"

	"github.com/kubetrue/kubetrue/internal/edit"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// locate gives the file or folder that an entry names, or else fails the build and gives "".
func (w *walker) locate(l *layer, entry render.Value, name string) string {
	if isURL(name) {
		return w.download(l, entry)
	}
	path := filepath.Join(l.dir, name)
	if filepath.IsAbs(name) {
		path = filepath.Clean(name)
	}
	if !w.reaches(l, path) {
		w.beyond = append(w.beyond, entry)
		w.fail(render.Unavailable, entry.Spot(), "%s leads out of the repository", rule.Show(entry.Node))
		return ""
	}
	if failure := w.withheld(l, entry, path); failure != nil {
		w.keep(failure)
		return ""
	}
	if !w.files.Exists(path) {
		w.missing(entry, path, "does not exist")
		return ""
	}
	return w.throughLinks(l, path)
}

// withheld gives nil for a path that the deployer gets as it is here. While targets are planned, all count as read.
func (w *walker) withheld(l *layer, entry render.Value, path string) *render.Failure {
	if w.job.Withholds == nil || w.session == nil || l.home != w.job.Home {
		return nil
	}
	cause, why := w.job.Withholds(path)
	if why == "" {
		return nil
	}
	return render.Fail(cause, entry.Spot(), rule.Show(entry.Node)+" "+why)
}

// reaches reports whether a path stays in the repository that names it.
func (w *walker) reaches(l *layer, path string) bool {
	if l.home != nil {
		return w.files.Reaches(l.home.Dir, path)
	}
	return w.files.Reaches(w.job.Dir, path)
}

// throughLinks gives a file the one name under which it is an input.
func (w *walker) throughLinks(l *layer, path string) string {
	target := w.files.Unlinked(l.dir, path)
	if target == path {
		return path
	}
	w.links[path] = target
	return target
}

// missing is a fault, unless some step before the build plainly makes the file.
func (w *walker) missing(entry render.Value, path, how string) {
	name := rule.Show(entry.Node)
	switch {
	case w.session == nil:
		w.reads[path] = nil // so that a hook which is told of its deletion finds the build
	case strings.Contains(entry.Text, "${") || strings.Contains(entry.Text, "{{"):
		w.fail(render.Unavailable, entry.Spot(), "%s holds a placeholder", name)
	default:
		cause, why := w.files.Absence(path)
		if cause == render.Broken {
			why = how
		}
		failure := render.Fail(cause, entry.Spot(), name+" "+why)
		if cause == render.Broken && !w.files.Exists(path) {
			failure.Repairs = w.nearName(entry, path)
		}
		w.keep(failure)
	}
}

// nearName offers the one name in a folder that nearly is that of a missing file, and that the kustomization does not mention.
func (w *walker) nearName(entry render.Value, path string) []render.Repair {
	written := filepath.Base(path)
	start, endsSo := strings.CutSuffix(entry.Text, written)
	neighbours, _ := w.files.List(filepath.Dir(path)) // the folder may be missing too
	var near []string
	for _, neighbour := range neighbours {
		if name := neighbour.Name(); schema.IsSlipFor(written, name) && !strings.Contains(entry.Doc.Text, name) {
			near = append(near, name)
		}
	}
	if len(near) != 1 || !endsSo {
		return nil
	}
	edits := entry.Doc.Edits(edit.SetString(entry.Node, start+near[0]))
	return []render.Repair{{At: entry.Spot(), Description: rule.Shorten(near[0]), Edits: edits, Unsafe: true}}
}
