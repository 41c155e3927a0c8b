package disk

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// This file tells from their names which files a walk takes.

var manifestExtensions = []string{".yaml", ".yml", ".json", ".jsonl", ".ndjson", ".kyaml", ".tf", ".tofu"}

// IsManifestName reports whether a file in a folder is read.
func IsManifestName(path string) bool {
	_, name := filepath.Split(path)
	switch {
	case name == "Kustomization":
		return true
	case name == ConfigName:
		return false
	case strings.HasPrefix(name, "._"):
		return false // macOS keeps another file's attributes there
	}
	return slices.Contains(manifestExtensions, strings.ToLower(filepath.Ext(name)))
}

// IsTemplateName reports whether a file is YAML that helmfile runs as a template.
func IsTemplateName(path string) bool {
	return strings.HasSuffix(path, ".yaml.gotmpl") || strings.HasSuffix(path, ".yml.gotmpl")
}

// IsListedName reports whether a walk lists a file. A template is read only through a helmfile.
func IsListedName(path string) bool { return IsManifestName(path) || IsTemplateName(path) }

// MayHoldManifests takes a short look below a folder, so that a report need not name every cache and build folder.
func MayHoldManifests(path string) bool {
	const patience = 500
	found, looked := false, 0
	_ = filepath.WalkDir(path, func(name string, _ fs.DirEntry, _ error) error { // what cannot be read holds none
		looked++
		found = IsManifestName(name)
		if found || looked == patience {
			return fs.SkipAll
		}
		return nil
	})
	return found || looked == patience
}
