package apiserver

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/tools"
)

// releases gives the conda-forge build that stands for each minor version.
var releases = map[string]string{
	"1.17": "1.17.5", "1.21": "1.21.2", "1.23": "1.23.6", "1.24": "1.24.3", "1.25": "1.25.3", "1.29": "1.29.4",
	"1.30": "1.30.3", "1.31": "1.31.4", "1.32": "1.32.3", "1.33": "1.33.4", "1.34": "1.34.3",
}

const etcdPackage = "etcd=3.4.16"

// programs finds etcd, and kube-apiserver of a minor version.
func programs(t testing.TB, version string) (etcd, apiserver string) {
	t.Helper()
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		apiserver = filepath.Join(dir, "kube-apiserver")
		out, err := exec.Command(apiserver, "--version").Output()
		if err == nil && strings.Contains(string(out), " v"+version+".") {
			return filepath.Join(dir, "etcd"), apiserver
		}
	}
	release, known := releases[version]
	if !known {
		tools.Missing(t, "neither KUBEBUILDER_ASSETS nor conda-forge has kube-apiserver "+version)
	}
	// The package depends on the kubelet's, which is as large and is never run.
	apiserver = filepath.Join(tools.Conda(t, "kubernetes-server="+release, "--no-deps"), "kube-apiserver")
	return filepath.Join(tools.Conda(t, etcdPackage), "etcd"), apiserver
}

// KubectlPath finds kubectl: the one in KUBEBUILDER_ASSETS, or else 1.34.
func KubectlPath(t testing.TB) string {
	t.Helper()
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		if path, err := exec.LookPath(filepath.Join(dir, "kubectl")); err == nil {
			return path
		}
	}
	return filepath.Join(tools.Conda(t, "kubernetes-client="+releases["1.34"]), "kubectl")
}
