package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/kubetrue/kubetrue/internal/cache"
	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/fetch"
	"github.com/kubetrue/kubetrue/internal/interrupt"
	"github.com/kubetrue/kubetrue/internal/render"
)

// Checkout is as render.Remote's. The cache has an entry for each ref, with the digest of its files.
func (s *Store) Checkout(ctx context.Context, repository, ref string) (string, error) {
	const commitLength = 40
	isCommit := len(ref) == commitLength && strings.Trim(ref, "0123456789abcdef") == ""
	what := strings.TrimSuffix(render.Public(repository)+" at "+ref, " at ")
	digest, err := s.get(ctx, what, isCommit || isExact(ref), fetch.Item{
		Folder: "refs", Key: repository + " " + ref, Host: gitHost(repository), Check: s.checkouts.check,
		Download: func(ctx context.Context) ([]byte, error) { return s.clone(ctx, repository, cmp.Or(ref, "HEAD")) },
	})
	if err != nil {
		return "", err
	}
	return s.checkouts.folder(string(digest)), nil
}

// gitHost tells a host's SSH from its HTTP, since a firewall may swallow only one of them.
func gitHost(repository string) string {
	scheme, _, hasScheme := strings.Cut(repository, "://")
	switch {
	case !hasScheme:
		host, _, _ := strings.Cut(render.Public(repository), ":")
		return "ssh://" + host
	case strings.EqualFold(scheme, "ssh"):
		return "ssh://" + fetch.HostOf(repository)
	case strings.EqualFold(scheme, "file"):
		return repository
	}
	return fetch.HostOf(repository)
}

// clone gives the digest of a new checkout.
func (s *Store) clone(ctx context.Context, repository, ref string) ([]byte, error) {
	// A signal must wait until git has ended, or git would write on into the folder that is being removed.
	release := interrupt.Hold()
	defer release()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	forget := context.AfterFunc(interrupt.Context(), cancel)
	defer forget()

	digest, err := s.checkouts.add(func(dir string) error { return s.fill(ctx, dir, repository, ref) })
	return []byte(digest), err
}

func (s *Store) fill(ctx context.Context, dir, repository, ref string) error {
	if err := git(ctx, dir, io.Discard, "init", "--quiet", "--template="); err != nil {
		return err
	}
	if err := s.gitFetch(ctx, dir, repository, ref); err != nil {
		return err
	}
	if err := git(ctx, dir, io.Discard, "checkout", "--quiet", "FETCH_HEAD"); err != nil {
		return err
	}
	if err := os.RemoveAll(filepath.Join(dir, ".git")); err != nil {
		return err
	}
	if cache.SizeOf(dir) > cache.MaxEntry {
		return fetch.TooLarge(cache.MaxEntry)
	}
	return nil
}

func (s *Store) gitFetch(ctx context.Context, dir, repository, ref string) error {
	watch, err := s.client.Watch(ctx, gitHost(repository))
	if err != nil {
		return err
	}
	defer watch.Stop()
	log := &gitLog{onProgress: watch.Progress}
	// With --keep, even a pack of few objects is received with reports of progress.
	err = git(watch.Context(), dir, log, "fetch", "--progress", "--keep", "--depth=1", "--no-recurse-submodules", "--", repository, ref)
	if err != nil {
		return watch.Explain(cmp.Or(log.cause(), err))
	}
	return nil
}

// git runs with the user's credentials, but asks for none, runs no hook, and leaves nothing running.
func git(ctx context.Context, dir string, stderr io.Writer, args ...string) error {
	settings := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	command := exec.CommandContext(ctx, "git", append(settings, args...)...)
	command.Dir, command.Stderr, command.WaitDelay = dir, stderr, time.Second
	command.Env = append(disk.GitEnvironment(), "LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_ALLOW_PROTOCOL=https:http:ssh:file", "GIT_LFS_SKIP_SMUDGE=1")
	cancelWithChildren(command)
	err := command.Run()
	// An ssh that stays for later connections keeps stderr open.
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return fmt.Errorf("git %s fails: %w", args[0], err)
}
