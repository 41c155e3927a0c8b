package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/report"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

func isEarlierReport(path string) bool {
	data, _ := disk.Read(path, disk.MaxSchemas) // what cannot be read is none
	return data != nil && report.IsReport(data)
}

// protectInputs refuses a --report that would destroy what the run reads, or something outside of the job.
func (j *job) protectInputs(p *project.Project) error {
	target, err := os.Stat(j.reportFile)
	hasContent := err == nil && target.Mode().IsRegular() && target.Size() > 0
	if !hasContent || slices.Contains(j.options.Outputs, j.reportFile) {
		return nil // there is nothing to lose
	}
	stdin, _ := os.Stdin.Stat()
	if p.Reads(target) || os.SameFile(stdin, target) || isSource(j.reportFile) {
		return fmt.Errorf("--report would overwrite the input %s; choose another file", j.reportFile)
	}
	workDir, _ := os.Getwd() // the project has it
	if filepath.IsLocal(j.reportFile) && !disk.Contains(workDir, filepath.Join(workDir, j.reportFile)) {
		return fmt.Errorf("--report would follow a link from %s out of the folder, and overwrite a file; name that where it lies", j.reportFile)
	}
	return nil
}

// isSource catches what the flag has swallowed, as in `--report deploy/*.yaml`, and the schemas that are read only on demand.
func isSource(path string) bool {
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".yaml" || extension == ".yml" {
		return true
	}
	data, _ := disk.Read(path, disk.MaxSchemas) // what cannot be read is none
	root := new(syntax.Parser).YAML(syntax.View(data)).Root
	return root.Get("apiVersion") != nil || root.Get("properties") != nil || root.Get("type") != nil
}
