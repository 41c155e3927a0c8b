package stored_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/stored"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

const release = schema.Release(34)

const widgetCRD = `
kind: CustomResourceDefinition
spec:
  group: example.com
  names: {kind: Widget}
  scope: Cluster
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          size: {type: integer, default: 3}
          note: {type: string, nullable: true}
          tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
          steps: {type: array, items: {type: string}}
          parts: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id], items: {type: object, properties: {id: {type: string}}}}
          values: {type: object, x-kubernetes-preserve-unknown-fields: true}
`

func parse(t testing.TB, text string) *syntax.Node {
	t.Helper()
	doc := new(syntax.Parser).YAML(text)
	if doc.Err != nil {
		t.Fatalf("%v in\n%s", doc.Err, text)
	}
	return doc.Root
}

func json(n *syntax.Node) string {
	text, _ := n.AppendJSON(nil) // a part is enough for a message
	return string(text)
}

// of takes a kind such as "apps/v1 Deployment".
func of(t testing.TB, kind, text string) *stored.Object {
	t.Helper()
	apiVersion, kind, _ := strings.Cut(kind, " ")
	resource := release.Resource(apiVersion, kind)
	if kind == "Widget" {
		custom, err := release.Compile(json(parse(t, widgetCRD)), "example.com", "v1", kind)
		if err != nil {
			t.Fatal(err)
		}
		resource = custom.Resource
	}
	return stored.Of(parse(t, text), resource, release)
}

func TestWhatIsTheSame(t *testing.T) {
	for _, c := range []struct {
		kind, a, b string
		isSame     bool
	}{
		{"apps/v1 Deployment", "spec: {}", "spec: {replicas: 1.0, paused: false, strategy: {rollingUpdate: {maxSurge: 25%}}}", true},
		{"apps/v1 Deployment", "spec: {}", "spec: {replicas: 0}", false},
		{"apps/v1 Deployment", "spec: {}", "spec: {replicas: '1'}", false},
		{"apps/v1 Deployment", "spec: {}", "spec: {paused: ''}", false},
		{"apps/v1 Deployment", "spec: {}", "spec: {replica: null}", false},
		{"apps/v1 Deployment", "spec: {}", "{spec: null, status: {replicas: 2}, metadata: {uid: a, creationTimestamp: null, labels: {}}}", true},
		{"v1 Pod", "spec: {volumes: [{secret: {}}]}", "spec: {volumes: [{secret: {defaultMode: 0644, items: []}}]}", true},
		{"v1 Pod", "spec: {containers: [{}]}", "spec: {containers: [{resources: {limits: {}}}]}", true},
		{"v1 Pod", "spec: {containers: [{}]}", "spec: {containers: [{securityContext: {}}]}", false},
		{"v1 Secret", "stringData: {a: b}", "{type: Opaque, data: {a: Yg==}}", true},
		{"v1 Secret", "stringData: {a: b}", "{stringData: {a: b}, data: {a: Yw==}}", true},
		{"v1 Secret", "stringData: {a: '1'}", "stringData: {a: 1}", false},
		{"v1 ConfigMap", "data: {}", "data: {a: ''}", false},
		{"v1 ConfigMap", "metadata: {name: a}", "metadata: {name: a, namespace: b}", false},
		{"v1 Namespace", "metadata: {name: a}", "metadata: {name: a, namespace: b}", true},
		{"example.com/v1 Widget", "size: null", "{size: 3, metadata: {namespace: a}}", true},
		{"example.com/v1 Widget", "{}", "note: null", false},
		{"example.com/v1 Widget", "{}", "steps: []", false},
		{"example.com/v1 Widget", "values: {}", "values: {a: null}", false},
		{"example.com/v1 Unknown", "spec: {b: 1}", "{spec: {a: null, b: 1.0}, metadata: {uid: a, labels: {}}}", true},
		{"example.com/v1 Unknown", "spec: {}", "spec: {a: false}", false},
	} {
		if a, b := of(t, c.kind, c.a).Root, of(t, c.kind, c.b).Root; syntax.Equal(a, b) != c.isSame {
			t.Errorf("%s gives %s, and %s gives %s", c.a, json(a), c.b, json(b))
		}
	}
}

