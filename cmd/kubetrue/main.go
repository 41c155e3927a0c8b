// Kubetrue finds and repairs Kubernetes manifests that the API server would refuse or misread.
package main

import (
	"os"

	"github.com/kubetrue/kubetrue/internal/cli"
)

// version is set by release builds, with -ldflags "-X main.version=…".
var version string

func main() { os.Exit(cli.Main(version)) }
