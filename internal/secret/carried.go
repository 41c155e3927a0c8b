package secret

import (
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// A HelmRelease is plainly no Secret, but its values may go into one.

// carriers are the kinds of object that hand values to another tool.
var carriers = []string{"HelmRelease", "HelmChart", "HelmChartConfig", "Kustomization", "Application", "ApplicationSet"}

// carrierKeys hold such values wherever they stand in those.
var carrierKeys = []string{"values", "valuesObject", "valuesContent", "parameters", "set", "substitute", "env", "elements", "templatePatch"}

// The keys that hold no values, in the maps into which a lost indent would put some.
var (
	rootKeys    = []string{"apiVersion", "kind", "metadata", "spec", "status", "operation", "sops"}
	releaseKeys = []string{
		"chart", "chartRef", "interval", "timeout", "releaseName", "targetNamespace", "storageNamespace", "dependsOn", "valuesFrom",
		"install", "upgrade", "rollback", "uninstall", "test", "driftDetection", "suspend", "kubeConfig", "maxHistory",
		"serviceAccountName", "persistentClient", "commonMetadata", "postRenderers", "healthCheckExprs", "waitStrategy",
	}
	helmKeys = []string{
		"valueFiles", "fileParameters", "releaseName", "version", "namespace", "apiVersions", "kubeVersion",
		"skipCrds", "skipTests", "skipSchemaValidation", "ignoreMissingValueFiles", "passCredentials",
	}
)

// Carried gives the values that an object, or each of a List, hands on.
func Carried(object *syntax.Node) (values []*syntax.Node) {
	kind := object.Get("kind").Str()
	if slices.Contains(carriers, kind) {
		return carriedIn(object, object)
	}
	if strings.HasSuffix(kind, "List") {
		for item := range object.Get("items").Children() {
			values = append(values, Carried(item)...)
		}
	}
	return values
}

func carriedIn(n, object *syntax.Node) (values []*syntax.Node) {
	if n != object && isCarried(n, object) {
		return []*syntax.Node{n}
	}
	for child := range n.Children() {
		values = append(values, carriedIn(child, object)...)
	}
	return values
}

func isCarried(n, object *syntax.Node) bool {
	switch {
	case n.Parent == object:
		return !slices.Contains(rootKeys, n.Name())
	case n.Parent == object.Get("spec") && object.Get("kind").Str() == "HelmRelease":
		return !slices.Contains(releaseKeys, n.Name())
	case n.Parent.Name() == "helm":
		return !slices.Contains(helmKeys, n.Name())
	}
	return slices.Contains(carrierKeys, n.Name()) || IsNamedSo(n)
}

// Given is Carried for an object that a failed render has consulted, whose data and patches may have gone anywhere too.
func Given(object *syntax.Node) []*syntax.Node {
	values := Carried(object)
	for n := range object.All() {
		if n.Name() == "patch" || n.Parent == object && holdsData(n) {
			values = append(values, n)
		}
	}
	return values
}

// CarriedRanges gives the text of those values. A key that is there twice in such an object may have lost any.
func CarriedRanges(doc *syntax.Document) (ranges []Range) {
	carried := Carried(doc.Root)
	for _, n := range carried {
		ranges = append(ranges, ValuesIn(doc, n)...)
	}
	for _, o := range doc.Overrides {
		if carried != nil && !o.Loser.IsMerged() {
			ranges = append(ranges, ValuesIn(doc, o.Loser)...)
		}
	}
	return ranges
}

// ConcealCarried marks those values as secret, and gives their text.
func ConcealCarried(doc *syntax.Document) Ranges {
	concealBelow(doc, Carried(doc.Root)...)
	return Merge(CarriedRanges(doc)...)
}
