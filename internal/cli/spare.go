package cli

import (
	"bytes"
	"fmt"
	"os"
	"slices"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/engine"
	"github.com/kubetrue/kubetrue/internal/report"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// spareInputs refuses a --report that would destroy what the run reads. An earlier report in a folder is no input.
func (b *batch) spareInputs() error {
	target, err := os.Stat(b.reportFile)
	if err != nil || !target.Mode().IsRegular() || target.Size() == 0 {
		return nil // there is nothing to lose
	}
	isTarget := func(path string) bool {
		info, _ := os.Stat(path) // nothing is the same as a file that is gone
		if path == stdinName {
			info, _ = os.Stdin.Stat()
		}
		return os.SameFile(info, target)
	}
	isInput := func(in input) bool { return isTarget(in.Path) }
	data, _ := disk.Read(b.reportFile, disk.MaxSchemas)
	switch {
	case report.IsReport(data):
		b.inputs = slices.DeleteFunc(b.inputs, isInput)
	case slices.ContainsFunc(b.inputs, isInput), slices.ContainsFunc(b.read, isTarget), holdsObjects(data):
		return fmt.Errorf("--report would overwrite the input %s; choose another file", b.reportFile)
	}
	return nil
}

// holdsObjects catches a manifest that the flag has swallowed, as in `--report deploy/*.yaml`.
func holdsObjects(data []byte) (found bool) {
	_ = engine.Objects(bytes.NewReader(data), "", func(*syntax.Document, engine.Object) error { // memory can always be read
		found = true
		return nil
	})
	return found
}
