package disk

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// ignores is what git leaves out below a folder: by its own word, or else by the .gitignore files alone.
type ignores struct {
	// start is the folder that git was asked about.
	start string
	// byGit is nil outside a repository, and where git gives no answer.
	byGit map[string]bool
	// silence is why git gave none.
	silence error
	// patterns are in order, and the last one that matches decides.
	patterns []ignorePattern
}

type ignorePattern struct {
	// dir ends in a separator. It is "" for a pattern of a name at any depth.
	dir, glob           string
	negated, folderOnly bool
}

// ignoresAt is for the folder at which a walk starts, or enters a repository.
func (t *tree) ignoresAt(dir string) (g ignores) {
	g.start = dir
	root := RepositoryOf(RealPath(dir))
	if root == "" {
		return g
	}
	byGit, err := t.ignoredBelow(dir)
	// Git calls all of an ignored folder ignored, but whoever names one wants it read.
	if err == nil && !byGit[dir] {
		return ignores{start: dir, byGit: byGit}
	}
	if Exists(filepath.Join(root, ".git", "index")) && err != nil {
		g.silence = err
	}
	var above []string
	root = RepositoryOf(dir) // by the path as written, with its links
	for root != "" && dir != root {
		dir = filepath.Dir(dir)
		above = append(above, dir)
	}
	for _, folder := range slices.Backward(above) {
		g = g.with(folder)
	}
	return g
}

// ignoredBelow asks git once for a commit and today, which ignore the same.
func (t *tree) ignoredBelow(dir string) (map[string]bool, error) {
	if t.commit != nil {
		return t.commit.today.ignoredBelow(dir)
	}
	return t.ignored.Get(dir, func() (map[string]bool, error) { return gitIgnored(dir) })
}

// with adds the .gitignore of a folder.
func (g ignores) with(dir string) ignores {
	if g.byGit != nil {
		return g
	}
	return g.withText(dir, string(readOptional(join(dir, ".gitignore"))))
}

func (g ignores) withText(dir, text string) ignores {
	text = strings.TrimPrefix(text, "\ufeff")
	g.patterns = slices.Clip(g.patterns)
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \r\n")
		if line != "" && line[0] != '#' {
			g.patterns = append(g.patterns, parsePattern(dir, line))
		}
	}
	return g
}

var literalBraces = strings.NewReplacer("{", `\{`, "}", `\}`)

func parsePattern(dir, line string) (p ignorePattern) {
	line, p.negated = strings.CutPrefix(line, "!")
	line, p.folderOnly = strings.CutSuffix(line, "/")
	if name := strings.TrimPrefix(line, "**/"); !strings.Contains(name, "/") {
		line = name
	} else {
		p.dir = join(dir, "")
	}
	if strings.HasSuffix(line, "/**") {
		line += "/*" // which leaves the folder itself in
	}
	p.glob = literalBraces.Replace(strings.TrimPrefix(line, "/"))
	return p
}

func (g ignores) matches(abs string, isDir bool) bool {
	if g.byGit != nil {
		return g.byGit[abs]
	}
	name := filepath.Base(abs)
	for _, p := range slices.Backward(g.patterns) {
		subject := name
		if p.dir != "" {
			subject = filepath.ToSlash(abs[len(p.dir):])
		}
		if (isDir || !p.folderOnly) && doublestar.MatchUnvalidated(p.glob, subject) {
			return !p.negated
		}
	}
	return false
}
