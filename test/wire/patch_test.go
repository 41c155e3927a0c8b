package wire_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/patch"
	"github.com/kubetrue/kubetrue/internal/syntax"
	"github.com/kubetrue/kubetrue/test/apiserver"
	"github.com/kubetrue/kubetrue/test/tools"
	"github.com/kubetrue/kubetrue/transport"
)

func patchesInEachShape(t *testing.T, name string, command ...string) {
	s := apiserver.Shared(t, newest)
	s.Store(t, []byte(`{apiVersion: v1, kind: ConfigMap, metadata: {name: `+name+`}, data: {kept: old}}`))
	env := []string{"KUBECONFIG=" + s.Kubeconfig}
	stored := func() string { return string(s.Get(t, namespaced+"configmaps/"+name).Body) }

	alone := tools.Exec(t, tools.Command(env, command[0], command[1:]...))
	wantIn(t, alone.Stdout, "refused with 400")
	wantIn(t, stored(), `"data":{"kept":"old"}`)

	helped := tools.Exec(t, tools.Command(env, tools.Kubetrue(t), append([]string{"run", "--"}, command...)...))
	if helped.Status != 0 || helped.Stdout != "" || strings.Count(helped.Stderr, "kubetrue: repaired ConfigMap "+name) != 3 {
		t.Error(helped)
	}
	wantIn(t, stored(), `"data":{"kept":"old","list":"set","object":"set","wrapped":"set"}`)
}

func TestPythonPatches(t *testing.T) {
	t.Parallel()
	patchesInEachShape(t, "python", python(t, "patch.py")...)
}

func TestNodePatches(t *testing.T) {
	t.Parallel()
	patchesInEachShape(t, "node", node(t, "patch.mjs")...)
}

const (
	labelled = "/apis/apps/v1/namespaces/default/deployments/labelled?dryRun=All"
	gadget   = "/apis/example.com/v1/namespaces/default/gadgets/web?dryRun=All"
	budget   = "/apis/policy/v1/namespaces/default/poddisruptionbudgets/labelled?dryRun=All"
	scaleUp  = `{"op":"replace","path":"/spec/replicas","value":"3"}`
)

