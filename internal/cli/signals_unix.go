//go:build unix

package cli

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

var forwardedSignals = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2}

// cameFromKeyboard reports whether the terminal has sent the signal to the child already.
func cameFromKeyboard(signal os.Signal) bool {
	for _, file := range []*os.File{os.Stdin, os.Stderr} {
		if foreground, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCGPGRP); err == nil {
			own, _ := unix.Getpgid(0) // a process can always ask for its own
			return foreground == own && (signal == syscall.SIGINT || signal == syscall.SIGQUIT)
		}
	}
	return false
}
