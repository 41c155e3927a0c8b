//go:build !unix

package cli

import "os"

var forwardedSignals = []os.Signal{os.Interrupt}

// cameFromKeyboard is always true, since the console tells all its processes.
func cameFromKeyboard(os.Signal) bool { return true }
