package cel

import (
	"strings"
	"sync"

	celgo "github.com/google/cel-go/cel"
	resourceapi "k8s.io/api/resource/v1"
	admission "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	devices "k8s.io/dynamic-resource-allocation/cel"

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
		compilePolicy(s, spec)
	case "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration":
		const matchConditionsOn = 28
		for hook := range s.Node.Get("webhooks").Children() {
			if conditions := hook.Get("matchConditions"); conditions != nil && s.Release >= matchConditionsOn {
				compileAll(s, plainCompiler(), admission.OptionalVariableDeclarations{HasAuthorizer: true}, conditions, "expression", celgo.BoolType)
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

// isDeviceSelector matches the text at selectors[].cel.expression.
func isDeviceSelector(n *syntax.Node) bool {
	isExpression := n.Kind == syntax.String && n.Name() == "expression" && n.Parent.Name() == "cel"
	return isExpression && n.Parent.Parent.Parent.Name() == "selectors"
}

func baseEnvironment() *environment.EnvSet {
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion())
}

var plainCompiler = sync.OnceValue(func() admission.Compiler { return admission.NewCompiler(baseEnvironment()) })

// expression is one as the server's compiler takes it.
type expression struct {
	name, text string
	types      []*celgo.Type
}

func (e expression) GetName() string            { return e.name }
func (e expression) GetExpression() string      { return e.text }
func (e expression) ReturnTypes() []*celgo.Type { return e.types }

func compilePolicy(s *rule.Subject, spec *syntax.Node) {
	options := admission.OptionalVariableDeclarations{HasParams: spec.Get("paramKind").IsSet(), HasAuthorizer: true}
	compileAll(s, plainCompiler(), options, spec.Get("matchConditions"), "expression", celgo.BoolType)
	compiler := plainCompiler()
	if spec.Get("variables").Len() > 0 {
		composited, err := admission.NewCompositedCompiler(baseEnvironment())
		if err != nil {
			return // the environment is the library's own
		}
		for variable := range spec.Get("variables").Children() {
			text := variable.Get("expression")
			named := expression{variable.Get("name").Str(), text.Str(), []*celgo.Type{celgo.AnyType, celgo.DynType}}
			result := composited.CompileAndStoreVariable(named, options, environment.StoredExpressions)
			if result.Error != nil && text != nil {
				refuse(s, text, result.Error.Detail)
			}
		}
		compiler = composited
	}
	compileAll(s, compiler, options, spec.Get("validations"), "expression", celgo.BoolType)
	compileAll(s, compiler, options, spec.Get("auditAnnotations"), "valueExpression", celgo.StringType, celgo.NullType)
	options.HasAuthorizer = false
	compileAll(s, compiler, options, spec.Get("validations"), "messageExpression", celgo.StringType)
}

func compileAll(s *rule.Subject, compiler admission.Compiler, options admission.OptionalVariableDeclarations, list *syntax.Node, key string, types ...*celgo.Type) {
	for item := range list.Children() {
		text := item.Get(key)
		if text.Str() == "" {
			continue
		}
		result := compiler.CompileCELExpression(expression{text: text.Text, types: types}, options, environment.StoredExpressions)
		if result.Error != nil {
			refuse(s, text, result.Error.Detail)
		}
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
