// Kubetrue finds and repairs Kubernetes manifests that the API server would refuse or misread.
package main

import (
	"os"
	"runtime"

	"github.com/kubetrue/kubetrue/internal/cli"
	"github.com/kubetrue/kubetrue/internal/headroom"
)

// version is set by release builds, with -ldflags "-X main.version=…".
var version string

func main() {
	status := cli.Main(version)
	runtime.KeepAlive(headroom.Ballast)
	os.Exit(status)
}
