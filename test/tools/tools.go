// Package tools gives tests the real programs and the outside data that they
// need, and skips a test where those cannot be had.
package tools

import (
	"os"
	"path/filepath"
	"testing"
)

// Missing skips the test for want of a program. With KUBETRUE_REQUIRE_TOOLS=1
// it fails instead, so that CI cannot pass by skipping.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("KUBETRUE_REQUIRE_TOOLS") == "1" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// Shared returns the folder that holds corpus/ and yaml-test-suite/, or skips the test.
func Shared(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("KUBETRUE_SHARED")
	if dir == "" {
		t.Skip("needs outside data: set KUBETRUE_SHARED to the folder that holds corpus/ and yaml-test-suite/")
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(Root(t), dir)
	}
	if _, err := os.Stat(dir); err != nil {
		t.Fatalf("KUBETRUE_SHARED: %v", err)
	}
	return dir
}

// startDir is read before any test can change the working directory.
var startDir, _ = os.Getwd()

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("no go.mod above %s", startDir)
	return ""
}
