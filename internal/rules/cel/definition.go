package cel

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// judgeDefinition has the server's own code judge a CRD. Package builtin has the common faults, in better words.
func judgeDefinition(s *rule.Subject) {
	text := definitionText(s)
	problems := verdicts.Value(sha256.Sum256(text), func() field.ErrorList { return validate(text) })
	places := places{}
	for _, problem := range problems {
		if isLaterRule(s, problem.Detail) {
			continue
		}
		n, r := places.find(s.Node, writtenPath(problem.Field)), rule.InvalidValue
		if strings.Contains(problem.Field, "x-kubernetes-validations") || strings.Contains(problem.Detail, "cost") {
			r = uncompilable
		}
		// An expression that costs too much is named in a problem of its own.
		if !strings.Contains(problem.Detail, "contributed to") {
			detail := cmp.Or(problem.Detail, problem.Type.String())
			f := s.Errorf(r, n, "%s: %s", rule.Label(n), shown(s, detail))
			f.IsBackstop = true
		}
	}
}

// isLaterRule finds what the linked code refuses, and older servers do not.
func isLaterRule(s *rule.Subject, detail string) bool {
	// The estimates of cost were far rougher before 1.30.
	return s.Release < 30 && strings.Contains(detail, "cost")
}

// verdicts is by the hash of a CRD, since a repository often has one in several charts or overlays.
var verdicts parallel.Memo[[sha256.Size]byte, field.ErrorList]

// definitionText gives, as JSON, all of a CRD that the verdict depends on. Package builtin has judged the rest of the metadata.
func definitionText(s *rule.Subject) []byte {
	// Descriptions are most of the text, and no rule reads one.
	unread := []string{"description"}
	const rulesOn = 25
	if s.Release < rulesOn {
		unread = append(unread, "x-kubernetes-validations")
	}
	metadata, annotations := s.Node.Get("metadata"), ""
	if approval := metadata.At("annotations", v1.KubeAPIApprovedAnnotation); approval.IsSet() {
		annotations = syntax.Quote(approval.Name()) + ":" + syntax.Quote(approval.Str())
	}
	text := fmt.Appendf(nil, `{"metadata":{"name":%s,"annotations":{%s}}`, syntax.Quote(metadata.Get("name").Str()), annotations)
	if spec := s.Node.Get("spec"); spec != nil {
		text = appendWithout(append(text, `,"spec":`...), spec, unread, plainProperties(s.Node))
	}
	return append(text, '}')
}

// validate finds nothing in a CRD that does not decode.
func validate(text []byte) field.ErrorList {
	var written v1.CustomResourceDefinition
	var crd apiextensions.CustomResourceDefinition
	if json.Unmarshal(text, &written) != nil {
		return nil
	}
	v1.SetObjectDefaults_CustomResourceDefinition(&written)
	if v1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(&written, &crd, nil) != nil {
		return nil
	}
	return validation.ValidateCustomResourceDefinition(context.Background(), &crd)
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
		isKeyword := slices.Contains(keywords, child.Name()) && child.Kind != syntax.Map
		if isKeyword || properties[child] {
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

// writtenPath turns a path in the server's own form, which has what all versions share at the top, into that of the file.
func writtenPath(path string) string {
	return strings.NewReplacer(
		"spec.validation", "spec.versions[0].schema",
		"spec.subresources", "spec.versions[0].subresources",
		"spec.additionalPrinterColumns", "spec.versions[0].additionalPrinterColumns",
		"spec.selectableFields", "spec.versions[0].selectableFields",
		"spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig",
	).Replace(path)
}
