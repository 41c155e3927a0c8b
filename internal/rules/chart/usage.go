package chart

import (
	"fmt"
	"maps"
	"slices"
	"text/template/parse"

	"github.com/kubetrue/kubetrue/internal/render/helm"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
)

// usage is the values that a chart's templates can read, whichever switches are on.
type usage struct {
	// whole is set where a value goes to a function or a loop, which may read all below it.
	whole bool
	// tested is set where a condition asks only whether it is there.
	tested   bool
	isScope  bool
	children map[string]*usage
}

func (u *usage) keys() map[string]*usage {
	if u == nil {
		return nil
	}
	return u.children
}

func (u *usage) isRead() bool { return u != nil }

func (u *usage) find(path []string) *usage {
	for _, key := range path {
		u = u.keys()[key]
	}
	return u
}

func (u *usage) mark(path []string) *usage {
	for _, key := range path {
		if u.children == nil {
			u.children = map[string]*usage{}
		}
		if u.children[key] == nil {
			u.children[key] = &usage{}
		}
		u = u.children[key]
	}
	return u
}

// takesWhole reports whether a map around a path is taken as a whole. isOpen is the same for all the values of a chart.
func (u *usage) takesWhole(path []string) bool { return u.hasWhole(path, false) }
func (u *usage) isOpen(path []string) bool     { return u.hasWhole(path, true) }

func (u *usage) hasWhole(path []string, ofScope bool) bool {
	for i := range path {
		above := u.find(path[:i])
		if above != nil && above.whole && above.isScope == ofScope {
			return true
		}
	}
	return false
}

func (j *judge) usage() *usage {
	var paths [][]string
	for _, scope := range j.Scopes() {
		paths = append(paths, scope.Path)
	}
	return helm.Memo(j.Rendering, fmt.Sprint("usage ", paths), func() *usage { return readUsage(j.Chart(), j.Scopes()) })
}

func readUsage(root *helm.Chart, scopes []helm.Scope) *usage {
	r := usageReader{root: &usage{}, defines: map[string][]*parse.Tree{}}
	own := map[*helm.Chart][]*parse.Tree{}
	for _, c := range root.Tree() {
		for template := range c.Templates() {
			trees, _ := gotemplate.Parse("", template.Text) // the chart has rendered
			for name, tree := range trees {
				if name == "" {
					own[c] = append(own[c], tree)
				} else {
					r.defines[name] = append(r.defines[name], tree)
				}
			}
		}
	}
	for _, scope := range scopes {
		r.scope, r.visited = scope.Path, map[string]bool{}
		r.root.mark(scope.Path).isScope = true
		for _, tree := range own[scope.Chart] {
			r.list(tree.Root, bindings{})
		}
		// Any define may be included from any chart, by a name that is only known then.
		for name := range r.defines {
			r.include(name, nil)
		}
	}
	return r.root
}

type usageReader struct {
	root    *usage
	defines map[string][]*parse.Tree
	scope   []string
	visited map[string]bool
}

// binding is a place in the values, or nil for anything else.
type binding *[]string

// bindings has the dot and the variables.
type bindings map[string]binding

func (r *usageReader) resolve(ref gotemplate.Ref, known bindings) binding {
	if i := slices.Index(ref.Keys, "Values"); i >= 0 {
		scope := r.scope
		if i >= 2 && ref.Keys[i-2] == "Subcharts" {
			scope = append(slices.Clip(scope), ref.Keys[i-1])
		}
		return new(slices.Concat(scope, ref.Keys[i+1:]))
	}
	if base := known[ref.Base]; base != nil {
		return new(slices.Concat(*base, ref.Keys))
	}
	return nil
}

func (r *usageReader) use(b binding, whole bool) {
	if b != nil {
		used := r.root.mark(*b)
		used.whole = used.whole || whole
	}
}

func (r *usageReader) noteTest(b binding) {
	if b != nil {
		r.root.mark(*b).tested = true
	}
}

