package helmfile_test

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// repository is one that is being made up, with the environment that it is rendered in.
type repository struct {
	txtar.Archive
	*rand.Rand
	environment string
	// fault is the one that is planted, or "".
	fault string
	// strategy is the line that each environment has for it, or "".
	strategy string
	count    int
}

// faults has what helmfile fails on. Each third repository gets one.
var faults = []string{
	"unknown key", "unknown release key", "wrong type", "twice", "one part", "late bases", "missing values", "missing environment values",
	"missing base", "missing key", "default", "unknown function", "required", "no template", "no chart", "condition", "syntax", "same name",
}

// The chart shows all that it is given.
const chartTemplate = `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  namespace: {{ .Release.Namespace }}
data:
  chart: {{ .Chart.Name }}
  values: {{ toJson .Values | quote }}
  hasAPI: {{ .Capabilities.APIVersions.Has "example.com/v1" | quote }}
`

func generate(seed int) *repository {
	r := &repository{Rand: rand.New(rand.NewPCG(uint64(seed), 22))}
	r.environment = r.pick("default", "prod", "prod")
	r.strategy = r.maybe(6, "    mergeStrategy: fallback\n")
	if seed%3 == 2 {
		r.fault = faults[seed/3%len(faults)]
	}
	for _, name := range []string{"one", "two"} {
		r.add("charts/"+name+"/Chart.yaml", "apiVersion: v2\nname: "+name+"\nversion: 1.0.0\n")
		r.add("charts/"+name+"/values.yaml", "a: own\nm: {a: own, own: 1}\n")
		r.add("charts/"+name+"/templates/all.yaml", chartTemplate)
	}
	if r.IntN(5) > 0 {
		r.state(".", "helmfile", 0)
		return r
	}
	r.state("helmfile.d", "10-first", 0)
	r.state("helmfile.d", "20-second", 0)
	return r
}

func (r *repository) add(name, text string) {
	r.Files = append(r.Files, txtar.File{Name: name, Data: []byte(text)})
}

// file adds one with a new name below a folder, and gives the way to it from there.
func (r *repository) file(dir, suffix, text string) string {
	name := "files/" + r.name("f") + suffix
	r.add(path.Join(dir, name), text)
	return name
}

func (r *repository) name(prefix string) string {
	r.count++
	return fmt.Sprint(prefix, r.count)
}

func (r *repository) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

// maybe gives a text in one of some cases.
func (r *repository) maybe(cases int, text string) string {
	if r.IntN(cases) > 0 {
		return ""
	}
	return text
}

// plant gives a text the first time that the repository's fault is asked for.
func (r *repository) plant(fault, text string) string {
	if r.fault != fault {
		return ""
	}
	r.fault = ""
	return text
}

func indent(text string, spaces int) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		lines.WriteString(strings.Repeat(" ", spaces) + line)
	}
	return lines.String()
}

func (r *repository) scalar() string {
	return r.pick("web", "yes", "off", "true", "false", "1.10", "0755", "12", "0", "1e3", "1_000", "0x1F", `"7"`, `""`, "null", "2024-05-06", `"a, b"`, "12345678")
}

// values gives a map on one line. Its keys are few, so that layers meet.
func (r *repository) values() string {
	entries := []string{
		"a: " + r.scalar(), "b: " + r.scalar(), "m: {" + r.pick("a", "b", "on") + ": " + r.scalar() + "}",
		"l: [" + r.scalar() + r.maybe(2, ", "+r.scalar()) + "]", "deep: {m: {" + r.pick("a", "b") + ": " + r.scalar() + "}}",
	}
	r.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	return "{" + strings.Join(entries[:1+r.IntN(3)], ", ") + "}"
}

// stateValues gives the items of a list of values for a state.
func (r *repository) stateValues(dir string) (items string) {
	for range 1 + r.IntN(2) {
		switch kind := r.IntN(4); {
		case kind == 0:
			items += "- " + r.file(dir, ".yaml", r.values()+"\n") + "\n"
		case kind == 1 && r.strategy == "": // with both, helmfile 1.5.2 writes into maps that it shares
			items += "- " + r.file(dir, ".yaml.gotmpl", "seen: {{ .Values | keys | sortAlpha | toJson }}\nin: {{ .Environment.Name }}\n") + "\n"
		default:
			items += "- " + r.values() + "\n"
		}
	}
	return items
}

func (r *repository) environments(dir string) string {
	text := "environments:\n"
	for _, name := range []string{"default", "prod"} {
		text += "  " + name + ":\n" + r.strategy + "    values:\n" + indent(r.stateValues(dir), 4)
		if name == r.environment {
			text += r.plant("missing environment values", "    - absent.yaml\n")
		}
	}
	return text
}

