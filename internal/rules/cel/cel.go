// Package cel runs a CRD's x-kubernetes-validations, and admission policies, through the API
// server's own code. It is a pass of its own, so that the library can do without CEL.
package cel

import (
	"context"
	"strings"
	"sync"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	servercel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/util/json"
	limits "k8s.io/apiserver/pkg/apis/cel"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/update"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

var broken = &rule.Rule{
	Name:    "cel",
	Aside:   true,
	Summary: "A custom resource breaks one of its CRD's x-kubernetes-validations",
	Problem: "The rules run as for a create, after defaults are filled in, and only once the object's types are right. The message is the CRD's. " +
		"A loop over some 15,000 items takes seconds, here and in the server, so there such a rule is cut short with a warning.",
	Server: "Refuses the object with 422.",
	Example: rule.Example{
		CRD: rule.WidgetCRD("properties: {min: {type: integer}, max: {type: integer}}",
			"x-kubernetes-validations: [{rule: self.min <= self.max}]"),
		Before: rule.Widget("min: 5", "max: 2"), After: rule.Widget("min: 2", "max: 5"),
	},
	IsOccasional: true,
}

type program struct {
	schema    *structural.Structural
	validator *servercel.Validator
}

// programs has those of the kinds that were met.
type programs struct{ known sync.Map }

// of gives nil for a kind without rules.
func (all *programs) of(kind *schema.Resource) *program {
	if kind == nil || kind.CEL == "" {
		return nil
	}
	load, _ := all.known.LoadOrStore(kind, sync.OnceValue(func() *program { return compile(withRulesOnly(kind.CEL)) }))
	return load.(func() *program)()
}

// NewPass gives a pass that compiles the rules of each kind when it first meets one.
func NewPass() rule.Pass {
	all := new(programs)
	run := func(s *rule.Subject) {
		if s.Resource != nil && s.Resource.Type.Custom == nil {
			compileExpressions(s)
		}
		if p := all.of(s.Resource); p != nil {
			p.judge(s, all)
		}
	}
	return rule.Pass{Stage: rule.Logic, Run: run, Rules: []*rule.Rule{broken, uncompilable, rule.InvalidValue}}
}

// compile gives nil for a schema that the server would not have taken.
func compile(source []byte) *program {
	var written v1.JSONSchemaProps
	var internal apiextensions.JSONSchemaProps
	if err := json.Unmarshal(source, &written); err != nil {
		return nil
	}
	if err := v1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&written, &internal, nil); err != nil {
		return nil
	}
	structure, err := structural.NewStructural(&internal)
	if err != nil || len(structural.ValidateStructural(nil, structure)) > 0 {
		return nil
	}
	return &program{structure, servercel.NewValidator(structure, true, limits.PerCallLimit)}
}

// withRulesOnly leaves out the parts of a schema that no rule can see, which are most of it.
func withRulesOnly(source string) []byte {
	parser := syntax.Borrow()
	defer parser.Return()
	root, p := parser.JSON(source).Root, pruning{plain: map[*syntax.Node]bool{}, runsRules: true}
	p.mark(root, nil)
	return appendWithout(nil, root, []string{"description"}, p.plain)
}

// complete turns an object into what the server's rules see.
func (p *program) complete(object map[string]any, resource *schema.Resource) map[string]any {
	if object == nil {
		return nil
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object, p.schema)
	defaulting.Default(object, p.schema)
	if resource.IgnoresStatus {
		delete(object, "status")
	}
	return object
}

// decodeObject gives nil for what JSON cannot say. The texts are views of the tree's.
func decodeObject(n *syntax.Node) map[string]any {
	value, err := decodeValue(n)
	if object, isMap := value.(map[string]any); isMap && err == nil {
		return object
	}
	return nil
}

func decodeValue(n *syntax.Node) (value any, err error) {
	switch n.Type() {
	case syntax.String:
		return n.Text, nil
	case syntax.Map:
		entries := make(map[string]any, n.Len())
		for entry := n.First; entry != nil && err == nil; entry = entry.Next {
			if !entry.Key.IsUsableKey() {
				return nil, syntax.ErrNotJSON
			}
			entries[entry.Name()], err = decodeValue(entry)
		}
		return entries, err
	case syntax.List:
		items := make([]any, 0, n.Len())
		for item := n.First; item != nil && err == nil; item = item.Next {
			value, err = decodeValue(item)
			items = append(items, value)
		}
		return items, err
	case syntax.Bool:
		return n.True(), nil
	}
	if whole, isWhole := n.Int(); isWhole && n.Kind == syntax.Int {
		return whole, nil
	}
	var number any
	err = json.Unmarshal([]byte(n.JSON()), &number)
	return number, err
}

func (p *program) judge(s *rule.Subject, all *programs) {
	object := p.complete(decodeObject(s.Node), s.Resource)
	if object == nil {
		return
	}
	metadata, hasMetadata := object["metadata"].(map[string]any)
	if hasMetadata && s.Node.At("metadata", "name").Str() == "" {
		// The server makes up a name before it runs the rules.
		const longestPrefix = 58
		prefix := s.Node.At("metadata", "generateName").Str()
		metadata["name"] = prefix[:min(len(prefix), longestPrefix)] + "xxxxx"
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if loopWork(s.Node) > maxLoopWork {
		cancel() // which ends each loop after its first hundred steps, and lets the other rules run
	}
	problems, _ := p.validator.Validate(ctx, nil, p.schema, object, nil, limits.RuntimeCELCostBudget)
	onCreate := map[string]bool{}
	for _, problem := range problems {
		onCreate[problem.Field+problem.Detail] = true
	}
	if before, after := p.updateOf(s, all); before != nil {
		problems, _ = p.validator.Validate(ctx, nil, p.schema, after, before, limits.RuntimeCELCostBudget)
	}

	if ctx.Err() != nil {
		s.TimeOut()
	}

	places := places{}
	for _, problem := range problems {
		n, r := places.find(s.Node, problem.Field), broken
		if !onCreate[problem.Field+problem.Detail] {
			r = update.Immutable
		}
		switch {
		case strings.HasPrefix(problem.Detail, "rule compile"):
			// That is the CRD's fault, and no cluster has that CRD.
		case ctx.Err() != nil && strings.Contains(problem.Detail, "operation interrupted"):
			s.Warnf(r, n, "%s is too large to run a rule of its CRD on; the server may time out on it", rule.Label(n))
		case s.Node.IsSecret():
			s.Errorf(r, n, "%s breaks a rule of its CRD, whose message may hold a secret", rule.Label(n))
		default:
			oneLine := strings.Join(strings.Fields(problem.Detail), " ")
			s.Errorf(r, n, "%s: %s", rule.Label(n), syntax.Clip(oneLine, maxMessage))
		}
	}
}

// CEL counts a loop's cost in time that grows with the square of its length. The
// server's cost limit does not stop that: it takes 8 seconds over 50,000 items, and accepts them.
const (
	maxLoopWork = 15_000 * 15_000
	// patience ends the loops that loopWork cannot see, such as one over a split string.
	patience = 5 * time.Second
)

const maxMessage = 1024

func loopWork(n *syntax.Node) int64 {
	var work, length int64
	for child := range n.Children() {
		work += loopWork(child)
		length++
	}
	return work + length*length
}
