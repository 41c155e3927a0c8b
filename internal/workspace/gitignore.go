package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// gitignore is the patterns that hold in a folder. The last one that matches decides.
type gitignore []ignorePattern

type ignorePattern struct {
	// dir ends in a separator.
	dir, glob           string
	negated, folderOnly bool
}

// repositoryOf gives the root of the git repository around a folder, or "".
func repositoryOf(dir string) string {
	for ; !exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

// ignoresAbove reads the files from the repository's root down to, but without, a folder.
func ignoresAbove(dir string) gitignore {
	root := repositoryOf(dir)
	if root == "" || root == dir {
		return nil
	}
	return ignoresAbove(filepath.Dir(dir)).with(filepath.Dir(dir))
}

func (g gitignore) with(dir string) gitignore {
	data := readOptional(filepath.Join(dir, ".gitignore"))
	g = slices.Clip(g)
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		if line = strings.TrimRight(line, " \r\n"); line == "" || line[0] == '#' {
			continue
		}
		p := ignorePattern{dir: join(dir, "")}
		line, p.negated = strings.CutPrefix(line, "!")
		if line, p.folderOnly = strings.CutSuffix(line, "/"); !strings.Contains(line, "/") {
			line = "**/" + line
		}
		if inside, found := strings.CutSuffix(line, "/**"); found {
			line = inside + "/**/*" // which leaves the folder itself in
		}
		p.glob = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
		g = append(g, p)
	}
	return g
}

func (g gitignore) matches(abs string, isDir bool) bool {
	for _, p := range slices.Backward(g) {
		if matched, _ := doublestar.Match(p.glob, filepath.ToSlash(strings.TrimPrefix(abs, p.dir))); matched && (isDir || !p.folderOnly) {
			return !p.negated
		}
	}
	return false
}
