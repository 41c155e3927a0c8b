package tools

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func cacheName(kind string, specs ...string) string {
	return kind + "-" + strings.NewReplacer("=", "", "<", "", " ", "+", "/", "-", "@", "-", ":", "-").Replace(strings.Join(specs, "+"))
}

// Pip makes a virtual environment, runs pip install with each line of arguments, and returns the folder with the programs.
func Pip(t testing.TB, lines ...string) (binDir string) {
	t.Helper()
	return filepath.Join(Cached(t, cacheName("pip", lines...), func(dir string) error {
		err := run(exec.Command("python3", "-m", "venv", dir))
		for i := 0; err == nil && i < len(lines); i++ {
			err = run(exec.Command(filepath.Join(dir, "bin", "pip"), append([]string{"install", "--quiet"}, strings.Fields(lines[i])...)...))
		}
		return err
	}), "bin")
}

// Npm installs a package, and returns the folder that has node_modules.
func Npm(t testing.TB, spec string) string {
	t.Helper()
	return Cached(t, cacheName("npm", spec), func(dir string) error {
		return run(exec.Command("npm", "install", "--prefix", dir, "--no-audit", "--no-fund", "--ignore-scripts", spec))
	})
}

// Maven fetches "group:artifact:version" with its dependencies, and returns a class path.
func Maven(t testing.TB, coordinates string) string {
	t.Helper()
	return filepath.Join(Cached(t, cacheName("maven", coordinates), func(dir string) error {
		parts := strings.Split(coordinates, ":")
		pom := fmt.Sprintf(`<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>test</artifactId><version>1</version>
<dependencies><dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency></dependencies></project>`, parts[0], parts[1], parts[2])
		if err := os.MkdirAll(dir, 0o750); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, "pom.xml"), []byte(pom), 0o600); err != nil {
			return err
		}
		defer lock(t, cacheDir(t, "maven"))()
		return run(exec.Command("mvn", "-Dmaven.artifact.threads=10", "--batch-mode", "--quiet", "--file", filepath.Join(dir, "pom.xml"), "dependency:copy-dependencies"))
	}), "target", "dependency", "*")
}

// GoInstall builds a program at a version, and returns its path.
func GoInstall(t testing.TB, pkg, version string) string {
	t.Helper()
	return filepath.Join(Cached(t, cacheName("go", filepath.Base(pkg), version), func(dir string) error {
		return run(exec.Command("env", "GOBIN="+dir, "go", "install", pkg+"@"+version))
	}), filepath.Base(pkg))
}
