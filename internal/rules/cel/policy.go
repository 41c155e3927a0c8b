package cel

import (
	"context"
	"errors"
	"slices"
	"strings"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
	admission "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Policy is the expressions of a ValidatingAdmissionPolicy. It is safe for concurrent use.
type Policy struct {
	conditions, validations, messages []compiled
	// variables is nil where it has none.
	variables *admission.CompositedCompiler
	// refused has the expressions that do not compile.
	refused []compiled
}

// compiled is one expression, with its text.
type compiled struct {
	admission.CompilationResult
	text *syntax.Node
}

// CompilePolicy takes the spec of one. It gives nil where the server would refuse that.
func CompilePolicy(spec *syntax.Node) *Policy {
	if p := compilePolicy(spec); p.refused == nil {
		return p
	}
	return nil
}

func compilePolicy(spec *syntax.Node) *Policy {
	options := admission.OptionalVariableDeclarations{HasParams: spec.Get("paramKind").IsSet(), HasAuthorizer: true}
	p, compiler := new(Policy), plainCompiler(options.HasParams)
	p.conditions = compileAll(compiler, options, spec.Get("matchConditions"), "expression", celgo.BoolType)

	var variables []compiled
	if spec.Get("variables").Len() > 0 {
		p.variables = compilerWithVariables(options.HasParams)
		compiler = p.variables
	}
	for variable := range spec.Get("variables").Children() {
		text := variable.Get("expression")
		named := expression{variable.Get("name").Str(), text.Str(), []*celgo.Type{celgo.AnyType, celgo.DynType}}
		variables = append(variables, compiled{p.variables.CompileAndStoreVariable(named, options, environment.StoredExpressions), text})
	}

	p.validations = compileAll(compiler, options, spec.Get("validations"), "expression", celgo.BoolType)
	annotations := compileAll(compiler, options, spec.Get("auditAnnotations"), "valueExpression", celgo.StringType, celgo.NullType)
	options.HasAuthorizer = false
	p.messages = compileAll(compiler, options, spec.Get("validations"), "messageExpression", celgo.StringType)
	p.refused = refusedAmong(slices.Concat(p.conditions, variables, p.validations, annotations, p.messages))
	return p
}

// Request has the variables of a policy.
type Request struct{ Object, OldObject, Params, Namespace, Attributes Document }

// Failure is an expression that does not let a request through, whatever its unknown values are.
type Failure struct {
	Expression *syntax.Node
	// Path leads to the field of the object that is to blame, which may be absent.
	Path []string
	// Message is what a messageExpression has made, or "". Err is set where the expression has no result. Both may quote any value.
	Message string
	Err     error
}

// Evaluate gives each that fails. The policy's failurePolicy has yet to be applied to those with an error.
func (p *Policy) Evaluate(request Request) (failures []Failure, isCutShort bool) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	e := &evaluation{Policy: p, Request: request, ctx: ctx}

	for _, condition := range p.conditions {
		switch result := e.run(condition, nil); {
		case result.isUnknown, result.value == types.False:
			return nil, ctx.Err() != nil
		case result.err != nil:
			failures = []Failure{{Expression: condition.text, Path: e.blame(condition, result), Err: result.err}}
		}
	}
	if failures != nil {
		return failures, false
	}

	for _, validation := range p.validations {
		if result := e.run(validation, nil); result.fails() {
			failures = append(failures, Failure{validation.text, e.blame(validation, result), e.messageOf(validation), result.err})
		}
	}
	return failures, ctx.Err() != nil
}

type evaluation struct {
	*Policy
	Request
	ctx context.Context //nolint:containedctx // it is that of one request
}

// result has a value or an error.
type result struct {
	*reading
	value ref.Val
	err   error
}

func (r result) fails() bool { return !r.isUnknown && r.value != types.True }

// run works out each variable anew, since the reads behind one count for each expression that uses it.
func (e *evaluation) run(c compiled, hidden map[string]bool) result {
	r := &reading{object: &e.Object, hidden: hidden}
	bindings := map[string]any{
		admission.ObjectVarName: r.of(&e.Object), admission.OldObjectVarName: r.of(&e.OldObject), admission.ParamsVarName: r.of(&e.Params),
		admission.NamespaceVarName: r.of(&e.Namespace), admission.RequestVarName: r.of(&e.Attributes),
		admission.AuthorizerVarName: r.unknown, admission.RequestResourceAuthorizerVarName: r.unknown,
	}
	activation, _ := interpreter.NewActivation(bindings) // it takes any map
	if e.variables != nil {
		bindings[admission.VariableVarName] = e.variables.CreateContext(e.ctx).Variables(activation)
	}

	value, _, err := c.Program.ContextEval(e.ctx, activation)
	// Our values do not cost quite what the server's do.
	_, isTooDear := errors.AsType[interpreter.EvalCancelledError](err)
	isTooDear = isTooDear || err != nil && strings.Contains(err.Error(), "cost limit exceeded")
	r.isUnknown = r.isUnknown || isTooDear || e.ctx.Err() != nil
	return result{r, value, err}
}

// maxSuspects bounds the runs that finding the culprit takes.
const maxSuspects = 64

// blame leaves out each item of a list that the failure can do without, and gives what is then read last.
func (e *evaluation) blame(c compiled, failed result) []string {
	hidden := map[string]bool{}
	for _, item := range slices.Backward(failed.items) {
		if hidden[item.key()] {
			continue
		}
		hidden[item.key()] = true
		without := e.run(c, hidden)
		if without.fails() && (without.err == nil) == (failed.err == nil) {
			failed = without
		} else {
			delete(hidden, item.key())
		}
	}
	if failed.last == nil {
		return nil
	}
	return failed.last.path()
}

func (e *evaluation) messageOf(validation compiled) string {
	for _, message := range e.messages {
		if message.text.Parent != validation.text.Parent {
			continue
		}
		if result := e.run(message, nil); !result.isUnknown && result.err == nil {
			text, _ := result.value.Value().(string)
			return text
		}
	}
	return ""
}
