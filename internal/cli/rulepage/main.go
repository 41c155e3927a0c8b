// Rulepage writes the reference of all rules to a file.
package main

import (
	"log"
	"os"

	"github.com/kubetrue/kubetrue/internal/project"
	"github.com/kubetrue/kubetrue/internal/report"
)

func main() {
	if err := os.WriteFile(os.Args[1], []byte(report.RulePage(project.Rules())), 0o644); err != nil {
		log.Fatal(err)
	}
}
