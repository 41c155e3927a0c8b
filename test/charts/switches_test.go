package charts_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/syntax"
	"github.com/kubetrue/kubetrue/test/tools"
)

var switches = []string{"a", "b", "c"}

// author writes charts in which a few faulty values are used in many ways, behind switches.
type author struct{ *rand.Rand }

func (a author) pick(choices ...string) string { return choices[a.IntN(len(choices))] }

func (a author) aSwitch() string { return "$.Values." + a.pick(switches...) }

func (a author) text() string {
	value := a.pick("$.Values.version", "$.Values.version", "$.Values.flag", `include "version" $`, `include "port" $`, "$port")
	return a.pick(
		"{{ "+value+" }}",
		"{{ "+value+" }}",
		"{{ "+value+" | quote }}",
		"'{{ "+value+" }}'",
		"{{ "+value+` | default "none" }}`,
		"{{ if "+a.aSwitch()+" }}{{ "+value+" }}{{ else }}none{{ end }}",
		"{{ "+value+" }}{{ if "+a.aSwitch()+" }}-beta{{ end }}",
		"{{ if "+a.aSwitch()+" }}v{{ end }}{{ "+value+" }}",
		"{{ $.Values.prefix }}{{ "+value+" }}",
		"{{ ternary ("+value+`) "none" `+a.aSwitch()+" }}",
		"12",
	)
}

func (a author) number() string {
	return a.pick("{{ $.Values.port }}", "{{ toJson $.Values.port }}", `{{ include "port" $ }}`, "{{ $.Values.port | quote }}", `"8080"`)
}

// guard puts some lines behind a switch, and perhaps behind a test of a faulty value.
func (a author) guard(lines func() string) string {
	text := lines()
	if a.IntN(6) == 0 {
		test := a.pick("$.Values.flag", `kindIs "string" $.Values.port`, `eq $.Values.policy "ifNotPresent"`, `eq (toString $.Values.version) "1.1"`)
		text = "{{- if " + test + " }}\n" + text + "\n{{- end }}"
	}
	opening := a.pick("", "if ", "if not ", "with ", "range ternary (list 1) list ")
	if opening == "" {
		return text + "\n"
	}
	if a.IntN(4) == 0 {
		text += "\n{{- else }}\n" + lines()
	}
	return "{{- " + opening + a.aSwitch() + " }}\n" + text + "\n{{- end }}\n"
}

// sometimes gives nothing for every other call.
func (a author) sometimes(lines func() string) string { return a.pick("", a.guard(lines)) }

func (a author) oneOf(choices ...string) func() string {
	return func() string { return a.pick(choices...) }
}

func (a author) pod() string {
	return `{{- $port := include "port" . }}` + "\napiVersion: v1\nkind: Pod\nmetadata:\n  name: app\n  annotations:\n    fixed: text\n" +
		a.sometimes(func() string { return "    note: " + a.text() }) +
		"spec:\n  containers:\n    - name: app\n      image: example.com/app\n" +
		a.sometimes(a.oneOf("      hostPID: true", "      imagePullPolicy: {{ $.Values.policy }}")) +
		a.sometimes(a.oneOf("      resources:\n        limits:\n          memory: {{ $.Values.memory }}")) +
		"      env:\n        - {name: FIXED, value: text}\n" +
		a.guard(func() string { return "        - name: ONE\n          value: " + a.text() }) +
		a.sometimes(func() string { return "        - name: TWO\n          value: " + a.text() }) +
		"      ports:\n        - containerPort: 1\n" +
		a.sometimes(func() string { return "        - containerPort: " + a.number() }) +
		"  volumes:\n    - {name: tmp, emptyDir: {}}\n" +
		a.sometimes(func() string {
			return "    - name: data\n      persistentVolumeClaim:\n        claimName: data-{{ $.Values." + a.pick("version", "memory | lower") + " }}"
		})
}

func (a author) someSetting() (values string) {
	for _, name := range switches {
		values += name + ": " + a.pick("true", "false") + "\n"
	}
	return values
}

