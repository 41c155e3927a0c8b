package cel

import (
	"crypto/sha256"
	"strings"

	celgo "github.com/google/cel-go/cel"
	resourceapi "k8s.io/api/resource/v1"
	admission "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	devices "k8s.io/dynamic-resource-allocation/cel"

	"github.com/kubetrue/kubetrue/internal/parallel"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var uncompilable = &rule.Rule{
	Name:    "cel-expression",
	Summary: "A CEL expression does not compile, gives the wrong type, or may cost too much",
	Problem: "This is about the rules of a CRD, admission policies, match conditions and device selectors. The message is the server's. " +
		"All functions of the newest release count as known.",
	Server: "Refuses the object with 422.",
	Example: rule.Example{
		Before: deviceClass("device.driver"), After: deviceClass("device.driver == 'example.com'"),
	},
}

func deviceClass(expression string) string {
	return rule.Manifest("resource.k8s.io/v1", "DeviceClass", "spec:", "  selectors:", "  - cel:", "      expression: "+expression)
}

// compileExpressions is for the built-in kinds that hold some.
func compileExpressions(s *rule.Subject) {
	spec := s.Node.Get("spec")
	switch s.Kind {
	case "CustomResourceDefinition":
		judgeDefinition(s)
	case "ValidatingAdmissionPolicy":
		judgePolicy(s, spec)
	case "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration":
		const matchConditionsOn = 28
		for hook := range s.Node.Get("webhooks").Children() {
			if conditions := hook.Get("matchConditions"); conditions != nil && s.Release >= matchConditionsOn {
				options := admission.OptionalVariableDeclarations{HasAuthorizer: true}
				refuseAll(s, refusedAmong(compileAll(plainCompiler(false), options, conditions, "expression", celgo.BoolType)))
			}
		}
	case "DeviceClass", "ResourceClaim", "ResourceClaimTemplate":
		for n := range spec.All() {
			if isDeviceSelector(n) {
				compileSelector(s, n)
			}
		}
	}
}

// refusal is an expression that does not compile, by the way to it from the spec.
type refusal struct {
	steps  []string
	detail string
}

// refusals is by the hash of a policy's spec, since one is judged again for each copy and each overlay.
var refusals parallel.Memo[[sha256.Size]byte, []refusal]

func judgePolicy(s *rule.Subject, spec *syntax.Node) {
	compile := func() (all []refusal) {
		for _, c := range compilePolicy(spec).refused {
			r := refusal{detail: c.Error.Detail}
			for _, step := range syntax.StepsTo(c.text)[len(syntax.StepsTo(spec)):] {
				r.steps = append(r.steps, strings.Clone(step)) // it outlives the document
			}
			all = append(all, r)
		}
		return all
	}
	for _, r := range refusals.Value(sha256.Sum256(spec.AppendCanonical(nil)), compile) {
		refuse(s, spec.Follow(r.steps), r.detail)
	}
}

// isDeviceSelector matches the text at selectors[].cel.expression.
func isDeviceSelector(n *syntax.Node) bool {
	isExpression := n.Kind == syntax.String && n.Name() == "expression" && n.Parent.Name() == "cel"
	return isExpression && n.Parent.Parent.Parent.Name() == "selectors"
}

// expression is one as the server's compiler takes it.
type expression struct {
	name, text string
	types      []*celgo.Type
}

func (e expression) GetName() string            { return e.name }
func (e expression) GetExpression() string      { return e.text }
func (e expression) ReturnTypes() []*celgo.Type { return e.types }

// compileAll takes the expression under a key of each item that has one.
func compileAll(compiler admission.Compiler, options admission.OptionalVariableDeclarations, list *syntax.Node, key string, types ...*celgo.Type) (all []compiled) {
	for item := range list.Children() {
		if text := item.Get(key); text.Str() != "" {
			all = append(all, compiled{compiler.CompileCELExpression(expression{text: text.Text, types: types}, options, environment.StoredExpressions), text})
		}
	}
	return all
}

func refusedAmong(all []compiled) (refused []compiled) {
	for _, c := range all {
		if c.Error != nil && c.text != nil {
			refused = append(refused, c)
		}
	}
	return refused
}

func refuseAll(s *rule.Subject, refused []compiled) {
	for _, c := range refused {
		refuse(s, c.text, c.Error.Detail)
	}
}

func compileSelector(s *rule.Subject, text *syntax.Node) {
	result := devices.GetCompiler(devices.Features{EnableConsumableCapacity: true}).CompileCELExpression(text.Text, devices.Options{})
	if result.Error != nil {
		refuse(s, text, result.Error.Detail)
	} else if result.MaxCost > resourceapi.CELSelectorExpressionMaxCost {
		refuse(s, text, "it may cost more than the limit")
	}
}

func refuse(s *rule.Subject, n *syntax.Node, detail string) {
	s.Errorf(uncompilable, n, "%s: %s", rule.Label(n), shown(s, detail))
}

// shown gives the first line of one of the server's messages, which may quote the object.
func shown(s *rule.Subject, detail string) string {
	if s.Node.IsSecret() {
		return "the server refuses it, in words that may hold a secret"
	}
	detail, _, _ = strings.Cut(strings.Replace(detail, "ERROR: <input>:", "at ", 1), "\n")
	return syntax.Clip(detail, maxMessage)
}
