package editor_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/tools"
)

var chart = map[string]string{
	"chart/Chart.yaml":  "apiVersion: v2\nname: web\nversion: 1.0.0\n",
	"chart/values.yaml": "memory: 1Gi\nworkers: \"4\"\n",
	"chart/templates/pod.yaml": rule.Container(
		"env:", "- name: WORKERS", "  value: {{ .Values.workers | toJson }}", "resources:", "  limits:", "    memory: {{ .Values.memory }}"),
}

func want[T comparable](t *testing.T, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("got  %v\nwant %v", got, wanted)
	}
}

func TestPositionsInEveryEncoding(t *testing.T) {
	text := strings.ReplaceAll(rule.Manifest("v1", "ConfigMap", `data: {a: "😀é語", b: 1}`), "\n", "\r\n")
	for encoding, column := range map[string]int{"utf-16": 21, "utf-8": 26} {
		c := start(t, nil, encoding)
		found := c.write("größe.yaml", text)
		want(t, summary(found), "5:string-wanted")
		want(t, found[0].Range, span{position{4, column}, position{4, column + 1}})

		fix := c.actions("größe.yaml", 5)[0].Edit.Changes[c.uriOf("größe.yaml")][0]
		want(t, summary(c.edit("größe.yaml", fix)), "")
		want(t, c.texts["größe.yaml"], strings.Replace(text, "b: 1", `b: "1"`, 1))
	}
}

func TestActionsComeInTheOrderOfTheirCertainty(t *testing.T) {
	c := start(t, nil)
	text := rule.Container("resources: {limits: {memory: 1GB, ephemeral-storage: 2GiB}}")
	c.write("pod.yaml", text)
	var titles []string
	actions := c.actions("pod.yaml", 9)
	for _, a := range actions {
		titles = append(titles, fmt.Sprint(a.Title, " ", a.IsPreferred))
	}
	want(t, strings.Join(titles, "\n"), `Fix quantity: "2Gi" true
Guess for quantity: "1G" false
Ignore quantity on this line false
Make all of kubetrue's safe fixes false`)

	want(t, summary(c.edit("pod.yaml", actions[2].Edit.Changes[c.uriOf("pod.yaml")][0])), "")
}

func TestASecretIsRepairedAndNeverShown(t *testing.T) {
	c := start(t, nil)
	found := c.write("secret.yaml", rule.Manifest("v1", "Secret", "stringData: {pin: 73519}"))
	fix := c.actions("secret.yaml", 5)[0]
	want(t, strings.Contains(found[0].Message+fix.Title, "73519"), false)
	want(t, summary(c.edit("secret.yaml", fix.Edit.Changes[c.uriOf("secret.yaml")][0])), "")
}

func TestOtherToolsFilesStaySilent(t *testing.T) {
	c := start(t, nil)
	for name, text := range map[string]string{"compose.yaml": "services:\n  web: [\n", "notes.md": rule.ConfigMap("a: 1"), "package.json": `{"name": 1}`} {
		want(t, summary(c.write(name, text)), "")
	}
}

func TestAHalfTypedLineHidesOnlyItself(t *testing.T) {
	c := start(t, nil)
	c.write("pod.yaml", rule.Container("", "env: [{name: A, value: 1}]"))
	found := c.edit("pod.yaml", textEdit{span{position{8, 4}, position{8, 4}}, "imagePull"})
	want(t, len(found), 2)
	want(t, strings.HasSuffix(summary(found), ":syntax 10:string-wanted"), true)
}

