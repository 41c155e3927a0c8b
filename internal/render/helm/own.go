package helm

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/secret"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// This file finds the sets of values that a chart brings along.

var (
	// A file such as redis-values.yaml may be for another chart.
	looseName = lazy.Regexp(`^(?:[^/]+[-._]values|values/[^/]+)\.ya?ml$`)
	draftName = lazy.Regexp(`\.(?:tpl|tmpl|gotmpl|template|j2)\.ya?ml$|^values-template\.`)
	// forTpl matches an action that the chart itself is meant to get as text.
	forTpl = lazy.Regexp(`\{\{-?\s*(?:\$|\.(?:Release|Values|Chart)\b|(?:include|template) ")`)
)

// OwnValues lists them.
func OwnValues(files *render.Files, dir string) (paths []string) {
	for _, folder := range []string{"ci", ".", "values"} {
		entries, _ := files.List(filepath.Join(dir, folder)) // most charts have no ci
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			if !entry.IsDir() && render.IsOwnValues(name) && !isForOthers(files, dir, name) {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	return paths
}

// IsTestValues reports whether one of them is for a chart's tests, which give all that it needs.
func IsTestValues(path string) bool { return filepath.Base(filepath.Dir(path)) == "ci" }

// isForOthers reports whether neither a file's name nor most of its keys are the chart's.
func isForOthers(files *render.Files, dir, name string) bool {
	if !looseName().MatchString(name) {
		return false
	}
	file, err := files.Read(filepath.Join(dir, name))
	if err != nil || file.Root().Node == nil {
		return false
	}
	if file.Root().Kind != syntax.Map {
		return !file.IsEncrypted()
	}
	defaults, err := files.Read(filepath.Join(dir, "values.yaml"))
	if err != nil || defaults.Root().Len() == 0 {
		return false
	}
	known := 0
	for entry := range file.Root().Children() {
		if entry.Name() == "global" || strings.Contains(defaults.Text, entry.Name()+":") {
			known++
		}
	}
	return 2*known < file.Root().Len()
}

// needsOtherTool reports whether values are encrypted, or a template that Helm is not meant to see.
func needsOtherTool(file *render.File) bool {
	isUnquoted := func(doc *render.Document) bool {
		if doc.Err == nil {
			return false
		}
		line := secret.LinesAround(doc.Text, doc.Err.Offset, doc.Err.Offset)
		return forTpl().MatchString(doc.Text[line.Start:line.End])
	}
	isTemplate := file.IsTemplate() && !slices.ContainsFunc(file.Documents(), isUnquoted)
	return isTemplate || file.IsSealed() || draftName().MatchString(filepath.Base(file.Path))
}
