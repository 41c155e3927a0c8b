package cel

import (
	"fmt"
	"slices"
	"sync"

	celgo "github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/util/version"
	admission "k8s.io/apiserver/pkg/admission/plugin/cel"
	limits "k8s.io/apiserver/pkg/apis/cel"
	servercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/cel/library"

	"github.com/kubetrue/kubetrue/internal/parallel"
)

// The server's NewCompiler builds 24 environments, and again for each policy with variables. This one builds the two that are used.

// environments and plainCompilers are by whether a policy has parameters.
var (
	environments   parallel.Memo[bool, *environment.EnvSet]
	plainCompilers parallel.Memo[bool, admission.Compiler]
)

// environmentOf follows createEnvForOpts, but for the authorizer.
func environmentOf(hasParams bool) *environment.EnvSet {
	return environments.Value(hasParams, func() *environment.EnvSet {
		namespace, request := admission.BuildNamespaceType(), admission.BuildRequestType()
		variables := []celgo.EnvOption{
			celgo.Variable(admission.ObjectVarName, celgo.DynType), celgo.Variable(admission.OldObjectVarName, celgo.DynType),
			celgo.Variable(admission.NamespaceVarName, namespace.CelType()), celgo.Variable(admission.RequestVarName, request.CelType()),
		}
		if hasParams {
			variables = append(variables, celgo.Variable(admission.ParamsVarName, celgo.DynType))
		}
		own := environment.VersionedOptions{IntroducedVersion: version.MajorMinor(1, 0), EnvOptions: variables, DeclTypes: []*servercel.DeclType{namespace, request}}
		extended, _ := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).Extend(own, environment.StrictCostOpt) // no input has a part in it
		return extended
	})
}

func plainCompiler(hasParams bool) admission.Compiler {
	return plainCompilers.Value(hasParams, func() admission.Compiler { return newCompiler(environmentOf(hasParams).StoredExpressionsEnv()) })
}

// compilerWithVariables is for one policy, since it learns the types of those.
func compilerWithVariables(hasParams bool) *admission.CompositedCompiler {
	// Neither call can fail with the library's own environment.
	composited, _ := admission.NewCompositedCompilerForTypeChecking(environmentOf(hasParams))
	env, _ := composited.Env(environment.StoredExpressions)
	composited.Compiler = newCompiler(env)
	return composited
}

type compiler struct {
	env            *celgo.Env
	withAuthorizer func() (*celgo.Env, error)
}

func newCompiler(env *celgo.Env) compiler {
	return compiler{env, sync.OnceValues(func() (*celgo.Env, error) {
		return env.Extend(
			celgo.Variable(admission.AuthorizerVarName, library.AuthorizerType),
			celgo.Variable(admission.RequestResourceAuthorizerVarName, library.ResourceCheckType),
		)
	})}
}

// CompileCELExpression refuses in the server's words.
func (c compiler) CompileCELExpression(e admission.ExpressionAccessor, options admission.OptionalVariableDeclarations, _ environment.Type) admission.CompilationResult {
	result := admission.CompilationResult{ExpressionAccessor: e}
	var err error
	if result.Program, result.OutputType, err = c.compile(e, options); err != nil {
		result.Error = &servercel.Error{Type: servercel.ErrorTypeInvalid, Detail: err.Error()}
	}
	return result
}

func (c compiler) compile(e admission.ExpressionAccessor, options admission.OptionalVariableDeclarations) (_ celgo.Program, _ *celgo.Type, err error) {
	env := c.env
	if options.HasAuthorizer {
		if env, err = c.withAuthorizer(); err != nil {
			return nil, nil, err
		}
	}
	checked, issues := env.Compile(e.GetExpression())
	if issues != nil {
		return nil, nil, fmt.Errorf("compilation failed: %s", issues)
	}

	got, wanted := checked.OutputType(), e.ReturnTypes()
	fits := func(t *celgo.Type) bool { return got.IsExactType(t) || celgo.AnyType.IsExactType(t) }
	switch {
	case slices.ContainsFunc(wanted, fits):
	case len(wanted) == 1:
		return nil, nil, fmt.Errorf("must evaluate to %v but got %v", wanted[0], got)
	default:
		return nil, nil, fmt.Errorf("must evaluate to one of %v but got %v", wanted, got)
	}
	program, err := env.Program(checked, celgo.InterruptCheckFrequency(limits.CheckFrequency))
	if err != nil {
		return nil, nil, fmt.Errorf("program instantiation failed: %w", err)
	}
	return program, got, nil
}