func TestOneFormForAnAmount(t *testing.T) {
	for want, spellings := range map[string]string{
		"1Gi":         "1Gi 1024Mi 1073741824 1048576Ki",
		"1536Mi":      "1.5Gi 1536Mi",
		"2G":          "2G 2000M 2e9 1953125Ki",
		"500m":        "0.5 '0.5' 500m .5 5e-1",
		"1":           "1 1.0 '1' 1000m +1",
		"1m":          "1m 0.0001 1n",
		"0":           "0 0Gi null",
		"-1Ki":        "-1024",
		"1e30":        "1e30 1000000000000E",
		"1GB":         "1GB",
		"1e-99999999": "'1e-99999999'",
	} {
		for spelling := range strings.FieldsSeq(spellings) {
			if got := of(t, "v1 ResourceQuota", "spec: {hard: {a: "+spelling+" }}").Root.At("spec", "hard", "a"); got.Text != want {
				t.Errorf("%s gives %s, and not %s", spelling, got.Text, want)
			}
		}
	}
}

func TestWhereANodeComesFrom(t *testing.T) {
	service := of(t, "v1 Service", "spec: {ports: [{port: 0x50}]}")
	port := service.Root.At("spec", "ports").First
	if got := service.Written(port.Get("port")).Str(); got != "0x50" {
		t.Errorf("the port was written as %q", got)
	}
	if service.Written(port.Get("protocol")) != nil || service.Written(port.Get("targetPort")) != nil {
		t.Error("a default counts as written")
	}
	if service.Follows(port.Get("targetPort")) != port.Get("port") || service.Follows(port.Get("protocol")) != nil {
		t.Error("only the targetPort follows the port")
	}

	written := parse(t, "{data: {a: Yw==}, stringData: {a: b}}")
	written.At("stringData", "a").MarkSecret()
	secret := stored.Of(written, release.Resource("v1", "Secret"), release)
	if entry := secret.Root.At("data", "a"); secret.Written(entry) != written.At("stringData", "a") || !entry.IsSecret() {
		t.Error("the value does not lead to stringData, or has lost its mark")
	}
}

func TestANullInAPatchIsAbsent(t *testing.T) {
	written := parse(t, "spec: {containers: [{resources: {limits: {cpu: 1}, requests: {cpu: null}}}]}")
	request := func(o *stored.Object) string {
		return o.Root.At("spec", "containers").First.At("resources", "requests", "cpu").Str()
	}
	pod := release.Resource("v1", "Pod")
	if created, patched := request(stored.Of(written, pod, release)), request(stored.OfPatch(written, pod, release)); created != "0" || patched != "1" {
		t.Errorf("a create requests %s, and a patch %s", created, patched)
	}
}

func TestLists(t *testing.T) {
	pod := of(t, "v1 Pod", "spec: {tolerations: [{}], odd: [1], containers: [{args: [a], env: [{}], ports: [{}]}]}")
	widget := of(t, "example.com/v1 Widget", "{tags: [a], steps: [a], parts: [{}], metadata: {finalizers: [a]}}")
	for _, c := range []struct {
		object     *stored.Object
		path, keys string
		isOrdered  bool
	}{
		{pod, "spec tolerations", "", false},
		{pod, "spec odd", "", true},
		{pod, "spec containers 0 args", "", true},
		{pod, "spec containers 0 env", "name", true},
		{pod, "spec containers 0 ports", "containerPort protocol", false},
		{widget, "tags", "", false},
		{widget, "steps", "", true},
		{widget, "parts", "id", false},
		{widget, "metadata finalizers", "", false},
	} {
		n := c.object.Root.Follow(strings.Fields(c.path))
		if got := c.object.List(n); n == nil || !slices.Equal(got.Keys, strings.Fields(c.keys)) || got.IsOrdered != c.isOrdered {
			t.Errorf("%s gives %+v", c.path, got)
		}
	}
}

func TestDefaultsThatLeadToThemselvesEnd(t *testing.T) {
	const source = `{"properties": {"a": {"$ref": "#/d"}}, "d": {"type": "object", "default": {}, "properties": {"a": {"$ref": "#/d"}, "b": {"$ref": "#/d"}}}}`
	custom, err := release.Compile(source, "example.com", "v1", "Loop")
	if err != nil {
		t.Fatal(err)
	}
	if root := stored.Of(parse(t, "{}"), custom.Resource, release).Root; root.At("a", "a", "b") == nil {
		t.Errorf("the defaults are missing in %.100s", json(root))
	}
}
