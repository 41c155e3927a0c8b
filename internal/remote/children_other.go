//go:build !unix

package remote

import (
	"os/exec"
	"strconv"
)

// cancelWithChildren has Windows end the command's tree of processes. Where that fails, the command's WaitDelay ends it alone.
func cancelWithChildren(command *exec.Cmd) {
	command.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(command.Process.Pid)).Run()
	}
}
