package consumers_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/kubetrue/kubetrue/test/tools"
)

// marker is the annotation by which a request is known.
const marker = "example.com/case"

// typedCases gives each sample resource as it is and with some slips, by the name of its file.
func typedCases(t *testing.T, random *rand.Rand, mutantsEach int) map[string]string {
	cases := map[string]string{}
	for _, sample := range parseHCL(t, tools.Read(t, "testdata/typed/main.tf")).Body().Blocks() {
		for i := range mutantsEach + 1 {
			file := parseHCL(t, string(sample.BuildTokens(nil).Bytes()))
			resource, resourceType := file.Body().Blocks()[0], sample.Labels()[0]
			name := fmt.Sprintf("%s_%d", strings.TrimPrefix(resourceType, "kubernetes_"), i)
			for range min(i, 1+random.IntN(2)) {
				slip(random, resource)
			}
			resource.SetLabels([]string{resourceType, name})
			annotations := cty.MapVal(map[string]cty.Value{marker: cty.StringVal(name)})
			resource.Body().FirstMatchingBlock("metadata", nil).Body().SetAttributeValue("annotations", annotations)
			cases[name] = string(hclwrite.Format(file.Bytes()))
		}
	}
	return cases
}

func parseHCL(t *testing.T, text string) *hclwrite.File {
	file, problems := hclwrite.ParseConfig([]byte(text), "", hcl.InitialPos)
	if problems.HasErrors() {
		t.Fatal(problems)
	}
	return file
}

// slip makes one of all the changes that a resource allows.
func slip(random *rand.Rand, resource *hclwrite.Block) {
	slips := slipsOf(random, resource.Body())
	slips[random.IntN(len(slips))]()
}

// slipsOf leaves no block empty, since the provider crashes on some of those.
func slipsOf(random *rand.Rand, body *hclwrite.Body) (slips []func()) {
	hasOthers := len(body.Attributes())+len(body.Blocks()) > 1
	for _, name := range slices.Sorted(maps.Keys(body.Attributes())) {
		if name == "namespace" || strings.HasPrefix(name, "wait_") {
			continue
		}
		change := func() {
			old := strings.TrimSpace(string(body.GetAttribute(name).Expr().BuildTokens(nil).Bytes()))
			body.SetAttributeRaw(name, hclwrite.TokensForIdentifier(otherValue(random, old)))
		}
		slips = append(slips, change, change)
		if hasOthers {
			slips = append(slips, func() { body.RemoveAttribute(name) })
		}
	}
	for _, block := range body.Blocks() {
		if block.Type() == "timeouts" {
			continue // a slip there stops the whole plan
		}
		slips = append(slips, slipsOf(random, block.Body())...)
		if hasOthers && block.Type() != "metadata" {
			slips = append(slips, func() { body.RemoveBlock(block) }, func() { body.AppendUnstructuredTokens(block.BuildTokens(nil)) })
		}
	}
	return slips
}

func otherValue(random *rand.Rand, old string) string {
	oneOf := func(values ...string) string { return values[random.IntN(len(values))] }
	switch text := strings.Trim(old, `"`); {
	case text == "true", text == "false":
		return oneOf("true", "false", `"true"`, "null")
	case strings.HasPrefix(old, "{"):
		return oneOf("{}", `{ app = "other" }`, `{ "a b" = "1" }`, `{ cpu = 2 }`, `{ storage = "-1Gi" }`, `{ memory = "1Gi", cpu = null }`)
	case strings.HasPrefix(old, "["):
		return oneOf("[]", `["*"]`, `["Not valid"]`, strings.ToLower(old), strings.Replace(old, "]", ", "+old[1:], 1))
	case strings.Trim(text, "0123456789") == "":
		return oneOf("0", "-1", "1", `"7"`, "200", "70000", "null")
	case strings.HasPrefix(old, "<<"):
		return `"text"`
	default:
		return oneOf(strings.ToUpper(old), strings.ToLower(old), `"`+text+`_"`, `"/`+text+`"`, `"../`+text+`"`, `"`+text+` x"`,
			`"`+strings.Repeat("a", 64)+`"`, `"other"`, `"8080"`, "12")
	}
}