func (a author) chart() map[string]string {
	helper := func(name string) string {
		return fmt.Sprintf("{{- define %q }}{{ .Values.%s%s }}{{ end }}\n", name, name, a.pick("", " | quote"))
	}
	files := map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}\n",
		"values.yaml": a.someSetting() +
			"version: " + a.pick("1234", "1.10", "v2") + "\nflag: " + a.pick("true", "false") + "\nport: " + a.pick("8080", `"8080"`) +
			"\npolicy: " + a.pick("ifNotPresent", "Always") + "\nmemory: " + a.pick("256MiB", "1Gi") + "\n",
		"templates/_helpers.tpl": helper("version") + helper("port"),
		"templates/pod.yaml":     a.pod(),
	}
	if a.IntN(2) == 0 {
		files["values-prod.yaml"] = a.someSetting() + a.pick("", "version: "+a.pick(`'"7"'`, "latest")+"\n")
	}
	return files
}

// leaves has the JSON of each scalar, by its path.
type leaves map[string]string

func (l leaves) add(at string, n *syntax.Node) {
	if n.IsScalar() {
		value, _ := n.AppendJSON(nil)
		l[at] = string(value)
	}
	for child := range n.Children() {
		l.add(at+"/"+child.Name()+indexOf(child), child)
	}
}

func indexOf(n *syntax.Node) string {
	if n.Key != nil {
		return ""
	}
	return fmt.Sprint(n.Index)
}

// leavesOf gives nil where Helm fails.
func leavesOf(t *testing.T, chart string, values []string) leaves {
	documents, rendered := template(t, chart, values...)
	if !rendered {
		return nil
	}
	l := leaves{}
	l.add("", new(syntax.Parser).JSON(asJSON(documents)[0]).Root)
	// The one field that may move.
	if misplaced, isThere := l["/spec/containers/0/hostPID"]; isThere {
		delete(l, "/spec/containers/0/hostPID")
		l["/spec/hostPID"] = misplaced
	}
	return l
}

// isIntended knows all that is wrong in these charts, and what their author meant.
func isIntended(field, before, after string) bool {
	switch field {
	case "value", "note":
		if !strings.HasPrefix(before, `"`) {
			before = `"` + before + `"`
		}
		return after == before || after == strings.Replace(before, "1.1", "1.10", 1)
	case "containerPort":
		return before == `"8080"` && after == "8080"
	case "imagePullPolicy":
		return before == `"ifNotPresent"` && after == `"IfNotPresent"`
	case "memory":
		return before == `"256MiB"` && after == `"256Mi"`
	}
	return false
}

// everySetting gives a values file for each way to set the switches.
func everySetting(t *testing.T) (files []string) {
	dir := t.TempDir()
	for bits := range 1 << len(switches) {
		var values string
		for i, name := range switches {
			values += fmt.Sprintf("%s: %t\n", name, bits>>i&1 == 1)
		}
		values += "prefix: " + strings.Repeat("p", bits%2)
		files = append(files, tools.Write(t, dir, fmt.Sprintf("%03b.yaml", bits), values))
	}
	return files
}

func wantOnlyIntended(t *testing.T, old, repaired string, values []string) (changes int) {
	before := leavesOf(t, old, values)
	if before == nil {
		return 0
	}
	after := leavesOf(t, repaired, values)
	if !slices.Equal(slices.Sorted(maps.Keys(before)), slices.Sorted(maps.Keys(after))) {
		t.Errorf("with %v, the fields\n%v\nhave become\n%v", values, before, after)
		return 0
	}
	for at := range before {
		if before[at] == after[at] {
			continue
		}
		changes++
		if !isIntended(path.Base(at), before[at], after[at]) {
			t.Errorf("with %v, %s was %s, and is %s", values, at, before[at], after[at])
		}
	}
	return changes
}

func TestASafeRepairHarmsNoSettingOfTheSwitches(t *testing.T) {
	const count = 40
	settings, repairedCharts := everySetting(t), 0
	for seed := range uint64(count) {
		files, old := author{rand.New(rand.NewPCG(seed, 21))}.chart(), t.TempDir()
		for name, text := range files {
			tools.Write(t, old, name, text)
		}
		repaired := tools.Copy(t, old)
		diff := tools.Run(t, "", "fix", "--diff", "--kube-version", version, repaired).Stdout
		if diff == "" {
			continue
		}
		tools.Run(t, "", "fix", "--kube-version", version, repaired)
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			changes := 0
			for _, setting := range settings {
				changes += wantOnlyIntended(t, old, repaired, []string{setting})
			}
			if changes > 0 {
				repairedCharts++
			}
			if t.Failed() {
				t.Log(files, diff)
			}
		})
	}
	t.Logf("%d of %d charts were repaired", repairedCharts, count)
	if repairedCharts < count/4 {
		t.Error("that is too few to show anything")
	}
}
