package speed_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/apiserver"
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

// withFault unquotes a label, which kubeconform finds too.
func withFault(text string) string {
	return strings.ReplaceAll(text, `version: "1.10"`, "version: 1.10")
}

func writeFiles(b *testing.B, texts []string) (dir string) {
	dir = b.TempDir()
	for i, text := range texts {
		tools.Write(b, dir, fmt.Sprintf("app-%d/%d.yaml", i/50, i), text)
	}
	return dir
}

func writeStream(b *testing.B, texts []string) string {
	return tools.Write(b, b.TempDir(), "all.yaml", strings.Join(texts, "---\n"))
}

type object = map[string]any

// standalone makes a strict schema without references, and without descriptions, which only slow kubeconform down.
func standalone(schema, all object) object {
	if one, ok := schema["allOf"].([]any); ok {
		schema = one[0].(object)
	}
	if ref, ok := schema["$ref"].(string); ok {
		schema = all[strings.TrimPrefix(ref, "#/components/schemas/")].(object)
	}
	out := object{}
	for key, value := range schema {
		switch key {
		case "type":
			out[key] = []any{value, "null"}
		case "items", "additionalProperties":
			out[key] = standalone(value.(object), all)
		case "properties":
			properties := object{}
			for name, property := range value.(object) {
				properties[name] = standalone(property.(object), all)
			}
			out[key], out["additionalProperties"] = properties, false
		case "required", "oneOf", "format":
			out[key] = value
		}
	}
	return out
}

// writeSchemas gives a schema location for kubeconform, made from a real server's OpenAPI.
func writeSchemas(b *testing.B, crd string) string {
	s, dir := apiserver.Start(b, "1.34"), b.TempDir()
	defer s.Stop()
	s.InstallCRD(b, []byte(crd))
	for path, kinds := range map[string][]string{
		"api/v1":                            {"Service", "ConfigMap", "Secret", "ServiceAccount", "Pod"},
		"apis/apps/v1":                      {"Deployment", "StatefulSet", "DaemonSet"},
		"apis/batch/v1":                     {"Job"},
		"apis/rbac.authorization.k8s.io/v1": {"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"},
		"apis/example.com/v1":               {"Widget"},
	} {
		r := s.Get(b, "/openapi/v3/"+path)
		for !r.OK() {
			r = s.Get(b, "/openapi/v3/"+path)
		}
		all := r.Object()["components"].(object)["schemas"].(object)
		for name, schema := range all {
			for _, kind := range kinds {
				if strings.HasSuffix(name, ".v1."+kind) {
					text, _ := json.Marshal(standalone(schema.(object), all))
					tools.Write(b, dir, strings.ToLower(kind)+".json", string(text))
				}
			}
		}
	}
	return dir + "/{{.ResourceKind}}.json"
}
