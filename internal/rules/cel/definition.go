package cel

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// judgeDefinition has the server's own code judge a CRD. Package builtin has the common faults, in better words.
func judgeDefinition(s *rule.Subject) {
	crd := asCreated(s)
	if crd == nil {
		return
	}
	places := places{}
	for _, problem := range validation.ValidateCustomResourceDefinition(context.Background(), crd) {
		if isLaterRule(s, problem.Detail) {
			continue
		}
		n, r := places.find(s.Node, writtenPath(problem.Field)), rule.InvalidValue
		if strings.Contains(problem.Field, "x-kubernetes-validations") || strings.Contains(problem.Detail, "cost") {
			r = uncompilable
		}
		// An expression that is too dear is named in a problem of its own.
		if !strings.Contains(problem.Detail, "contributed to") {
			s.Errorf(r, n, "%s: %s", rule.Label(n), shown(s, cmp.Or(problem.Detail, problem.Type.String()))).IsBackstop = true
		}
	}
}

// isLaterRule finds what the linked code refuses, and older servers do not.
func isLaterRule(s *rule.Subject, detail string) bool {
	// The estimates of cost were far rougher before 1.30.
	return s.Release < 30 && strings.Contains(detail, "cost")
}

// asCreated gives the CRD as validation sees it, or nil if it does not decode.
func asCreated(s *rule.Subject) *apiextensions.CustomResourceDefinition {
	// Descriptions are most of the text, and no rule reads one.
	unread := []string{"description"}
	const rulesOn = 25
	if s.Release < rulesOn {
		unread = append(unread, "x-kubernetes-validations")
	}
	var written v1.CustomResourceDefinition
	var crd apiextensions.CustomResourceDefinition
	if json.Unmarshal(appendWithout(nil, s.Node, unread, plainProperties(s.Node)), &written) != nil {
		return nil
	}
	written.Status = v1.CustomResourceDefinitionStatus{}
	// Package builtin has judged the metadata, of which the server sets some.
	written.ObjectMeta = metav1.ObjectMeta{Name: written.Name, Annotations: written.Annotations}
	v1.SetObjectDefaults_CustomResourceDefinition(&written)
	if v1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&written, &crd, nil) != nil {
		return nil
	}
	return &crd
}

// appendWithout writes JSON without some keywords and properties of a schema. It leaves data alone, and the branches, which must not have them.
func appendWithout(out []byte, n *syntax.Node, keywords []string, properties map[*syntax.Node]bool) []byte {
	isProperty := n.Parent.Name() == "properties" && n.Parent.Kind == syntax.Map
	isVerbatim := !isProperty && slices.Contains([]string{"default", "enum", "example", "allOf", "anyOf", "oneOf", "not"}, n.Name())
	if n.Kind < syntax.Map || isVerbatim || n.Name() == "metadata" {
		out, _ = n.AppendJSON(out) // what JSON lacks is reported elsewhere
		return out
	}
	brackets := "[]"
	if n.Kind == syntax.Map {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for child := range n.Children() {
		if properties[child] || slices.Contains(keywords, child.Name()) && child.Kind != syntax.Map {
			continue
		}
		if out[len(out)-1] != brackets[0] {
			out = append(out, ',')
		}
		if n.Kind == syntax.Map {
			out = append(syntax.AppendQuoted(out, child.Name()), ':')
		}
		out = appendWithout(out, child, keywords, properties)
	}
	return append(out, brackets[1])
}

// writtenPath undoes the server's moving up of what all versions have in common.
func writtenPath(path string) string {
	return strings.NewReplacer(
		"spec.validation", "spec.versions[0].schema",
		"spec.subresources", "spec.versions[0].subresources",
		"spec.additionalPrinterColumns", "spec.versions[0].additionalPrinterColumns",
		"spec.selectableFields", "spec.versions[0].selectableFields",
		"spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig",
	).Replace(path)
}
