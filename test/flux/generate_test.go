package flux_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// repository has a Flux Kustomization for its folder app.
type repository struct {
	*rand.Rand
	files map[string]string
	// spec has the lines of the Kustomization's own, and flags tells the command what the cluster knows.
	spec, flags []string
	// resources has what a kustomization in app would list.
	resources []string
}

func (r *repository) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.files)) {
		fmt.Fprintf(&text, "-- %s --\n%s", name, r.files[name])
	}
	return text.String()
}

func (r *repository) oneIn(count int) bool { return r.IntN(count) == 0 }

func (r *repository) pick(texts ...string) string { return texts[r.IntN(len(texts))] }

// maybe gives one of some lines, or none, about as often.
func (r *repository) maybe(lines ...string) []string {
	if r.oneIn(2) {
		return nil
	}
	return []string{r.pick(lines...)}
}

func generate(random *rand.Rand) *repository {
	r := &repository{Rand: random, files: map[string]string{}}
	r.addObjects()
	ignore := ""
	if r.oneIn(2) {
		r.addKustomization()
	} else {
		ignore = r.addStrays()
	}
	r.addSettings()
	r.addVariables()
	r.files["cluster/source.yaml"] = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: flux-system, namespace: flux-system}\n" +
		"spec: {interval: 1m, url: https://example.com/shop.git, ignore: '" + ignore + "'}\n"
	r.files["cluster/shop.yaml"] = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: shop, namespace: flux-system}\nspec:\n  " +
		strings.Join(append(r.spec, "interval: 10m", "prune: true", "path: ./app", "sourceRef: {kind: GitRepository, name: flux-system}"), "\n  ") + "\n"
	return r
}

func (r *repository) value() string {
	if r.oneIn(40) {
		return r.pick("a-${UNSET}", "${broken")
	}
	return r.pick("plain", `"1.10"`, "${ZONE}", `"${COUNT}"`, "web.${ZONE}", "${MODE:=fast}", "${MODE:-slow}", "$${KEPT}", "$ZONE", "${ZONE^^}", "${ZONE:0:4}",
		"|\n    ls ${ZONE}\n    echo $1", "${EMPTY}", "${HOSTS}")
}

func (r *repository) configMap(name string) string {
	metadata := r.pick("", "", ", namespace: own", ", labels: {team: old}", ", annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}")
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s%s}\ndata:\n  a: %s\n  b: %s\n", name, metadata, r.value(), r.value())
}

func (r *repository) add(name, text string) {
	r.files["app/"+name], r.resources = text, append(r.resources, name)
}

func (r *repository) addObjects() {
	r.add("web.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: "+r.pick("1", "${COUNT}", "${COUNT:=3}")+
		"\n  selector: {matchLabels: {app: web}}\n  template:\n    metadata: {labels: {app: web}}\n    spec: {containers: [{name: web, image: web:1}]}\n")
	for i := range r.IntN(4) {
		name := fmt.Sprint("settings", i)
		r.add(r.pick("", "", "more/", ".hidden/", "deep/er/")+name+r.pick(".yaml", ".yml"), r.configMap(name))
	}
	if r.oneIn(3) {
		r.files["app/base/kustomization.yaml"] = "namePrefix: base-\nresources: [listed.yaml]\nconfigMapGenerator: [{name: made, literals: ['zone=${ZONE}']}]\n"
		r.files["app/base/listed.yaml"], r.files["app/base/unlisted.yaml"] = r.configMap("listed"), "no: object\n"
		r.resources = append(r.resources, "base")
	}
	r.files["extra/kustomization.yaml"] = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [extra.yaml]\n"
	r.files["extra/extra.yaml"] = r.configMap("extra")
}

func (r *repository) addKustomization() {
	if r.oneIn(15) {
		r.resources = append(r.resources, "gone.yaml")
	}
	lines := slices.Concat([]string{"resources: [" + strings.Join(r.resources, ", ") + "]"},
		r.maybe("namespace: file"), r.maybe("namePrefix: file-", "nameSuffix: -file"),
		r.maybe("images: [{name: web, newName: shop/web}]", "images: [{name: web, newName: shop/web, newTag: '2'}]"),
		r.maybe("patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/minReadySeconds, value: 5}'}]"))
	r.files["app/kustomization.yaml"] = strings.Join(lines, "\n") + "\n"
}

// addStrays adds what only a scan of the folder meets. It gives a pattern for the source's ignore, or "".
func (r *repository) addStrays() (ignore string) {
	strays := []struct{ name, text, pattern string }{
		{"notes.txt", "no: object\n", "*.txt"},
		{"other.json", "{}\n", "*.json"},
		{"empty.yaml", "# nothing\n", "empty.yaml"},
		{"values.yaml", "replicas: 2\n", "values.yaml"},
		{".old/web.yaml", r.files["app/web.yaml"], ".old/"},
		{"chart/Chart.yaml", "apiVersion: v2\nname: chart\nversion: 1.0.0\n", "chart/"},
		{"archive/late.yaml", r.configMap("late"), "**/archive/*.yaml"},
	}
	stray := strays[r.IntN(len(strays))]
	r.files["app/"+stray.name] = stray.text
	switch r.IntN(8) {
	case 0:
		r.files["app/part/kustomization.yaml"] = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nnamePrefix: part-\n"
	case 1, 2:
		r.flags = append(r.flags, "--ignore-paths", stray.pattern)
		return stray.pattern
	case 3, 4:
		// The command reads the file only if it is given a pattern too.
		r.files["app/.sourceignore"], r.flags = stray.pattern+"\n", append(r.flags, "--ignore-paths", "nothing")
	}
	return ""
}

func (r *repository) addSettings() {
	r.spec = slices.Concat(
		r.maybe("targetNamespace: shop"), r.maybe("namePrefix: a-", "nameSuffix: -z"),
		r.maybe("images: [{name: web, newTag: '3'}]", "images: [{name: web, newName: other/web}]", "images: [{name: shop/web, newTag: '4'}]"),
		r.maybe("commonMetadata: {labels: {team: shop}}", "commonMetadata: {labels: {a: b, team: '7'}, annotations: {note: '${ZONE}'}}"),
		r.maybe("components: [../extra]", "components: [../extra, ../gone]\n  ignoreMissingComponents: true", r.pick("components: [../gone]", "components: []", "components: []")),
		r.maybe(
			"patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/minReadySeconds, value: 9}'}]",
			"patches: [{target: {kind: ConfigMap}, patch: \"apiVersion: v1\\nkind: ConfigMap\\nmetadata: {name: any}\\ndata: {c: '${ZONE}'}\"}]",
			r.pick("patches: []", "patches: []", "patches: [{target: {kind: Deployment}, patch: '- {op: remove, path: /spec/gone}'}]"),
		),
	)
}

func (r *repository) addVariables() {
	gate := r.oneIn(2)
	r.files["cluster/gotk-components.yaml"] = fmt.Sprintf("# Flux Version: v2.8.8\nargs: [--feature-gates=StrictPostBuildSubstitutions=%t ]\n", gate)
	r.flags = append(r.flags, fmt.Sprint("--strict-substitute=", gate))
	variables := `ZONE: example.com, COUNT: "2", EMPTY: "", HOSTS: "a,\nb\n"` + r.pick("", "", "", "", "", "", "", ", MODE: safe", ", MODE: 'a: b'", ", my-name: a")
	switch r.IntN(6) {
	case 0:
	case 1:
		r.spec = append(r.spec, "postBuild: {substitute: {}}")
	default:
		r.spec = append(r.spec, "postBuild: {substitute: {"+variables+"}}")
	}
}
