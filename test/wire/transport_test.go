package wire_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/transport"
)

const (
	plainJSON = "application/json"
	merge     = "application/merge-patch+json"
	strategic = "application/strategic-merge-patch+json"
	jsonPatch = "application/json-patch+json"
	apply     = "application/apply-patch+yaml"
)

func wrapped(t *testing.T, s *apiserver.Server, token, agent string, options transport.Options) *apiserver.Server {
	_, config := via(t, s.Kubeconfig)
	config.BearerToken, config.UserAgent = token, agent
	config.Wrap(transport.Wrap(options))
	return through(t, config)
}

func TestEveryFormOfWriteIsRepaired(t *testing.T) {
	s := apiserver.Shared(t, newest)
	s.Store(t, []byte(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: forms}, spec: {selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {nodeSelector: {disk: ssd}, containers: [{name: app, image: nginx, ports: [{containerPort: 80}]}]}}}}`))
	const deployment = "/apis/apps/v1/namespaces/default/deployments/forms"
	repairing := wrapped(t, s, s.Token, "test", transport.Options{})
	for _, c := range []struct{ method, path, contentType, body, want, gone string }{
		{http.MethodPost, namespaced + "configmaps", plainJSON, `{"metadata":{"name":"forms"},"data":{"a":1}}`, `"a":"1"`, ""},
		{http.MethodPost, namespaced + "configmaps", "application/yaml", "metadata: {name: forms}\ndata:\n  a: 0755\n", `"a":"0755"`, ""},
		{http.MethodPut, deployment + "/scale", plainJSON, `{"metadata":{"name":"forms"},"spec":{"replicas":"4"}}`, `"replicas":4`, ""},
		{http.MethodPatch, deployment + "/status", merge, `{"status":{"replicas":"2"}}`, `"replicas":2`, ""},
		{http.MethodPatch, deployment, merge, `{"spec":{"replicas":"3","template":{"spec":{"nodeSelector":null}}}}`, `"replicas":3`, `"disk"`},
		{http.MethodPatch, deployment, jsonPatch, `[{"op":"add","path":"/spec/template/spec/containers/0/env","value":[{"name":"A","value":7}]},
			{"op":"replace","path":"/spec/strategy/rollingUpdate/maxSurge","value":"2"}]`, `"maxSurge":2`, ""},
		{http.MethodPatch, deployment, strategic, `{"spec":{"template":{"spec":{"containers":[{"name":"app",
			"$setElementOrder/ports":[{"containerPort":"81"}],"ports":[{"containerPort":"81"},{"containerPort":"80","$patch":"delete"}]}]}}}}`, `"containerPort":81`, `"containerPort":80`},
		{http.MethodPatch, namespaced + "configmaps/applied", apply, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: applied, managedFields: []}\ndata: {a: true}", `"a":"true"`, ""},
	} {
		path := c.path + "?dryRun=All&fieldManager=test"
		if direct := s.Do(t, c.method, path, c.contentType, []byte(c.body)); direct.OK() {
			t.Errorf("the server takes %s as it is", c.body)
		}
		r := repairing.Do(t, c.method, path, c.contentType, []byte(c.body))
		wantIn(t, string(r.Body), c.want)
		wantIn(t, strings.Join(r.Warnings, "\n"), "kubetrue: repaired")
		if !r.OK() || c.gone != "" && strings.Contains(string(r.Body), c.gone) {
			t.Errorf("%s gives %v %s", c.body, r, r.Body)
		}
	}
}

func TestDoubtLeavesTheAnswerToTheServer(t *testing.T) {
	s := apiserver.Shared(t, newest)
	for _, c := range []struct {
		agent, body, warning string
		options              transport.Options
		accepted             bool
	}{
		{"test", `{"metadata":{"name":"doubt"},"data":{"a":1.1}}`, "unsafe fix", transport.Options{}, false},
		{"test", `{"metadata":{"name":"doubt"},"data":{"a":1.1}}`, "repaired", transport.Options{Unsafe: true}, true},
		{"kubectl/v1.34.3", `{"metadata":{"name":"doubt"},"data":{"a":493}}`, "kubetrue fix", transport.Options{}, false},
		{"test", `{"metadata":{"name":"doubt"},"data":{"a":1}}`, "did not repair", transport.Options{ReportOnly: true}, false},
		{"test", `{"metadata":{"name":"doubt"},"data":{"a":1}`, "", transport.Options{}, false},
		{"test", `{"metadata":{"name":"doubt"},"data":{"a":1,"b":"` + strings.Repeat("x", 3<<20) + `"}}`, "", transport.Options{}, false},
	} {
		send := func(to *apiserver.Server) apiserver.Response {
			return to.Do(t, http.MethodPost, namespaced+"configmaps?dryRun=All", plainJSON, []byte(c.body))
		}
		r := send(wrapped(t, s, s.Token, c.agent, c.options))
		wantIn(t, strings.Join(r.Warnings, "\n"), c.warning)
		if r.OK() != c.accepted || !c.accepted && r.String() != send(s).String() {
			t.Errorf("%.60s from %s gives %.200v", c.body, c.agent, r)
		}
	}
}

func TestADuplicateKeyLosesNoItemOnTheWire(t *testing.T) {
	_, config := via(t, apiserver.Shared(t, newest).Kubeconfig)
	config.Wrap(transport.Wrap(transport.Options{Unsafe: true}))
	body := `{"metadata":{"name":"a"},"spec":{"containers":[{"name":"a","image":"a","env":[{"name":"A"}],"env":[{"name":"B"}]}]}}`
	r := through(t, config).Do(t, http.MethodPost, namespaced+"pods?dryRun=All&fieldValidation=Strict", plainJSON, []byte(body))
	wantIn(t, string(r.Body), `"env":[{"name":"A"},{"name":"B"}]`)
}

func TestWarningsKeepSecrets(t *testing.T) {
	s := apiserver.Shared(t, newest)
	r := wrapped(t, s, s.Token, "test", transport.Options{}).Do(t, http.MethodPost, namespaced+"secrets?dryRun=All", plainJSON,
		[]byte(`{"metadata":{"name":"pin"},"stringData":{"pin":8675309}}`))
	if warnings := strings.Join(r.Warnings, "\n"); !r.OK() || warnings == "" || strings.Contains(warnings, "8675309") {
		t.Errorf("%v %q", r, warnings)
	}
}

func TestTheServersCRDWinsOverABundledSchema(t *testing.T) {
	s := apiserver.Shared(t, newest)
	s.InstallCRD(t, []byte(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: buckets.source.toolkit.fluxcd.io},
  spec: {group: source.toolkit.fluxcd.io, scope: Namespaced, names: {kind: Bucket, plural: buckets}, versions: [{name: v1, served: true, storage: true,
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {suspend: {type: string}, prefix: {type: integer}}}}}}}]}}`))
	bucket := rule.Manifest("source.toolkit.fluxcd.io/v1", "Bucket", "spec:", `  suspend: "true"`, `  prefix: "3"`)
	client := wrapped(t, s, s.Token, "test", transport.Options{})
	r := client.Do(t, http.MethodPost, "/apis/source.toolkit.fluxcd.io/v1/namespaces/default/buckets?dryRun=All", "application/yaml", []byte(bucket))
	wantIn(t, string(r.Body), `"spec":{"prefix":3,"suspend":"true"}`)
}

