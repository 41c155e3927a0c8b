package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/fetch"
	"github.com/kubetrue/kubetrue/internal/render"
)

// Checkout is as render.Remote's. A commit's files never change, so the cache has a folder for each, and an entry that leads there from a ref.
func (s *Store) Checkout(ctx context.Context, repository, ref string) (string, error) {
	shelf, err := cache.Shelf("commits")
	if err != nil {
		return "", err
	}
	const commitLength = 40
	isCommit := len(ref) == commitLength && strings.Trim(ref, "0123456789abcdef") == ""
	what := strings.TrimSuffix(render.Public(repository)+" at "+ref, " at ")
	commit, err := s.get(ctx, what, isCommit || isExact(ref), fetch.Item{
		Shelf: "refs", Key: repository + " " + ref, Host: fetch.HostOf(repository),
		IsUsable: func(commit []byte) bool { return disk.Exists(filepath.Join(shelf, string(commit))) },
		Download: func(ctx context.Context) ([]byte, error) { return clone(ctx, shelf, repository, cmp.Or(ref, "HEAD")) },
	})
	return filepath.Join(shelf, string(commit)), err
}

func clone(ctx context.Context, shelf, repository, ref string) ([]byte, error) {
	if err := os.MkdirAll(shelf, 0o700); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(shelf, "new-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // the cache is trimmed
	var commit string
	for _, args := range [][]string{
		{"init", "--quiet", "--template="},
		{"fetch", "--quiet", "--depth=1", "--no-recurse-submodules", "--", repository, ref},
		{"checkout", "--quiet", "FETCH_HEAD"},
		{"rev-parse", "HEAD"},
	} {
		commit, err = git(ctx, dir, args...)
		if err != nil {
			cause := strings.ReplaceAll(err.Error(), repository, render.Public(repository))
			return nil, fetch.Passing{Cause: errors.New(cause)}
		}
	}
	if err := os.RemoveAll(filepath.Join(dir, ".git")); err != nil {
		return nil, err
	}
	if cache.SizeOf(dir) > cache.MaxEntry {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", cache.MaxEntry>>20)
	}
	home := filepath.Join(shelf, commit)
	err = os.Rename(dir, home)
	if err != nil && !disk.Exists(home) { // another run may have come first
		return nil, err
	}
	return []byte(commit), nil
}

// git runs with the user's credentials, but asks for none, and runs no hook.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0"}, args...)...)
	command.Dir, command.WaitDelay = dir, time.Second
	command.Env = append(disk.GitEnvironment(), "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=https:http:ssh:file", "GIT_LFS_SKIP_SMUDGE=1")
	out, err := command.Output()
	if failure, failed := errors.AsType[*exec.ExitError](err); failed && len(failure.Stderr) > 0 {
		cause, _, _ := strings.Cut(string(failure.Stderr), "\n")
		return "", errors.New("git says: " + cause)
	}
	return strings.TrimSpace(string(out)), err
}
