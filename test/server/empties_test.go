package server_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/apiserver"
)

// wantAgreement holds a text's fix against the server: it is repaired exactly if it is refused, and then it is taken.
func wantAgreement(t *testing.T, version, text string, send func(text string) apiserver.Response) {
	t.Helper()
	e := newEngine(t, version)
	e.Fix = true
	result, output := repair(t, e, text)
	before := send(text)
	if before.OK() != (result.Fixed == 0) {
		t.Errorf("%s: %d repairs, and the server says %v to\n%s", version, result.Fixed, before, text)
	} else if result.Fixed > 0 {
		if after := send(output); !after.OK() {
			t.Errorf("%s: the server says %v to\n%s", version, after, output)
		}
	}
}

func TestOnlyRefusedEmptiesAreRemoved(t *testing.T) {
	claim := func(metadata string) string {
		return rule.PodWith("volumes: [{name: a, ephemeral: {volumeClaimTemplate: {metadata: {" + metadata + "}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]")
	}
	crd := func(subresources, root string) string {
		return strings.NewReplacer("widgets", "empties", "Widget", "Empty", "    schema:", "    subresources: {"+subresources+"}\n    schema:",
			"        properties:\n", "        "+root+"\n        properties:\n").Replace(rule.WidgetCRD("properties: {dependencies: {type: object, default: {}}}"))
	}
	texts := []string{
		rule.PodWith("overhead: {}"), rule.PodWith("nodeSelector: {}", "securityContext: {supplementalGroups: []}", "volumes: [{name: a, emptyDir: {}}]"),
		rule.PodWith("os: {name: windows}", "securityContext: {supplementalGroups: []}"), rule.PodWith("schedulingGates: []", "resourceClaims: null"),
		rule.Manifest("v1", "PodTemplate", "template: {spec: {overhead: {}, containers: [{name: a, image: a}]}}"),
		claim("finalizers: []"), claim("ownerReferences: []"), claim("managedFields: []"), claim("labels: {}"),
		rule.Manifest("autoscaling/v2", "HorizontalPodAutoscaler", "spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, behavior: {scaleUp: {policies: []}}}"),
	}
	for _, keyword := range []string{"dependencies: {}", "definitions: {}", "patternProperties: {}", "allOf: []", "enum: []", "required: []", "x-kubernetes-list-map-keys: []"} {
		texts = append(texts, crd("", keyword), crd("status: {}", keyword))
	}
	for _, version := range versions()[min(1, len(versions())-2):] {
		s := apiserver.Shared(t, version)
		for _, text := range texts {
			wantAgreement(t, version, text, func(text string) apiserver.Response { return s.Create(t, []byte(text)) })
		}
		update := func(path string) func(string) apiserver.Response {
			return func(text string) apiserver.Response {
				return s.Do(t, http.MethodPut, path+"?dryRun=All&fieldValidation=Strict", "application/yaml", []byte(strings.Replace(text, "name: web", "name: stored", 1)))
			}
		}
		class := rule.Manifest("storage.k8s.io/v1", "StorageClass", "provisioner: a", "parameters: {}")
		for _, text := range []string{class, rule.PodWith()} {
			s.Store(t, []byte(strings.Replace(text, "name: web", "name: stored", 1)))
		}
		wantAgreement(t, version, class, update("/apis/storage.k8s.io/v1/storageclasses/stored"))
		for _, field := range []string{"ports: []", "resources: {limits: {}}", "resources: {claims: []}", "resizePolicy: []", "env: []"} {
			wantAgreement(t, version, rule.PodWith("ephemeralContainers: [{name: a, image: a, "+field+"}]"), update("/api/v1/namespaces/default/pods/stored/ephemeralcontainers"))
		}
	}
}
