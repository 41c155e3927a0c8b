package tools

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// The environment is read before any test can give itself another HOME.
var (
	userCache, errUserCache = os.UserCacheDir()
	startEnv                = os.Environ()
)

// Cached returns a folder that lasts between runs, and has fill make its
// contents the first time. Several processes may ask at once.
func Cached(t testing.TB, name string, fill func(dir string) error) string {
	t.Helper()
	dir := cacheDir(t, name)
	defer lock(t, dir)()
	done := dir + ".done"
	if exists(done) && exists(dir) {
		return dir
	}
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	if err := fill(dir); err != nil {
		Missing(t, fmt.Sprintf("cannot install %s: %v", name, err))
	}
	if err := os.WriteFile(done, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

// Conda installs conda-forge packages, such as "kubernetes-helm=3.19.0", and
// returns the folder with their programs.
func Conda(t testing.TB, specs ...string) (binDir string) {
	t.Helper()
	name := strings.ReplaceAll(strings.Join(specs, "+"), "=", "-")
	return filepath.Join(Cached(t, name, func(dir string) error {
		// All environments share micromamba's one package cache.
		defer lock(t, cacheDir(t, "micromamba"))()
		args := []string{"create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}
		return run(exec.Command("micromamba", append(args, specs...)...))
	}), "bin")
}

// Helm returns the folder with the helm that rendering is held against.
func Helm(t testing.TB) (binDir string) { return Conda(t, "kubernetes-helm=4.2.0") }

// Kustomize gives the folder with kustomize, and with envsubst.
func Kustomize(t testing.TB) (binDir string) { return Conda(t, "kustomize=5.8.1", "gettext-tools") }

// Flux gives the folder with its command.
func Flux(t testing.TB) (binDir string) { return Conda(t, "flux=2.8.8") }

// Helmfile gives the folder with its command, which needs Helm's on the PATH too.
func Helmfile(t testing.TB) (binDir string) { return Conda(t, "helmfile=1.5.2", "--no-deps") }

var build struct {
	once sync.Once
	err  error
}

// Kubetrue builds the command, once for each test binary, and returns its path. It has the race detector if the test does.
func Kubetrue(t testing.TB) string {
	t.Helper()
	root := Root(t)
	// With one lasting path for each checkout, go build skips the link when nothing has changed.
	dir := cacheDir(t, fmt.Sprintf("kubetrue-%.6x", sha256.Sum256([]byte(root+raceFlag()))))
	path := filepath.Join(dir, "kubetrue")
	build.once.Do(func() {
		defer lock(t, dir)()
		cmd := exec.Command("go", "build", raceFlag(), "-o", path, "./cmd/kubetrue")
		cmd.Dir = root
		build.err = run(cmd)
	})
	if build.err != nil {
		t.Fatalf("building kubetrue: %v", build.err)
	}
	return path
}

func raceFlag() string {
	info, _ := debug.ReadBuildInfo()
	hasDetector := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	return fmt.Sprint("-race=", hasDetector)
}

func cacheDir(t testing.TB, name string) string {
	t.Helper()
	if errUserCache != nil {
		Missing(t, errUserCache.Error())
	}
	parent := filepath.Join(userCache, "kubetrue-test")
	if err := os.MkdirAll(parent, 0o750); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(parent, name)
}

func lock(t testing.TB, dir string) (unlock func()) {
	t.Helper()
	unlock, err := lockedfile.MutexAt(dir + ".lock").Lock()
	if err != nil {
		t.Fatal(err)
	}
	return unlock
}

func run(cmd *exec.Cmd) error {
	cmd.Env = startEnv
	out, err := cmd.CombinedOutput()
	if err != nil && len(out) > 0 {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