func TestTargetsAreRenderedFromUnsavedText(t *testing.T) {
	c := start(t, chart)
	found := c.write("chart/values.yaml", "memory: 1GiB\nworkers: \"4\"\n")
	want(t, summary(found), "1:quantity")
	want(t, found[0].RelatedInformation[0].Location.URI, c.uriOf("chart/templates/pod.yaml"))

	// A template marks the values, whether those are open or not.
	c.write("chart/values.yaml", chart["chart/values.yaml"])
	wrongUse := strings.Replace(chart["chart/templates/pod.yaml"], "    resources:", "    imagePullPolicy: {{ .Values.memory }}\n    resources:", 1)
	c.write("chart/templates/pod.yaml", wrongUse)
	c.await("chart/values.yaml", "1:enum")
	c.notify("textDocument/didClose", object{"textDocument": object{"uri": c.uriOf("chart/values.yaml")}})
	c.write("chart/templates/pod.yaml", chart["chart/templates/pod.yaml"])
	c.await("chart/values.yaml", "")
	c.write("chart/templates/pod.yaml", wrongUse)
	c.await("chart/values.yaml", "1:enum")

	want(t, tools.Read(t, c.dir, "chart/templates/pod.yaml"), chart["chart/templates/pod.yaml"])
}

func TestAPatchIsJudgedThroughItsOverlay(t *testing.T) {
	c := start(t, map[string]string{
		"kustomization.yaml": "resources: [pod.yaml]\npatches: [{path: patch.yaml}]\n",
		"pod.yaml":           rule.PodWith(),
		"patch.yaml":         rule.Pod("hostname: web"),
	})
	want(t, summary(c.write("patch.yaml", rule.Pod("hostname: web"))), "")
	want(t, summary(c.write("patch.yaml", rule.Pod("hostname: Not_A_Name"))), "6:invalid-value")
}

func TestChangesOnTheDiskArePickedUp(t *testing.T) {
	c := start(t, nil)
	want(t, summary(c.write("apps/widget.yaml", rule.Widget(`size: "1"`))), "")
	changed := func(name, text string) {
		tools.Write(t, c.dir, name, text)
		c.notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": c.uriOf(name), "type": 1}}})
	}
	changed("crds/widget.yaml", rule.WidgetCRD("properties: {size: {type: integer}}"))
	c.await("apps/widget.yaml", "6:number-wanted")
	changed(".kubetrue.yaml", "ignore: [{rules: [number-wanted]}]\n")
	c.await("apps/widget.yaml", "")
}

func TestNothingIsDownloadedUnasked(t *testing.T) {
	web := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a schema was asked for") }))
	defer web.Close()
	c := start(t, map[string]string{".kubetrue.yaml": "schemaLocations: ['" + web.URL + "/{{.ResourceKind}}.json']\n"})
	want(t, summary(c.write("widget.yaml", rule.Widget("size: 1"))), "")
}

func TestMalformedMessagesEndNothing(t *testing.T) {
	c := start(t, nil)
	for _, text := range []string{"{", "", "[]", `{"jsonrpc":"2.0","method":"textDocument/didOpen","params":7}`, `{"jsonrpc":"2.0","method":"$/cancelRequest"}`} {
		c.sendText(text)
	}
	_, _ = io.WriteString(c.in, "Content-Length: many\r\n\r\n{}no header at all\r\n\r\n")
	var result json.RawMessage
	want(t, c.call("textDocument/hover", object{"position": "here"}, &result), -32602)
	want(t, c.call("textDocument/unheardOf", object{}, &result), -32601)
	want(t, summary(c.write("map.yaml", rule.ConfigMap("a: 1"))), "6:string-wanted")

	c.call("shutdown", nil, &result)
	c.notify("exit", nil)
	want(t, c.process.Wait(), nil)
}