func (r *usageReader) include(name string, dot binding) {
	const deepest = 16
	key := name
	if dot != nil {
		key = fmt.Sprint(name, *dot)
	}
	if dot != nil && (len(*dot) > deepest || r.defines[name] == nil) {
		r.use(dot, true)
	} else if !r.visited[key] {
		r.visited[key] = true
		for _, tree := range r.defines[name] {
			r.list(tree.Root, bindings{".": dot, "$": dot})
		}
	}
}

func (r *usageReader) list(list *parse.ListNode, known bindings) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.ActionNode:
			onlyDeclares := len(n.Pipe.Decl) > 0 && !n.Pipe.IsAssign
			r.use(r.pipe(n.Pipe, known), !onlyDeclares)
		case *parse.TemplateNode:
			r.include(n.Name, r.pipe(n.Pipe, known))
		case *parse.IfNode:
			r.test(n.Pipe, known)
			r.branches(&n.BranchNode, known, known["."])
		case *parse.WithNode:
			r.branches(&n.BranchNode, known, r.pipe(n.Pipe, known))
		case *parse.RangeNode:
			r.use(r.pipe(n.Pipe, known), true)
			r.branches(&n.BranchNode, known, nil)
		}
	}
}

func (r *usageReader) branches(n *parse.BranchNode, known bindings, dot binding) {
	inner := maps.Clone(known)
	inner["."] = dot
	r.list(n.List, inner)
	r.list(n.ElseList, maps.Clone(known))
}

// pipe gives the value that a pipeline just names. All that goes into a function is taken as a whole.
func (r *usageReader) pipe(pipe *parse.PipeNode, known bindings) (result binding) {
	if pipe == nil {
		return nil
	}
	if ref, isPlain := gotemplate.RefOf(pipe); isPlain {
		result = r.resolve(ref, known)
		r.use(result, false)
	} else {
		for _, command := range pipe.Cmds {
			r.command(command, known)
		}
	}
	for _, variable := range pipe.Decl {
		known[variable.Ident[0]] = result
	}
	return result
}

func (r *usageReader) command(command *parse.CommandNode, known bindings) {
	if gotemplate.Function(command) == "include" && len(command.Args) == 3 {
		name, isNamed := command.Args[1].(*parse.StringNode)
		if ref, isPlain := gotemplate.RefOf(command.Args[2]); isNamed && isPlain {
			dot := r.resolve(ref, known)
			r.use(dot, false)
			r.include(name.Text, dot)
			return
		}
	}
	for _, ref := range gotemplate.Refs(command) {
		r.use(r.resolve(ref, known), true)
	}
}

// test is for a condition, which looks at a value and not into it.
func (r *usageReader) test(pipe *parse.PipeNode, known bindings) {
	if ref, isPlain := gotemplate.RefOf(pipe); isPlain {
		r.noteTest(r.resolve(ref, known))
	}
	if len(pipe.Cmds) != 1 || len(pipe.Decl) > 0 {
		r.pipe(pipe, known)
		return
	}
	command := pipe.Cmds[0]
	function := gotemplate.Function(command)
	if !slices.Contains([]string{"and", "or", "not", "empty", "kindIs", "hasKey"}, function) {
		r.pipe(pipe, known)
		return
	}
	isLogic := function == "and" || function == "or" || function == "not"
	for _, arg := range command.Args[1:] {
		ref, isPlain := gotemplate.RefOf(arg)
		inner, isPipe := arg.(*parse.PipeNode)
		key, isLiteralKey := command.Args[len(command.Args)-1].(*parse.StringNode)
		switch {
		case isPlain && function == "hasKey" && isLiteralKey:
			entry := gotemplate.Ref{Base: ref.Base, Keys: append(slices.Clip(ref.Keys), key.Text)}
			r.use(r.resolve(entry, known), false)
		case isPlain && isLogic:
			r.noteTest(r.resolve(ref, known))
		case isPlain:
			r.use(r.resolve(ref, known), function == "hasKey")
		case isPipe:
			r.test(inner, known)
		default:
			r.command(&parse.CommandNode{Args: []parse.Node{arg}}, known)
		}
	}
}
