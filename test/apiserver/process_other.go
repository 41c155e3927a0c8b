//go:build !linux

package apiserver

import "os/exec"

// dieWithParent has no means here: a test binary that crashes leaves its servers running.
func dieWithParent(*exec.Cmd) {}
