package consumers_test

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/tools"
)

func TestTheImageRunsFromItsLayers(t *testing.T) {
	archive := filepath.Join(t.TempDir(), "image.tar")
	tools.Must(t, in(tools.Root(t), exec.Command("go", "run", "./packaging/image", tools.Kubetrue(t), runtime.GOARCH, archive)))
	program := entryPointOf(t, archive)
	wantReadmeExample(t, program)

	// Go looks there first.
	roots := []byte(tools.Read(t, filepath.Dir(program), "../etc/ssl/certs/ca-certificates.crt"))
	var names []string
	for block, rest := pem.Decode(roots); block != nil; block, rest = pem.Decode(rest) {
		root, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, root.Subject.CommonName)
	}
	wantIn(t, strings.Join(names, "\n"), "ISRG Root X1", "Amazon Root CA 1", "GTS Root R1", "DigiCert Global Root G2")
}

// entryPointOf has crane unpack an image's layers, and gives the program that a container would start.
func entryPointOf(t *testing.T, archive string) (program string) {
	crane := filepath.Join(tools.Conda(t, "crane=0.21.6"), "crane")
	tools.Must(t, exec.Command(crane, "validate", "--tarball", archive))
	root := t.TempDir()
	tools.Must(t, exec.Command("bash", "-c", `set -o pipefail; "$0" export - - <"$1" | tar -x -C "$2"`, crane, archive, root))

	var image struct{ Config struct{ Entrypoint []string } }
	config := tools.Must(t, exec.Command("tar", "-xOf", archive, "--wildcards", "sha256:*"))
	if err := json.Unmarshal([]byte(config), &image); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(root, strings.Join(image.Config.Entrypoint, " "))
}

// wantReadmeExample runs a program outside the checkout, and without a PATH on which it could find Helm or kustomize.
func wantReadmeExample(t *testing.T, program string) {
	dir := filepath.Dir(tools.Copy(t, filepath.Join(tools.Root(t), "examples")))
	cmd := in(dir, exec.Command(program, "fix", "--diff", "examples/chart"))
	cmd.Env = []string{}
	wantIn(t, tools.Exec(t, cmd).String(), `+  tag: "1.30"`, "{{ .Values.workers | quote }}", "3 to fix")
}