// A chart that takes seconds must not hold up the text that follows it.
func TestStaleWorkIsCancelled(t *testing.T) {
	c := start(t, chart)
	const name = "chart/templates/pod.yaml"
	c.write(name, chart[name])
	endless := "{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}"
	c.notify("textDocument/didChange", object{"textDocument": object{"uri": c.uriOf(name), "version": 100}, "contentChanges": []object{{"text": endless}}})
	var answer json.RawMessage
	c.call("textDocument/completion", object{"textDocument": object{"uri": c.uriOf(name)}, "position": position{}}, &answer)

	c.counter = 100
	c.notify("textDocument/didChange", object{"textDocument": object{"uri": c.uriOf(name), "version": 101}, "contentChanges": []object{{"text": chart[name]}}})
	for {
		_, p := c.next()
		want(t, p.Version == 100, false)
		if p.Version == 101 {
			return
		}
	}
}

func TestFixAllGivesTheBytesOfFix(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(tools.Root(t), "internal/rules/*/testdata/*.yaml"))
	var documents []string
	for _, file := range files {
		documents = append(documents, tools.Documents(tools.Read(t, file))...)
	}
	random, changed := rand.New(rand.NewPCG(1, 2)), 0
	for _, encoding := range []string{"utf-8", "utf-16"} {
		c := start(t, nil, encoding)
		for i := range 40 {
			text := "# größe 😀\n"
			for range 1 + random.IntN(4) {
				text += strings.TrimRight(documents[random.IntN(len(documents))], "\n") + "\n---\n"
			}
			text = strings.ReplaceAll(strings.ToValidUTF8(text, "?"), "\n", []string{"\n", "\r\n"}[random.IntN(2)])

			name, got := fmt.Sprint(i, "/objects.yaml"), text
			c.write(name, text)
			for _, a := range c.actions(name, 1, "source.fixAll") {
				got = c.applied(text, a.Edit.Changes[c.uriOf(name)])
				changed++
			}
			c.notify("textDocument/didClose", object{"textDocument": object{"uri": c.uriOf(name)}})
			want(t, got, tools.Run(t, text, "fix", "--kube-version", "1.34", "-").Stdout)
		}
	}
	if changed < 20 {
		t.Errorf("only %d texts had a fix", changed)
	}
}

func TestFixAllChangesOnlyTheFileThatIsSaved(t *testing.T) {
	files := maps.Clone(chart)
	files["chart/values.yaml"] = "memory: 1GiB\nworkers: 4\n"
	files["chart/templates/pod.yaml"] = strings.Replace(chart["chart/templates/pod.yaml"], " | toJson", "", 1)
	c := start(t, files)
	c.write("chart/values.yaml", files["chart/values.yaml"])
	changes := c.actions("chart/values.yaml", 1, "source.fixAll")[0].Edit.Changes

	tools.Run(t, "", "fix", "--kube-version", "1.34", filepath.Join(c.dir, "chart"))
	want(t, len(changes), 1)
	want(t, c.applied(files["chart/values.yaml"], changes[c.uriOf("chart/values.yaml")]), tools.Read(t, c.dir, "chart/values.yaml"))
}

func TestAnIgnoreCommentChangesNoValue(t *testing.T) {
	c := start(t, chart)
	ignore := func(name, text string, line int) (left string) {
		c.write(name, text)
		for _, a := range c.actions(name, line) {
			if strings.HasPrefix(a.Title, "Ignore") {
				return summary(c.edit(name, a.Edit.Changes[c.uriOf(name)][0]))
			}
		}
		return "not offered"
	}
	want(t, ignore("a.yaml", rule.Manifest("v1", "ConfigMap", `data: {a: "x`, `  y", b: 1}`), 6), "not offered")
	want(t, ignore("b.yaml", "\ufeff"+rule.Manifest("v9", "ConfigMap"), 1), "")
	// This one is in a folder that is not on the disk.
	want(t, ignore("chart/templates/new/map.yaml", rule.ConfigMap("a:", `  {{- printf " %v" 1 }}`), 7), "")
}

func TestAnUnclosedActionHasAMessage(t *testing.T) {
	found := start(t, chart).write("chart/templates/pod.yaml", rule.ConfigMap("a: {{ .Val"))
	want(t, strings.Contains(found[0].Message, "unclosed action"), true)
}
