//go:build unix

package remote

import (
	"os/exec"
	"syscall"
)

// cancelWithChildren gives a command a session of its own. That has no terminal, so ssh fails where it would ask and wait.
func cancelWithChildren(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