func TestFreshCRDsArePickedUp(t *testing.T) {
	s := apiserver.Shared(t, newest)
	s.Store(t, []byte(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: widgets}, rules: [{apiGroups: [fresh.example.com], resources: [widgets], verbs: [create]}]}`))
	s.Store(t, []byte(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: widgets},
  roleRef: {kind: ClusterRole, name: widgets}, subjects: [{kind: Group, name: "system:authenticated"}]}`))
	fresh := func(text string) []byte { return []byte(strings.ReplaceAll(text, "example.com", "fresh.example.com")) }
	create := func(to *apiserver.Server, size string) apiserver.Response {
		return to.Do(t, http.MethodPost, "/apis/fresh.example.com/v1/namespaces/default/widgets?dryRun=All", "application/yaml", fresh(rule.Widget("size: "+size)))
	}
	admin := wrapped(t, s, s.Token, "test", transport.Options{})
	if r := create(admin, `"3"`); r.Status != http.StatusNotFound {
		t.Fatal(r)
	}
	s.InstallCRD(t, fresh(rule.WidgetCRD("properties: {size: {type: integer}}")))
	wantIn(t, string(create(admin, `"3"`).Body), `"size":3`)

	// One who may not read CRDs gets the schema from OpenAPI, which follows within moments.
	guest := wrapped(t, s, s.GuestToken, "test", transport.Options{})
	eventually(t, "a repair for the guest", func() bool { return create(guest, `"3"`).OK() })

	s.InstallCRD(t, fresh(rule.WidgetCRD("properties: {size: {type: string}}")))
	eventually(t, "the changed schema", func() bool { return strings.Contains(string(create(admin, "3").Body), `"size":"3"`) })
}