func withThingsToPatch(t *testing.T) *apiserver.Server {
	s := apiserver.Shared(t, newest)
	if s.Get(t, budget).OK() {
		return s
	}
	asGadget := strings.NewReplacer("widget", "gadget", "Widget", "Gadget")
	s.InstallCRD(t, []byte(asGadget.Replace(rule.WidgetCRD("properties: {replicas: {type: integer}, ports: {type: array, items: {type: integer}}}"))))
	s.Store(t, []byte(asGadget.Replace(rule.Widget("ports: [80]"))))
	s.Store(t, []byte(strings.Replace(rule.Deployment("containers: [{name: web, image: nginx}]"), "name: web", "name: labelled", 1)))
	s.Store(t, []byte(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: labelled}, spec: {selector: {matchLabels: {a: b}}}}`))
	return s
}

func TestAPatchIsSentAsWhatItIs(t *testing.T) {
	s := withThingsToPatch(t)
	repairing, reporting := wrapped(t, s, s.Token, "test", transport.Options{}), wrapped(t, s, s.Token, "test", transport.Options{ReportOnly: true})
	for _, c := range []struct{ path, label, body, want string }{
		{labelled, strategic, "[" + scaleUp + "]", `"replicas":3`},
		{labelled, plainJSON, "[" + scaleUp + "]", `"replicas":3`},
		{labelled, "", " [" + scaleUp + "]", `"replicas":3`},
		{labelled + "&fieldManager=test&force=true", apply, "[" + scaleUp + "]", `"replicas":3`},
		{labelled, merge, `{"operations":[` + scaleUp + `]}`, `"replicas":3`},
		{labelled, jsonPatch, `{"Operations":[` + scaleUp + `],"ContractResolver":{}}`, `"replicas":3`},
		{labelled, jsonPatch, scaleUp, `"replicas":3`},
		{labelled, jsonPatch, syntax.Quote("[" + scaleUp + "]"), `"replicas":3`},
		{labelled, strategic, syntax.Quote(`{"spec":{"replicas":3}}`), `"replicas":3`},
		{labelled, jsonPatch, `{"spec":{"replicas":"3"}}`, `"replicas":3`},
		{labelled, jsonPatch, `{"spec":{"template":{"spec":{"tolerations":[{"key":"spot"}]}}}}`, `"key":"spot"`},
		{strings.Replace(labelled, "?", "/scale?", 1), jsonPatch, `{"spec":{"replicas":3}}`, `"replicas":3`},
		{gadget, strategic, `{"spec":{"replicas":3}}`, `"replicas":3`},
		{gadget, jsonPatch, `{"spec":{"replicas":3}}`, `"replicas":3`},
	} {
		direct := s.Do(t, http.MethodPatch, c.path, c.label, []byte(c.body))
		reported := reporting.Do(t, http.MethodPatch, c.path, c.label, []byte(c.body))
		if direct.OK() && strings.Contains(string(direct.Body), c.want) || reported.String() != direct.String() {
			t.Errorf("%s as %q gives %v alone, and %v where it is only reported", c.body, c.label, direct, reported)
		}
		r := repairing.Do(t, http.MethodPatch, c.path, c.label, []byte(c.body))
		wantIn(t, string(r.Body), c.want)
		wantIn(t, strings.Join(r.Warnings, "\n"), "kubetrue: repaired", "[patch-type]")
	}
}

func TestAPatchWithTwoReadingsIsExplained(t *testing.T) {
	s := withThingsToPatch(t)
	repairing := wrapped(t, s, s.Token, "test", transport.Options{Unsafe: true})
	for _, c := range []struct{ path, label, body, why string }{
		{labelled, jsonPatch, `{"spec":{"template":{"spec":{"containers":[{"name":"other","image":"a"}]}}}}`, "differ for containers"},
		{labelled, plainJSON, `{"metadata":{"finalizers":[]}}`, "differ for finalizers"},
		{labelled, jsonPatch, `{"spec":{"strategy":{"$retainKeys":["type"],"type":"Recreate"}}}`, "directives"},
		{labelled, jsonPatch, `{"content":[` + scaleUp + `]}`, "no field of the kind"},
		{budget, jsonPatch, `{"spec":{"selector":{"matchLabels":{"c":"d"}}}}`, "replaces this selector"},
		{labelled, jsonPatch, `{"spec":{"template":{"spec":{"init_containers":[{"name":"other","image":"a"}]}}}}`, "it has a list"},
		{gadget, jsonPatch, `{"metadata":{"finalizers":["example.com/mine"]}}`, "each list as a whole"},
		{gadget, strategic, `{"spec":{"ports":[81]}}`, "each list as a whole"},
	} {
		r := repairing.Do(t, http.MethodPatch, c.path, c.label, []byte(c.body))
		wantIn(t, strings.Join(r.Warnings, "\n"), "the server refused", c.why)
		if r.OK() || r.String() != s.Do(t, http.MethodPatch, c.path, c.label, []byte(c.body)).String() {
			t.Errorf("%s as %q gives %v", c.body, c.label, r)
		}
	}
}

func TestAnApplyIsNotSentAsAMerge(t *testing.T) {
	s := withThingsToPatch(t)
	repairing := wrapped(t, s, s.Token, "test", transport.Options{})
	for label, query := range map[string]string{"application/apply-patch+json": "", plainJSON: "&force=true"} {
		r := repairing.Do(t, http.MethodPatch, labelled+"&fieldManager=test"+query, label, []byte(`{"spec":{"replicas":3}}`))
		if r.Status != http.StatusUnsupportedMediaType {
			t.Errorf("%s gives %v", label, r)
		}
	}
}

func TestEveryMergedListIsKnown(t *testing.T) {
	document := string(apiserver.Shared(t, newest).Get(t, "/openapi/v2").Body)
	var merged, replaced []string
	for n := range new(syntax.Parser).JSON(document).Root.Get("definitions").All() {
		switch strategy := n.Get("x-kubernetes-patch-strategy").Str(); {
		case strings.Contains(strategy, "merge"):
			merged = append(merged, n.Name())
		case strategy == "replace":
			replaced = append(replaced, n.Parent.Parent.Name())
		}
	}
	unknown := slices.DeleteFunc(slices.Clone(merged), func(name string) bool { return slices.Contains(patch.MergedLists, name) })
	if len(merged) == 0 || len(unknown) > 0 || !slices.Equal(replaced, []string{"io.k8s.api.policy.v1.PodDisruptionBudgetSpec"}) {
		t.Errorf("of %d merged lists, %v are not known; %v have a map that is replaced", len(merged), unknown, replaced)
	}
}

func TestTheLogSaysWhatTheServerDropsOrRefuses(t *testing.T) {
	s := withThingsToPatch(t)
	const (
		pods      = namespaced + "pods?dryRun=All"
		misplaced = `{"metadata":{"name":"web"},"spec":{"containers":[{"name":"web","image":"nginx"}],"volumes":[{"name":"a"}],"volumeMounts":[{"name":"a","mountPath":"/a"}]}}`
	)
	p := startProxy(t, s.Kubeconfig)
	client, _ := via(t, p.kubeconfig)
	for _, c := range []struct {
		method, path, label, body string
		status                    int
		logged                    string
	}{
		{http.MethodPost, pods, plainJSON, misplaced, 201, `"repaired":false.*"spec.volumeMounts".*it belongs under an item of containers.*"unsafe":true`},
		{http.MethodPost, pods, plainJSON, `{"metadata":{"name":"web"},"spec":{"containers":[{"name":"web","image":"nginx","colour":["red"]}]}}`, 201, `"dropped":true.*colour`},
		{http.MethodPatch, labelled, strategic, `{"replicas":2}`, 200, `"dropped":true.*"labelled".*it belongs under spec`},
		{http.MethodPatch, labelled, jsonPatch, `[{"op":"add","path":"/spec/template/spec/args","value":["a"]}]`, 200, `"dropped":true.*args.*under containers`},
		{http.MethodPost, namespaced + "services?dryRun=All", plainJSON, `{"metadata":{"name":"web"},"spec":{}}`, 422, `"refused":true.*ports is required`},
		{http.MethodPost, pods, plainJSON, `{"metadata":{"name":"web"},"spec":{"containers":[{"name":"web"},{"image":"nginx"}]}}`, 422, `"refused":true.*stray pair of braces`},
		{http.MethodPatch, labelled, merge, `{"spec":{"replicas":"many"}}`, 422, `"refused":true.*"spec.replicas"`},
		{http.MethodPost, namespaced + "secrets?dryRun=All", plainJSON, `{"metadata":{"name":"pin"},"type":"kubernetes.io/dockerconfigjson","stringData":{".dockerconfigjson":"CANARY"}}`, 422, `"refused":true.*"Secret"`},
		{http.MethodPost, "/apis/batch/v1beta1/namespaces/default/cronjobs", plainJSON, `{"metadata":{"name":"web"}}`, 404, `"refused":true.*removed in 1.25`},
	} {
		if r := client.Do(t, c.method, c.path, c.label, []byte(c.body)); r.Status != c.status {
			t.Errorf("%s gives %v", c.body, r)
		}
		eventually(t, c.logged, func() bool { return regexp.MustCompile(c.logged).MatchString(p.logs()) })
	}
	if strings.Contains(p.logs(), "CANARY") {
		t.Error(p.logs())
	}

	moved := wrapped(t, s, s.Token, "test", transport.Options{Unsafe: true}).Do(t, http.MethodPost, pods+"&fieldValidation=Strict", plainJSON, []byte(misplaced))
	wantIn(t, string(moved.Body), `"volumeMounts":[{"name":"a","mountPath":"/a"}]`)
}

// What is wrong with an object need not be why the server turns it down.
func TestAnotherRefusalIsNotExplained(t *testing.T) {
	s := apiserver.Shared(t, newest)
	r := wrapped(t, s, s.GuestToken, "test", transport.Options{}).Do(t, http.MethodPost, namespaced+"services", plainJSON, []byte(`{"metadata":{"name":"web"},"spec":{"type":[]}}`))
	if r.Status != http.StatusForbidden || strings.Contains(strings.Join(r.Warnings, ""), "refused") {
		t.Errorf("%v %q", r, r.Warnings)
	}
}
