// Package overlay finds what only the sources of a kustomize build show.
package overlay

import (
	"strings"

	"github.com/kubetrue/kubetrue/internal/render"
	"github.com/kubetrue/kubetrue/internal/render/kustomize"
	"github.com/kubetrue/kubetrue/internal/rule"
)

var (
	idleTarget = &rule.Rule{
		Name:    "kustomize-target",
		Summary: "The target of a patch or a replacement matches no object",
		Problem: "kustomize then changes nothing, without a word. A target that matches in one of the builds that use it is no fault.",
		Server:  "Gets the object without the change.",
		Example: example(patchFor("Services"), patchFor("Service")),
	}
	envQuotes = &rule.Rule{
		Name:    "kustomize-env-quotes",
		Summary: "A value in a generator's env file has quotes or ends in a space, and is stored so",
		Problem: "kustomize is no shell: all after the `=` is the value. The fix is unsafe, since a program may expect the quotes.",
		Server:  "Stores the quotes or the space.",
		Example: rule.Example{
			File: "web.env", Before: "MODE=\"debug\"\n", After: "MODE=debug\n",
			Beside: []rule.File{{Name: kustomize.FileNames[0], Text: "configMapGenerator:\n- name: web\n  envs: [web.env]\n"}},
		},
	}
	outsidePath = &rule.Rule{
		Name:    "kustomize-path",
		Summary: "A kustomization names a file outside its folder, or a path outside the repository",
		Problem: "kustomize takes a file from outside the folder only with `--load-restrictor LoadRestrictionsNone`, as Flux has it. " +
			"A path outside the repository is never read, and that build is `not-rendered`.",
		Server: "Never sees the objects.",
		Example: rule.Example{
			File: "prod/kustomization.yaml", Before: "resources:\n- ../base/web.yaml\n", After: "resources:\n- ../base\n",
			Beside: []rule.File{{Name: "base/kustomization.yaml", Text: "resources: [web.yaml]\n"}, {Name: "base/web.yaml", Text: service}},
		},
	}
)

var service = rule.Service("ports: [{port: 80}]")

func example(before, after string) rule.Example {
	const start = "resources: [web.yaml]\n"
	return rule.Example{File: kustomize.FileNames[0], Before: start + before, After: start + after, Beside: []rule.File{{Name: "web.yaml", Text: service}}}
}

func patchFor(kind string) string {
	return "patches:\n- target: {kind: " + kind + "}\n  patch: |\n    - {op: replace, path: /spec/ports/0/port, value: 81}\n"
}

// Rules lists the rules of this package.
func Rules() []*rule.Rule { return []*rule.Rule{wrongField, idleTarget, envQuotes, outsidePath} }

// Judge gives the remarks on a build, which may have failed.
func Judge(b *kustomize.Build) []render.Remark {
	var j judge
	for _, file := range b.Kustomizations() {
		j.Remarks = append(j.Remarks, kustomize.Memo(b, file, remarksOn)...)
	}
	for _, entry := range b.Outside() {
		j.Warn(outsidePath, entry.Spot(), "%s is outside the kustomization's folder, which kustomize refuses unless it is told otherwise", rule.Show(entry.Node))
	}
	for _, entry := range b.Beyond() {
		j.Warn(outsidePath, entry.Spot(), "%s leads out of the repository, so it is not read and nothing is built", rule.Show(entry.Node))
	}
	for _, selector := range b.Selectors() {
		remark := j.Warn(idleTarget, selector.KeyValue().Spot(), "this %s matches no object, so nothing is changed", selector.Name())
		remark.IsRefutable, remark.Refutes = true, !selector.IsIdle
	}
	for _, body := range b.Patches() {
		j.splitLists(body)
	}
	for _, pair := range b.Pairs() {
		j.quotes(pair)
		j.trailingSpace(pair)
	}
	return j.Remarks
}

type judge struct{ render.Remarks }

func (j *judge) quotes(pair kustomize.Pair) {
	text := pair.Value.Text()
	if !pair.InEnvFile || len(text) < 2 || text[0] != text[len(text)-1] {
		return
	}
	quote, inner := text[:1], text[1:len(text)-1]
	if !strings.Contains(`"'`, quote) || strings.Contains(inner, quote) {
		return
	}
	remark := j.Warn(envQuotes, pair.Value, "the quotes become a part of the value of %s", rule.Shorten(pair.Key))
	remark.Repairs = []render.Repair{{
		At: pair.Value, Description: "take the quotes away", Unsafe: true,
		Edits: []render.Edit{{Spot: pair.Value, Text: inner}}, Respells: render.Respelling{Old: text, New: inner},
	}}
}

func (j *judge) trailingSpace(pair kustomize.Pair) {
	text := pair.Value.Text()
	if pair.InEnvFile && text != strings.TrimRight(text, " \t") {
		j.Warn(envQuotes, pair.Value, "the space at the end of the line becomes a part of the value of %s", rule.Shorten(pair.Key))
	}
}
