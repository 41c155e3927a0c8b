package disk

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// gitPatience ends a git that hangs, as it does on a FIFO named .gitignore.
const gitPatience = 8 * time.Second

// RepositoryOf gives the root of the git repository around a folder, or "".
func RepositoryOf(dir string) string {
	for !Exists(join(dir, ".git")) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
	return dir
}

// gitIgnored asks git which files and folders below dir it ignores, and gives their absolute paths.
// Only git knows all that decides that: the index, info/exclude, and every level of its settings.
func gitIgnored(dir string) (map[string]bool, error) {
	ctx, cancel := context.WithTimeout(context.Background(), gitPatience)
	defer cancel()
	// A repository's own settings could have git run a program, or fetch.
	git := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	git.Dir = dir
	git.Env = append(slices.DeleteFunc(os.Environ(), pointsToRepository), "GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1")
	out, err := git.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && len(failure.Stderr) > 0 {
		cause, _, _ := strings.Cut(string(failure.Stderr), "\n")
		return nil, errors.New(cause)
	}
	ignored := map[string]bool{}
	for path := range strings.SplitSeq(string(out), "\x00") {
		if path != "" {
			ignored[filepath.Join(dir, path)] = true
		}
	}
	return ignored, err
}

// pointsToRepository matches what git sets for a hook, and would mislead it in a nested repository.
func pointsToRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE" || name == "GIT_COMMON_DIR"
}
