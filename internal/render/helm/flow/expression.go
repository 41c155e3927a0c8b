package flow

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
)

// argument is one of a function's. Its node is nil where a pipe hands it over.
type argument struct {
	shape
	node parse.Node
}

// key gives the argument as that of an entry.
func (a argument) key() string {
	switch n := a.node.(type) {
	case *parse.StringNode:
		return n.Text
	case *parse.NumberNode:
		return n.Text
	}
	return Any
}

func all(args []argument) (s shape) {
	for _, a := range args {
		s = append(s, a.shape...)
	}
	return join(s)
}

func (w *walker) pipe(pipe *parse.PipeNode) (result shape) {
	for i := 0; pipe != nil && i < len(pipe.Cmds); i++ {
		var args []argument
		for _, node := range pipe.Cmds[i].Args[1:] {
			args = append(args, argument{w.value(node), node})
		}
		if i > 0 {
			args = append(args, argument{shape: result})
		}
		result = w.command(pipe.Cmds[i], args)
	}
	return result
}

func (w *walker) value(node parse.Node) shape {
	switch n := node.(type) {
	case *parse.DotNode:
		return *w.variables["."]
	case *parse.FieldNode:
		return w.follow(*w.variables["."], gotemplate.Keys(n.Ident))
	case *parse.VariableNode:
		if held := w.variables[n.Ident[0]]; held != nil {
			return w.follow(*held, gotemplate.Keys(n.Ident[1:]))
		}
	case *parse.ChainNode:
		return w.follow(w.value(n.Node), gotemplate.Keys(n.Field))
	case *parse.PipeNode:
		return w.pipe(n)
	case *parse.StringNode:
		return w.namesOf(n.Text)
	}
	return nil
}

// follow takes any key Values for the chart's, since a context may have come on a way that is not known.
func (w *walker) follow(s shape, keys []string) shape {
	for _, key := range keys {
		s = s.entry(key)
		isTraced := slices.ContainsFunc(s, func(p part) bool { return p.how == Named })
		if key == "Values" && !isTraced {
			s = join(s, context.entry(key))
		}
	}
	w.note(s, Named)
	return s
}

func (w *walker) namesOf(text string) shape {
	if w.defines[text] == nil {
		return nil
	}
	return shape{{how: Called, path: PathOf(text)}}
}

var verb = lazy.Regexp(`%\w`)

// namesLike gives the defines and files whose names have all the literal parts of one that is put together.
func (w *walker) namesLike(node parse.Node) (names shape) {
	pieces := verb().Split(strings.Join(gotemplate.Strings(node), "%s"), -1)
	if strings.Trim(strings.Join(pieces, ""), "./-_") == "" {
		return nil
	}
	// A file that is included for its checksum is deployed by itself too.
	isHashed := strings.Contains(w.define.file.Text[w.site.Start:w.site.End], "sum")
	for _, name := range slices.Sorted(maps.Keys(w.defines)) {
		isLacking := slices.ContainsFunc(pieces, func(piece string) bool { return !strings.Contains("/"+name, piece) })
		if !isLacking && (!isHashed || len(w.Defines(name)) > 0) {
			names = append(names, w.namesOf(name)...)
		}
	}
	return names
}

func (w *walker) command(command *parse.CommandNode, args []argument) shape {
	function := gotemplate.Function(command)
	switch {
	case function == "" && args == nil:
		return w.value(command.Args[0])
	case function == "":
		return w.compute(join(w.value(command.Args[0]), all(args))) // a method, such as .Files.Get
	case args == nil:
		return nil
	}
	if result, looksOnly := w.look(function, args); looksOnly {
		return result
	}
	w.note(all(args), Passed)
	w.guide.takeBy(function, args)
	if gotemplate.Writes(function) {
		return w.write(function, args)
	}
	return w.transform(function, command, args)
}

// look is for the functions that do not take in all of a map.
func (w *walker) look(function string, args []argument) (result shape, isOne bool) {
	first, last := args[0], args[len(args)-1]
	switch function {
	case "include":
		return w.include(first.shape, all(args[1:])), true
	case "index", "get":
		return w.lookUp(first, args[1:]), true
	case "dig":
		fallback := max(len(args)-2, 0)
		return join(w.lookUp(last, args[:fallback]), args[fallback].asFallback()), true
	case "hasKey":
		return join(w.follow(first.shape, []string{last.key()}).as(Inspected), w.compute(all(args[1:]))), true
	case "kindIs", "kindOf", "typeIs", "typeIsLike", "typeOf":
		return last.as(Inspected), true
	case "not", "empty":
		return last.as(Tested), true
	case "and", "or":
		return all(args).asFallback(), true
	}
	return nil, false
}

func (w *walker) lookUp(collection argument, keys []argument) shape {
	steps := make([]string, len(keys))
	for i, a := range keys {
		steps[i] = a.key()
	}
	return join(w.follow(collection.shape, steps), w.compute(all(keys)))
}

func (w *walker) compute(s shape) shape {
	w.note(s, Passed)
	return s.as(Computed)
}

// write is for set and merge, which also change their first argument.
func (w *walker) write(function string, args []argument) shape {
	added := all(args[1:])
	if function == "set" && len(args) == 3 {
		added = join(args[2].under(args[1].key()), args[1].as(Computed))
	}
	if ref, isPlain := gotemplate.RefOf(args[0].node); isPlain {
		nested := added
		for _, key := range slices.Backward(ref.Keys) {
			nested = nested.under(key)
		}
		w.change(ref.Base, nested)
	}
	return join(args[0].shape, added)
}

// never is an arm that no render enters.
var never = execute.Site{File: -1}

func (w *walker) transform(function string, command *parse.CommandNode, args []argument) (result shape) {
	first, last := args[0], args[len(args)-1]
	switch function {
	case "dict":
		for i := 0; i+1 < len(args); i += 2 {
			result = join(result, args[i+1].under(args[i].key()), args[i].as(Computed))
		}
	case "list", "tuple":
		for i, a := range args {
			result = join(result, a.under(strconv.Itoa(i)))
		}
	case "first":
		result = last.entry("0")
	case "last":
		result = last.entry(Any)
	case "deepCopy", "mustDeepCopy", "required":
		result = last.shape
	case "omit", "pick", "unset":
		result = first.shape
	case "default":
		result = join(first.asFallback(), last.shape)
	case "coalesce":
		result = join(first.shape, all(args[1:]).asFallback())
	case "ternary":
		choices := all(args[:len(args)-1])
		result = join(choices.asFallback(), last.as(Computed))
		if len(choices.only(isValue)) > 0 {
			result = append(result, chosen(never, true))
		}
	case "quote", "squote", "toString":
		result = all(args).as(Printed)
	case "tpl":
		for _, p := range first.as(Computed).only(isValue) {
			w.add(Use{Site: w.site, Arm: w.arm, Path: p.path, How: Evaluated})
		}
		result = all(args).as(Computed)
	case "fromYaml", "fromYamlArray", "fromJson":
		result = w.guide.parsed(all(args).as(Computed).tangled())
	case "print", "printf":
		result = join(all(args).as(Computed), w.namesLike(command))
	case "toYaml", "toJson", "indent", "nindent", "trim", "b64enc", "int":
		result = all(args).as(Computed)
	default:
		result = all(args).as(Computed).tangled()
	}
	return result
}
