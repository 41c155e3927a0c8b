package disk

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kubetrue/kubetrue/internal/interrupt"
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
	out, err := askGit(dir, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, causeOf(err)
	}
	ignored := map[string]bool{}
	for path := range strings.SplitSeq(string(out), "\x00") {
		if path != "" {
			ignored[filepath.Join(dir, path)] = true
		}
	}
	return ignored, nil
}

// causeOf gives git's own words, if it has any.
func causeOf(err error) error {
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && len(failure.Stderr) > 0 {
		cause, _, _ := strings.Cut(string(failure.Stderr), "\n")
		return errors.New(cause)
	}
	return err
}

// IsIgnored reports whether git would ignore a file or folder at a path, which need not exist.
func (t *tree) IsIgnored(path string) bool {
	root := t.RepositoryOf(filepath.Dir(path))
	if root == "" {
		return false
	}
	_, err := askGit(root, "check-ignore", "--", path, path+"/")
	t.noteText(aboutIgnoring, path, strconv.FormatBool(err == nil))
	return err == nil
}

func askGit(dir string, args ...string) ([]byte, error) { return tellGit(dir, "", args...) }

// tellGit is askGit with an input.
func tellGit(dir, input string, args ...string) ([]byte, error) {
	release := interrupt.Hold()
	defer release()
	ctx, cancel := context.WithTimeout(interrupt.Context(), gitPatience)
	defer cancel()
	git := gitCommand(ctx, dir, args...)
	if input != "" {
		git.Stdin = strings.NewReader(input)
	}
	return git.Output()
}

func gitCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	// A repository's own settings could have git run a program, or fetch.
	git := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	git.Dir = dir
	git.Env = append(GitEnvironment(), "GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1")
	return git
}

// GitEnvironment is ours, for a git that works in a repository of our choice.
func GitEnvironment() []string { return slices.DeleteFunc(os.Environ(), pointsToRepository) }

// pointsToRepository matches what git sets for a hook, and would mislead it in a nested repository.
func pointsToRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE" || name == "GIT_COMMON_DIR"
}

// Remotes gives the URLs of a repository's remotes, without those that are folders.
func (t *tree) Remotes(root string) []string {
	if t.commit != nil {
		return t.commit.today.Remotes(root)
	}
	return t.remotes.Value(root, func() []string {
		urls := remotesOf(root)
		t.noteText(aboutRemotes, root, urls...)
		return urls
	})
}

func remotesOf(root string) (urls []string) {
	if root == "" {
		return nil
	}
	out, _ := askGit(root, "config", "--local", "--get-regexp", `^remote\..*\.url$`) // it fails where there are none
	for line := range strings.Lines(string(out)) {
		_, url, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.Contains(url, ":") && !strings.HasPrefix(url, "file:") {
			urls = append(urls, url)
		}
	}
	return urls
}
