package render

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
)

// This file lists a folder as a deployer finds it in its checkout.

// EntriesInGit leaves out what git would not have, and the links to folders, which nothing follows.
func (f *Files) EntriesInGit(dir string, isIgnored func(path string) bool) []fs.FileInfo {
	entries, _ := f.List(dir) // a closed folder has nothing to deploy
	return slices.DeleteFunc(entries, func(entry fs.FileInfo) bool {
		abs := filepath.Join(dir, entry.Name())
		return entry.Name() == ".git" || isIgnored(abs) || entry.IsDir() && f.IsLink(abs)
	})
}

// NamesInGit gives those of the files among them, in lexical order and with slashes.
func (f *Files) NamesInGit(dir string, recurses bool, isIgnored func(path string) bool) (names []string) {
	for _, entry := range f.EntriesInGit(dir, isIgnored) {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		} else if recurses {
			for _, name := range f.NamesInGit(filepath.Join(dir, entry.Name()), true, isIgnored) {
				names = append(names, path.Join(entry.Name(), name))
			}
		}
	}
	return names
}
