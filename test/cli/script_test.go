// Package cli_test runs the command as a user does.
package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kubetrue/kubetrue/test/tools"
)

func TestScripts(t *testing.T) { runScripts(t, "testdata") }

// These hold several repositories each, so they are no fixtures for test/naming.
func TestAdmissionScripts(t *testing.T) { runScripts(t, "testdata/admission") }

func runScripts(t *testing.T, dir string) {
	bin, cache := filepath.Dir(tools.Kubetrue(t)), t.TempDir()
	testscript.Run(t, testscript.Params{Dir: dir, Setup: func(env *testscript.Env) error {
		env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
		env.Setenv("XDG_CACHE_HOME", cache)
		env.Setenv("KUBETRUE_VERIFY_CACHE", "1")
		return nil
	}, Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status}})
}

// status runs kubetrue, and wants the exit status that is its first argument.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := ts.Exec("kubetrue", args[1:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if got != args[0] {
		ts.Fatalf("the exit status is %s", got)
	}
}