// state adds a state file, and gives its name.
func (r *repository) state(dir, name string, depth int) string {
	isTemplate := r.IntN(3) > 0
	first := "values:\n- {tier: gold, web: {enabled: true}, db: {enabled: " + r.pick("false", "yes", "true") + "}, names: [x, z]}\n" + r.maybe(2, r.stateValues(dir))
	switch r.IntN(4) {
	case 0:
		first += "bases:\n- " + r.file(dir, r.pick(".yaml", ".yaml.gotmpl"), r.environments(dir)) + "\n"
	case 1:
		first += "bases:\n- " + r.file(dir, ".yaml", r.environments(dir)) + "\n" + r.environments(dir)
	case 2:
		first += r.environments(dir) + "---\n" + r.environments(dir)
	default:
		if depth == 0 || r.IntN(2) == 0 {
			first += r.environments(dir)
		}
	}
	templates := "templates:\n  shared: &shared\n" + indent(r.options(dir), 4) + "  other:\n    inherit: [{template: shared}]\n" + indent(r.options(dir), 4)
	second := r.plant("missing base", "bases: [absent.yaml]\n") + r.plant("unknown key", "helmDefault: {}\n")
	// helmfile minds only the first environments of a file.
	if strings.Contains(first, "\nenvironments:") && r.IntN(6) == 0 {
		second += r.environments(dir)
	}
	if r.plant("one part", "no environments before it") != "" {
		first, second = "values: [{tier: gold}]\n", r.environments(dir)
	}
	second += templates + r.maybe(5, "defaultInherit: shared\n") + r.maybe(6, "namespace: forced\n") + r.maybe(5, "apiVersions: [example.com/v1]\n")
	second += r.maybe(4, "commonLabels: {team: blue}\n") + "helmDefaults: {wait: yes, timeout: 60}\n"
	// helmfile 1.5.2 reads the files of helmfile.d at once, and their nested ones then change each other's folder.
	if depth < 2 && dir != "helmfile.d" && r.IntN(3) == 0 {
		sub := r.name("sub")
		second += "helmfiles:\n- path: " + sub + "/" + r.state(path.Join(dir, sub), r.pick("helmfile", "part"), depth+1) + "\n"
		second += r.maybe(2, "  values:\n"+indent(r.stateValues(dir), 2)) + r.maybe(4, "  selectors: ["+r.pick("kind=a", "kind!=a", "chart=one")+"]\n")
	}
	second += "releases:\n" + r.faultyRelease(dir)
	for range 1 + r.IntN(2) {
		second += r.release(dir, r.name("web"))
	}
	if isTemplate && r.IntN(2) == 0 {
		second += "{{- range .Values.names }}\n- name: " + r.name("loop") + "-{{ . }}\n  chart: " + r.chart(dir) + "\n"
		second += "  values:\n  - {{ toYaml $.Values | nindent 4 }}\n{{- end }}\n"
	}
	text := r.maybe(3, "---\n") + first + "---\n" + second + r.plant("late bases", "---\nbases: []\n")
	if name += ".yaml"; isTemplate {
		name += ".gotmpl"
		text = strings.NewReplacer("<<<", "{{`{{", ">>>", "}}`}}").Replace(text)
	}
	r.add(path.Join(dir, name), strings.NewReplacer("<<<", "{{", ">>>", "}}").Replace(text))
	return name
}

func (r *repository) chart(dir string) string {
	up := "./"
	if dir != "." {
		up = strings.Repeat("../", 1+strings.Count(dir, "/"))
	}
	return up + "charts/" + r.pick("one", "two")
}

func (r *repository) release(dir, name string) string {
	text := "- name: " + r.pick(name, name, `"`+name+`-<<< .Environment.Name >>>"`) + "\n  chart: " + r.chart(dir) + "\n" + indent(r.options(dir), 2)
	text += r.maybe(2, "  "+r.pick("<<: *shared", "inherit: [{template: other}]", "inherit: [{template: shared, except: [values, set]}]")+"\n")
	switches := []string{"installed: false", "installed: yes", "condition: web.enabled", "condition: db.enabled", `installedTemplate: '<<< eq .Environment.Name "prod" >>>'`}
	return text + r.maybe(3, "  "+r.pick(switches...)+"\n")
}

