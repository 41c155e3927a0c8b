package speed_test

import (
	"encoding/json"
	"path"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
)

// kinds has those that kubeconform gets a schema for, by API version.
var kinds = map[string][]string{
	"v1": {
		"Service", "ConfigMap", "Secret", "ServiceAccount", "Pod", "ReplicationController", "Namespace",
		"PersistentVolume", "PersistentVolumeClaim", "LimitRange", "ResourceQuota",
	},
	"admissionregistration.k8s.io/v1": {"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"},
	"apps/v1":                         {"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"},
	"autoscaling/v2":                  {"HorizontalPodAutoscaler"},
	"batch/v1":                        {"Job", "CronJob"},
	"networking.k8s.io/v1":            {"Ingress", "NetworkPolicy"},
	"policy/v1":                       {"PodDisruptionBudget"},
	"rbac.authorization.k8s.io/v1":    {"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"},
	"storage.k8s.io/v1":               {"StorageClass"},
	"example.com/v1":                  {"Widget"},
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
	for apiVersion, names := range kinds {
		all := openAPI(b, s, apiVersion)
		for _, kind := range names {
			for name, schema := range all {
				if strings.HasSuffix(name, "."+path.Base(apiVersion)+"."+kind) {
					text, _ := json.Marshal(standalone(schema.(object), all))
					tools.Write(b, dir, strings.ToLower(kind)+".json", string(text))
				}
			}
		}
	}
	return dir + "/{{.ResourceKind}}.json"
}

// openAPI waits for the schemas of an API version, since those of a new CRD lag.
func openAPI(b *testing.B, s *apiserver.Server, apiVersion string) object {
	address := "/openapi/v3/apis/" + apiVersion
	if apiVersion == "v1" {
		address = "/openapi/v3/api/v1"
	}
	r := s.Get(b, address)
	for !r.OK() {
		r = s.Get(b, address)
	}
	return r.Object()["components"].(object)["schemas"].(object)
}
