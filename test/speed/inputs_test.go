package speed_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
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