// options gives what a release and a template may both have. Actions between <<< and >>> are the release's own.
func (r *repository) options(dir string) string {
	text := "labels: {kind: " + r.pick("a", "b") + "}\n" + r.maybe(2, "namespace: "+r.pick("shop", `"in-<<< .Values.tier >>>"`)+"\n")
	text += r.maybe(3, "set:\n- {name: "+r.pick("a", "m.b", `"items[0]"`, `x\.y`)+", value: "+r.scalar()+"}\n"+r.maybe(2, "- {name: items, values: [1, b]}\n"))
	text += r.maybe(5, "setString:\n- {name: "+r.pick("a", "b")+", value: "+r.pick(r.scalar(), `"{x}"`)+"}\n")
	text += r.maybe(6, "setTemplate:\n- {name: who, value: '<<< .Release.Name >>>'}\n- {name: text, file: "+r.file(dir, ".txt", "a,b\\c\n{d}\n")+"}\n")
	text += r.maybe(4, "valuesTemplate:\n- a: '<<< .Values.tier >>>'\n  n: 1<<< len .Values.names >>>\n  m: {b: yes, ns: '<<< .Release.Namespace >>>'}\n")
	var items []string
	for range r.IntN(4) {
		switch r.IntN(4) {
		case 0:
			items = append(items, r.values())
		case 1:
			items = append(items, r.file(dir, ".yaml", r.values()+"\n"))
		default:
			items = append(items, r.file(dir, ".yaml.gotmpl", r.template(dir)))
		}
	}
	if r.IntN(5) == 0 {
		text, items = text+"missingFileHandler: Warn\n", append(items, `"absent-<<< .Release.Name >>>.yaml"`)
	}
	return text + "values: [" + strings.Join(items, ", ") + "]\n"
}

func (r *repository) template(dir string) string {
	other := path.Base(r.file(dir, ".yaml", r.values()+"\n"))
	helper := r.name("helper")
	r.add(path.Join(dir, "files", "_"+helper+".tpl"), `{{ define "`+helper+`" }}{{ .Release.Name | upper }}{{ end }}`)
	lines := []string{
		"state: {{ toYaml .Values | nindent 2 }}",
		"environment: {{ toJson .Environment.Values }}",
		"release: {{ toYaml .Release | nindent 2 }}",
		`a: {{ .Values | get "m.a" "none" }}`,
		`b: {{ .StateValues | getOrNil "deep.m.b" | quote }}`,
		"{{- range $i, $name := .Values.names }}\nname{{ $i }}: {{ $name }}\n{{- else }}\nnone: true\n{{- end }}",
		"{{- if and (hasKey .Values \"b\") (ne (toString .Values.b) \"web\") }}\nhasB: {{ .Values.b }}\n{{- else if not .Values.db.enabled }}\nhasB: no\n{{- end }}",
		`read: {{ readFile "` + other + `" | fromYaml | setValueAtPath "added" 1 | toJson }}`,
		`there: [{{ isFile "` + other + `" }}, {{ isDir "` + other + `" }}, {{ isFile "absent" }}, {{ readDir "." | has "` + other + `" }}]`,
		`helped: {{ include "` + helper + `" . }}-{{ tpl "{{ .Values.tier | title }}" . }}`,
		`{{ with index .Values "l" }}first: {{ first . | toJson }}{{ end }}`,
		`sum: {{ add 1 (len .Values.names) | printf "%03d" | quote }}` + "\n" + `chosen: {{ ternary "x" "z" (eq .Environment.Name "prod") }}`,
	}
	r.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	return strings.Join(lines[:2+r.IntN(4)], "\n") + "\n"
}

// faultyRelease gives "" unless the repository's fault is one in a release.
func (r *repository) faultyRelease(dir string) string {
	start := "- name: faulty\n  missingFileHandler: Error\n  chart: " + r.chart(dir) + "\n"
	inFile := map[string]string{
		"missing key": "a: {{ .Values.web.absent }}", "default": "a: {{ .Values.absent | default 1 }}", "unknown function": "a: {{ 1 | qoute }}",
		"required": `a: {{ .Values | getOrNil "absent" | required "give it" }}`, "syntax": "a: [{{ .Values.tier }}",
	}
	if text, isInFile := inFile[r.fault]; isInFile {
		return r.plant(r.fault, start+"  values: ["+r.file(dir, ".yaml.gotmpl", text+"\n")+"]\n")
	}
	inRelease := []string{
		r.plant("unknown release key", "  value: []\n"), r.plant("wrong type", "  installed: \"true\"\n"), r.plant("twice", "  name: again\n"),
		r.plant("missing values", "  values: [absent.yaml]\n"), r.plant("no template", "  inherit: [{template: absent}]\n"),
		r.plant("no chart", "- name: chartless\n"), r.plant("condition", "  condition: absent.enabled\n"), r.plant("same name", start),
	}
	if text := slices.Max(inRelease); text != "" {
		return start + text
	}
	return ""
}
