package speed_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
	"github.com/kubetrue/kubetrue/test/tools"
)

const labels = `  labels:
    app.kubernetes.io/name: web-§
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/managed-by: Helm
    app.kubernetes.io/version: "1.10"
  annotations:
    example.com/owner: the storefront team
`

// manifests gives small valid objects, of about 1 KB on average, as a repository has them.
func manifests(b *testing.B, count int) (texts []string) {
	deployment := tools.Run(b, tools.Read(b, tools.Root(b), "examples/faulty/deployment.yaml"), "fix", "-").Stdout
	deployment = strings.Replace(deployment, "  labels:\n    app: web\n    version: \"1.10\"\n", labels, 1)
	sidecar := strings.Replace(tools.Read(b, tools.Root(b), "examples/sidecar.yaml"), "  name: operator\n", "  name: web\n"+labels, 1)
	object := func(apiVersion, kind string, lines ...string) string {
		return rule.Manifest(apiVersion, kind, strings.TrimSuffix(labels, "\n"), strings.Join(lines, "\n"))
	}
	templates := []string{
		deployment, sidecar, deployment, sidecar,
		object("v1", "Service", "spec:", "  selector:", "    app: web", "  ports:", "  - name: http", "    port: 80", "    targetPort: 5000", "  - name: metrics", "    port: 9090"),
		object("v1", "ConfigMap", "data:", "  mode: fast", "  server.ini: |"+strings.Repeat("\n    option = some value that is set", 12)),
		object("rbac.authorization.k8s.io/v1", "Role", "rules:"+strings.Repeat("\n- apiGroups:\n  - \"\"\n  resources:\n  - pods\n  - services\n  verbs:\n  - get\n  - list", 4)),
	}
	for i := range count {
		texts = append(texts, strings.ReplaceAll(strings.Replace(templates[i%len(templates)], "name: web\n", "name: web-§\n", 1), "§", fmt.Sprint(i)))
	}
	return texts
}

// varied gives copies of objects of many kinds, each under a name of its own.
func varied(b *testing.B, count int) (texts []string) {
	samples := builtInSamples(b)
	b.Logf("%d different objects", len(samples))
	for i := range count {
		text := samples[i%len(samples)]
		name := new(syntax.Parser).YAML(text).Root.At("metadata", "name")
		texts = append(texts, fmt.Sprintf("%s%s-%d%s\n", text[:name.Start], name.Text, i, strings.TrimRight(text[name.End:], "\n")))
	}
	return texts
}

// builtInSamples gives the public manifests that the server takes, if KUBETRUE_SHARED has them, or else the mutants' seeds.
func builtInSamples(b *testing.B) (samples []string) {
	if os.Getenv("KUBETRUE_SHARED") != "" {
		for _, sample := range tools.Corpus(b) {
			if sample.Verdict == "accepted" {
				samples = append(samples, sample.Text)
			}
		}
	} else {
		seeds, _ := filepath.Glob(filepath.Join(tools.Root(b), "internal/rules/mutants/testdata/seeds/*.yaml"))
		for _, file := range seeds {
			samples = append(samples, tools.Documents(tools.Read(b, file))...)
		}
	}
	return slices.DeleteFunc(samples, func(text string) bool {
		doc := new(syntax.Parser).YAML(text)
		root := doc.Root
		hasSchema := slices.Contains(kinds[root.Get("apiVersion").Str()], root.Get("kind").Str())
		hasName := root.At("metadata", "name").Str() != ""
		// kubectl lets a repeated key through, and neither checker does.
		return !hasSchema || !hasName || len(doc.Overrides) > 0 || strings.HasPrefix(text, "{")
	})
}

// planted has a fault that kubeconform finds too. Either report of it has the word "planted".
var planted = strings.Replace(rule.ConfigMap("planted: 1"), "name: web", "name: planted", 1)

// withFault unquotes a label, which kubeconform finds too.
func withFault(text string) string {
	return strings.ReplaceAll(text, `version: "1.10"`, "version: 1.10")
}

// writeFiles puts them into a repository. Outside one, the folders around it would be searched for targets.
func writeFiles(b *testing.B, texts []string) (dir string) {
	dir = b.TempDir()
	tools.Must(b, exec.Command("git", "init", "--quiet", dir))
	for i, text := range texts {
		tools.Write(b, dir, fmt.Sprintf("app-%d/%d.yaml", i/50, i), text)
	}
	return dir
}

func writeStream(b *testing.B, texts []string) string {
	return tools.Write(b, b.TempDir(), "all.yaml", strings.Join(texts, "---\n"))
}
