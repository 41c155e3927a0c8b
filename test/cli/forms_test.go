package cli_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/test/tools"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const json = `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "web"}, "data": {"a": "é😀", "port": §}}` + "\n"
	block := rule.Manifest("v1", "ConfigMap", `data: {a: "é😀", port: §}`)
	long := strings.Repeat(rule.ConfigMap("a: é😀")+"---\n", 5000) + block
	for _, template := range []string{json, json + json, block, "--- # first\n---\n" + block + "---\n", long, "---\n{\n  apiVersion: \"v1\",\n  kind: \"ConfigMap\",\n  metadata: {name: \"web\",},\n  data: {\n    port: §,\n  },\n}\n"} {
		faulty, repaired := strings.ReplaceAll(template, "§", "80"), strings.ReplaceAll(template, "§", `"80"`)
		file := tools.Write(t, t.TempDir(), "größe.YML", faulty)
		want := tools.Check(t, "", file)
		lines := strings.Split(template[:strings.LastIndex(template, "§")], "\n")
		line, column := len(lines), len([]rune(lines[len(lines)-1]))+1
		last := len(want) - 1
		if last < 0 || want[last].Line != line || want[last].Column != column {
			t.Fatalf("%.200q gives %+v", faulty, want)
		}
		for name, save := range tools.Forms {
			tools.Write(t, "", file, save(faulty))
			if got := tools.Check(t, "", file); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v, want %+v", name, got, want)
			}
			tools.Run(t, "", "fix", file)
			if tools.Read(t, file) != save(repaired) || tools.Run(t, save(faulty), "fix", "-").Stdout != save(repaired) {
				t.Errorf("%s: %.200q is not written back in its form", name, faulty)
			}
		}
	}
}

func TestWhatKubectlRefusesIsNamed(t *testing.T) {
	clean := rule.ConfigMap("a: b")
	for cause, text := range map[string]string{
		"a tab":                 strings.ReplaceAll(clean, "  ", "\t"),
		"non-breaking space":    strings.ReplaceAll(clean, "  ", "\u00a0\u00a0"),
		"top-level array":       `[{"apiVersion": "v1", "kind": "ConfigMap"}]`,
		"byte order mark":       tools.Forms["UTF-16LE"](clean)[2:],
		"cut off":               tools.Forms["UTF-16LE"](clean) + "x",
		"document separator":    clean + "--- !!map\n" + clean,
		"directive":             "%YAML 1.1\n---\n" + clean,
		`"---" seems to be`:     clean + clean,
		"List inside a List":    "{kind: List, apiVersion: v1, items: [{kind: List, apiVersion: v1, items: []}]}",
		`needs "," or "}"`:      `{"apiVersion": "v1" "kind": "ConfigMap"}`,
		`"//" comment`:          "// made by hand\n{\n\"apiVersion\": \"v1\",\n\"kind\": \"ConfigMap\"\n}",
		"without a plain space": "apiVersion:v1\nkind:ConfigMap\n",
		"deeper than":           clean + "b: " + strings.Repeat("[", 20_000),
		"6000000 values":        clean + "b: [" + strings.Repeat("1,", 7_000_000) + "]",
		"larger than the lim":   clean + "b: " + strings.Repeat("x", 129<<20),
	} {
		file := tools.Write(t, t.TempDir(), "input.yaml", text)
		outcome := tools.Run(t, "", "fix", file)
		if !strings.Contains(outcome.Stdout, cause) || outcome.Status != 1 || tools.Read(t, file) != text {
			t.Errorf("%s: %.600v", cause, outcome)
		}
	}
}

func TestManyFindingsDoNotFloodTheTerminal(t *testing.T) {
	var entries []string
	for i := range 5000 {
		entries = append(entries, fmt.Sprintf("key%d: 1", i))
	}
	text := rule.ConfigMap(entries...)
	outcome := tools.Run(t, text, "check")
	if strings.Count(outcome.Stdout, "\n") > 700 || !strings.Contains(outcome.Stdout, "4800 more findings not shown") || len(tools.Check(t, text)) != 5000 {
		t.Errorf("%.300v", outcome)
	}
}
