package cli_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/test/tools"
)

// project has texts by their paths. Each CANARY feeds a Secret, and stands next to a fault that a diff would show.
type project map[string]string

// breakers are actions that fail, most of them with the value in Helm's message.
var breakers = []string{
	`{{ fail (printf "bad %s" .Values.word) }}`, `{{ fail (toJson .Values) }}`, `{{ fail (.Values.word | lower | quote) }}`,
	`{{ required (print "give it, not " .Values.word) .Values.missing }}`, `{{ include "refuse" .Values.word }}`,
	`{{ tpl (print .Values.word "{{ .Values.a.b }}") . }}`, `{{ tpl (print "{{ " .Values.word " }}") . }}`, `{{ tpl (toYaml .Values | printf "%s {{") . }}`,
	`{{ include .Values.word . }}`, `{{ mustRegexMatch (print "(" .Values.word) "" }}`, `{{ mustToDate "2006" .Values.word }}`,
	`{{ semverCompare .Values.word "1.0.0" }}`, `{{ range .Values.word }}{{ end }}`, `{{ .Values.word.first }}`, `{{ eq .Values.login "a" }}`,
	`{{ mustFromJson .Values.word }}`, `{{ index .Values.login .Values.word "a" "b" }}`, `{{ .Values.word 1 }}`, `{{ .Values.wrod.first }}`,
	`{{ (lookup "v1" "Secret" "a" .Values.word).data.a }}`, `{{ .Values.word | qoute }}`, `{{ if .Values.word }}`, `{{ .Values.word`,
}

func (d damager) chart(at string) project {
	payload := d.pick(
		"stringData:\n  word: {{ .Values.word }}\n  pin: {{ .Values.login.pin }}",
		"data:\n  word: {{ .Values.word | b64enc }}\n  pin: {{ include \"pin\" . | b64enc }}\n  fixed: CANARY",
		"stringData:\n  word: {{ tpl .Values.word . }}\n  {{- toYaml .Values.login | nindent 2 }}",
		"stringData:\n  url: db://{{ .Values.login.pin }}:{{ .Values.word | default \"CANARY\" }}@db",
	)
	p := project{
		at + "Chart.yaml":             "apiVersion: v2\nname: app\nversion: 1.0.0",
		at + "values.yaml":            "word: " + d.pick("CANARY", `"a\nCANARY: b"`) + "\nlabels:\n  tier: 1\nlogin:\n  pin: CANARY",
		at + "templates/_helpers.tpl": "{{- define \"pin\" }}{{ .Values.login.pin }}{{ end }}\n{{- define \"refuse\" }}{{ fail (print \"not \" .) }}{{ end }}",
		at + "templates/secret.yaml":  "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\n  labels: {{ toJson .Values.labels }}\n" + payload,
	}
	name, breaker := at+d.pick("templates/secret.yaml", "templates/secret.yaml", "templates/a.yaml", "templates/NOTES.txt"), d.pick(breakers...)
	// With a switch, one set of values renders, and its repairs make a diff.
	if d.IntN(2) == 0 {
		breaker = "{{ if .Values.strict }}" + breaker + "{{ end }}"
		p[at+"values-prod.yaml"] = "strict: true\nword: CANARY-prod\nlabels: {tier: 2}"
	}
	p[name] = d.pick(breaker+"\n"+p[name], p[name]+"\n"+breaker)
	return p
}

