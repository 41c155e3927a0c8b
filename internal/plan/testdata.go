package plan

import (
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/inventory"
	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render"
)

// This file finds the data of a program's tests, which is often faulty on purpose.

var (
	testDataNames = []string{"testdata", "test-data", "test_data", "fixtures", "__fixtures__", ".chainsaw-test", ".kyverno-test"}
	environment   = lazy.Regexp(`(?i)^(?:prod|production|prd|live|staging|stage|stg|preprod|uat|qa)(?:$|[-_.\d])`)
)

// testFolderAround gives the outermost one that holds a folder, or "".
func (l *layout) testFolderAround(dir string) string {
	return l.testFolders.Value(dir, func() string {
		root, parent := l.RootOf(dir), inventory.Dir(dir)
		if root == "" || root == dir {
			return ""
		}
		if outer := l.testFolderAround(parent); outer != "" {
			return outer
		}
		name := filepath.Base(dir)
		isOnTop := parent == root || parent == l.files.RepositoryOf(dir)
		if slices.Contains(testDataNames, name) || isOnTop && (name == "test" || name == "tests") && !l.isEnvironment(dir) {
			return dir
		}
		return ""
	})
}

// isEnvironment reports whether a folder called test stands beside another one. Many programs have a dev, so that must be alike too.
func (l *layout) isEnvironment(dir string) bool {
	top := inventory.Dir(dir)
	isOther := func(entry fs.FileInfo) bool {
		return entry.IsDir() && environment().MatchString(entry.Name())
	}
	isInDev := func(file *inventory.File) bool {
		return l.files.Exists(filepath.Join(top, "dev", filepath.Base(file.Abs)))
	}
	entries, _ := l.files.List(top) // it has been walked
	isFluxCluster := l.files.Exists(filepath.Join(dir, "flux-system"))
	return isFluxCluster || slices.ContainsFunc(entries, isOther) || slices.ContainsFunc(l.In(dir), isInDev)
}

// isTestFile is false where an argument within the test folder names the file.
func (l *layout) isTestFile(path string) bool {
	folder := l.testFolderAround(inventory.Dir(path))
	return folder != "" && !l.hasArgumentIn(folder, func(argument string) bool { return disk.IsBelow(argument, path) })
}

// isTestData is the same for a target, of which any source may be named.
func (l *layout) isTestData(t *render.Target) bool {
	folder := l.testFolderAround(inventory.Dir(t.Home()))
	if folder == "" {
		return l.toolOf(t.Home()) != "" || l.isBundle(t)
	}
	return !l.hasArgumentIn(folder, func(argument string) bool { return disk.IsBelow(argument, t.Home()) || t.Sources.Has(argument) })
}

func (l *layout) hasArgumentIn(folder string, fits func(argument string) bool) bool {
	return slices.ContainsFunc(l.Arguments, func(argument string) bool {
		isChosen := !l.IsFromHook || l.File(argument) == nil
		return isChosen && disk.IsBelow(folder, argument) && fits(argument)
	})
}
