package speed_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kubetrue/kubetrue/internal/syntax"
	"github.com/kubetrue/kubetrue/test/tools"
)

// mixed gives objects of many kinds, with a few among them that make a run plan, compile CEL and ask admission.
func mixed(b *testing.B) (texts []string) {
	if folder := os.Getenv("KUBETRUE_MANIFESTS"); folder != "" {
		texts = written(b, folder)
	} else {
		texts = varied(b, documents)
	}
	const few = 5
	for i := range few {
		for _, text := range tools.Documents(strings.ReplaceAll(seasoning, "§", fmt.Sprint(i))) {
			texts = slices.Insert(texts, i*len(texts)/few, text)
		}
	}
	return texts
}

const seasoning = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop-§, namespace: argocd}
spec:
  project: default
  source: {repoURL: "https://example.com/shop-§.git", path: deploy, targetRevision: main}
  destination: {server: "https://kubernetes.default.svc", namespace: shop-§}
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop-§
  labels: {pod-security.kubernetes.io/enforce: baseline, tier: "§"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: images-§}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}
  variables:
  - {name: containers, expression: object.spec.template.spec.containers}
  validations:
  - expression: variables.containers.all(c, c.image.startsWith('images-§.example.com/'))
    messageExpression: "'an image of ' + object.metadata.name + ' is from elsewhere'"
  - expression: "!has(object.spec.replicas) || object.spec.replicas <= 1§"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: images-§}
spec:
  policyName: images-§
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels: {tier: "§"}
`

// written draws different objects from all the files below a folder, as their authors wrote them.
func written(b *testing.B, folder string) (texts []string) {
	files, err := doublestar.FilepathGlob(folder+"/**/*.yaml", doublestar.WithNoHidden(), doublestar.WithFilesOnly())
	if err != nil {
		b.Fatal(err)
	}
	for _, file := range files {
		// One template would have a whole stream skipped.
		if text := tools.Read(b, file); !strings.Contains(text, "{{") && !strings.Contains(text, "ENC[") {
			texts = append(texts, tools.Documents(text+"\n")...)
		}
	}
	slices.Sort(texts)
	texts = slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return !isComparable(text) })
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	return texts[:min(len(texts), documents)]
}

// varied gives copies of objects of many kinds, each under a name of its own.
func varied(b *testing.B, count int) (texts []string) {
	samples := builtInSamples(b)
	b.Logf("%d different objects", len(samples))
	for i := range count {
		text := samples[i%len(samples)]
		name := new(syntax.Parser).YAML(text).Root.At("metadata", "name")
		texts = append(texts, fmt.Sprintf("%s%s-%d%s\n", text[:name.Start], name.Text, i, strings.TrimRight(text[name.End:], "\n")))
	}
	return texts
}

// builtInSamples gives the public manifests that the server takes, if KUBETRUE_SHARED has them, or else the mutants' seeds.
func builtInSamples(b *testing.B) (samples []string) {
	if os.Getenv("KUBETRUE_SHARED") != "" {
		for _, sample := range tools.Corpus(b) {
			if sample.Verdict == "accepted" {
				samples = append(samples, sample.Text)
			}
		}
	} else {
		seeds, _ := filepath.Glob(filepath.Join(tools.Root(b), "internal/rules/mutants/testdata/seeds/*.yaml"))
		for _, file := range seeds {
			samples = append(samples, tools.Documents(tools.Read(b, file))...)
		}
	}
	return slices.DeleteFunc(samples, func(text string) bool { return !isComparable(text) })
}

// isComparable is true of an object that both checkers have a schema for.
func isComparable(text string) bool {
	doc := new(syntax.Parser).YAML(text)
	root := doc.Root
	hasSchema := slices.Contains(kinds[root.Get("apiVersion").Str()], root.Get("kind").Str())
	hasName := root.At("metadata", "name").Str() != ""
	// kubectl lets a repeated key through, and neither checker does.
	return hasSchema && hasName && len(doc.Overrides) == 0 && !strings.HasPrefix(text, "{")
}