func (d damager) overlay() project {
	source := d.pick("literals:\n  - word=CANARY\n  - pin=CANARY", "literals: [word=CANARY]", "envs: [login.env]", "files: [word=login.env]")
	breaker := d.pick(
		"resources: [missing.yaml]", "resources: [example.test/remote.git]", "namePrefix: [a]", "patches:\n- path: login.env",
		"resources: [login.env]", "- name: login\n  literals: [word=CANARY, word=CANARY]", "- name: other\n  literals: [CANARY]",
		"- name: other\n  behavior: merge\n  literals: [word=CANARY]", "- name: other\n  litreals: [word=CANARY]",
		"- name: other\n  literals:\n  word=CANARY: a",
		"patches:\n- patch: '{apiVersion: v1, kind: Secret, metadata: {name: none}, stringData: {word: CANARY}}'",
	)
	return project{
		"kustomization.yaml": "commonAnnotations: {tier: 1}\nsecretGenerator:\n- name: login\n  " + source + "\n" + breaker,
		"login.env":          d.pick("word=CANARY", "word=CANARY\nCANARY", "word=CANARY\n=CANARY", "word=CANARY\xff"),
	}
}

// release names a chart that is remote, or else one that fails.
func (d damager) release(dir string) project {
	const values = "word: CANARY\nlabels: {tier: 1}\nstrict: true\nlogin:\n  pin: CANARY"
	indented := func(by int) string {
		return regexp.MustCompile(`(?m)^`).ReplaceAllString(values, strings.Repeat(" ", by))
	}
	metadata := "metadata:\n  name: app\n  labels: {tier: 1}\n"
	flux := "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n" + metadata + "spec:\n  interval: 5m\n  values:\n" + indented(4) +
		"\n  chart:\n    spec:\n      " + d.pick("chart: app\n      sourceRef: {kind: HelmRepository, name: a}", "chart: "+dir+"/chart\n      sourceRef: {kind: GitRepository, name: a}")
	argo := "apiVersion: argoproj.io/v1alpha1\nkind: Application\n" + metadata + "spec:\n  project: default\n  destination: {name: in-cluster}\n  source:\n    repoURL: https://example.test/a\n    " +
		d.pick("chart: app", "path: "+dir+"/chart") + "\n    helm:\n      " +
		d.pick("values: |\n"+indented(8), "valuesObject:\n"+indented(8), "parameters:\n      - {name: word, value: CANARY}\n      - {name: strict, value: true}")
	p := d.chart("chart/")
	p["release.yaml"] = d.pick(flux, argo, strings.Replace(flux, "  interval:", "  valuesFrom: [{kind: ConfigMap, name: "+dir+"}]\n  interval:", 1))
	if strings.Contains(p["release.yaml"], "valuesFrom") {
		p["given.yaml"] = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + dir + "}\ndata:\n  tier: 1\n  values.yaml: 'word: CANARY'"
	}
	return p
}

func (d damager) project(dir string) project {
	p := []func() project{func() project { return d.chart("") }, d.overlay, func() project { return d.release(dir) }}[d.IntN(3)]()
	// Only a release that can be read tells a ConfigMap of values from any other.
	if d.IntN(2) == 0 && p["given.yaml"] == "" {
		name := d.pick(slices.Sorted(maps.Keys(p))...)
		p[name] = strings.Join(d.damage(strings.Split(p[name], "\n")), "\n")
	}
	return p
}

func TestWhatFailsToRenderPrintsNoSecret(t *testing.T) {
	const count = 300
	d, root := damager{rand.New(rand.NewPCG(3, 4))}, t.TempDir()
	tools.Write(t, root, ".git/HEAD", "")
	projects := map[string]project{}
	for i := range count {
		dir := fmt.Sprintf("case%d", i)
		projects[dir] = d.project(dir)
		for name, text := range projects[dir] {
			tools.Write(t, root, filepath.Join(dir, name), text+"\n")
		}
	}
	for _, args := range revealingRuns() {
		output := tools.Run(t, "", append(args, root)...).String()
		if before, _, leaks := strings.Cut(strings.ToLower(output), "canary"); leaks {
			dirs := regexp.MustCompile(`case\d+`).FindAllString(before, -1)
			t.Fatalf("%v shows a value after\n%s\n\nof\n%s", args, before[max(len(before)-400, 0):], projects[dirs[len(dirs)-1]])
		}
		if strings.Count(output, "render") < count/2 {
			t.Errorf("%v has too few failures: %.300s", args, output)
		}
	}
}
