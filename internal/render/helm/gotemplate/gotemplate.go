// Package gotemplate reads Go templates as Helm does, and says what their actions refer to.
package gotemplate

import (
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

// Parse gives a file's own tree under its name, and those of its defines under theirs.
func Parse(name, text string) (map[string]*parse.Tree, error) {
	trees := map[string]*parse.Tree{}
	tree := parse.New(name)
	tree.Mode = parse.SkipFuncCheck
	_, err := tree.Parse(text, "", "", trees)
	return trees, err
}

// Ref is such as .Values.image.tag or $port.name.
type Ref struct {
	// Base is "." or a variable.
	Base string
	Keys []string
}

// IsOfContext reports whether it starts with one of Helm's own objects.
func (r Ref) IsOfContext() bool { return len(r.Keys) > 0 && IsContextKey(r.Keys[0]) }

// IsContextKey reports whether a key is that of one of those.
func IsContextKey(key string) bool {
	return slices.Contains([]string{"Values", "Release", "Chart", "Capabilities", "Files", "Template"}, key)
}

// RefOf reads a node that is nothing but a reference. It sees through parentheses, and through index and get with literal keys.
func RefOf(node parse.Node) (Ref, bool) {
	switch n := node.(type) {
	case *parse.DotNode:
		return Ref{Base: "."}, true
	case *parse.FieldNode:
		return Ref{".", Keys(n.Ident)}, true
	case *parse.VariableNode:
		return Ref{n.Ident[0], Keys(n.Ident[1:])}, true
	case *parse.ChainNode:
		ref, ok := RefOf(n.Node)
		return Ref{ref.Base, Keys(slices.Concat(ref.Keys, n.Field))}, ok
	case *parse.PipeNode:
		if n != nil && len(n.Cmds) == 1 {
			return RefOf(n.Cmds[0])
		}
	case *parse.CommandNode:
		return refOfCommand(n)
	}
	return Ref{}, false
}

// Keys takes the methods of Helm's values out of a reference, so that their result stands for all values.
func Keys(names []string) (keys []string) {
	keys = slices.Grow(keys, len(names))
	for i, name := range names {
		isMethod := i > 0 && names[i-1] == "Values" && slices.Contains([]string{"AsMap", "YAML", "Table", "PathValue"}, name)
		if !isMethod {
			keys = append(keys, name)
		}
	}
	return keys
}

func refOfCommand(command *parse.CommandNode) (Ref, bool) {
	if len(command.Args) == 1 {
		return RefOf(command.Args[0])
	}
	if name := Function(command); name != "index" && name != "get" {
		return Ref{}, false
	}
	ref, ok := RefOf(command.Args[1])
	for _, arg := range command.Args[2:] {
		switch key := arg.(type) {
		case *parse.StringNode:
			ref.Keys = append(slices.Clip(ref.Keys), key.Text)
		case *parse.NumberNode:
			ref.Keys = append(slices.Clip(ref.Keys), key.Text)
		default:
			return Ref{}, false
		}
	}
	return ref, ok
}

// Function gives the name of the function that a command calls, or "".
func Function(command *parse.CommandNode) string {
	if name, ok := command.Args[0].(*parse.IdentifierNode); ok {
		return name.Ident
	}
	return ""
}

// Call gives the last function of a pipeline with its arguments, of which what is piped into it is the last. It gives "" for any other node.
func Call(node parse.Node) (function string, args []parse.Node) {
	pipe, isPipe := node.(*parse.PipeNode)
	if !isPipe {
		return "", nil
	}
	last := len(pipe.Cmds) - 1
	args = slices.Clip(pipe.Cmds[last].Args[1:])
	if last > 0 {
		args = append(args, &parse.PipeNode{NodeType: parse.NodePipe, Cmds: pipe.Cmds[:last]})
	}
	if len(args) == 0 && pipe.Cmds[last].Args[0].Type() == parse.NodePipe {
		return Call(pipe.Cmds[last].Args[0])
	}
	return Function(pipe.Cmds[last]), args
}

// PipeOf gives that of an action or a branch, or nil.
func PipeOf(node parse.Node) *parse.PipeNode {
	switch n := node.(type) {
	case *parse.ActionNode:
		return n.Pipe
	case *parse.TemplateNode:
		return n.Pipe
	case *parse.BranchNode:
		return n.Pipe
	}
	if branch := BranchOf(node); branch != nil {
		return branch.Pipe
	}
	return nil
}

// Argument gives what an action hands to the first define that it calls, or nil.
func Argument(node parse.Node) (argument parse.Node) {
	pipe := PipeOf(node)
	if node.Type() == parse.NodeTemplate && pipe != nil {
		return pipe
	}
	walk(pipe, func(part parse.Node) bool {
		if command, isCommand := part.(*parse.CommandNode); isCommand && argument == nil && Function(command) == "include" && len(command.Args) == 3 {
			argument = command.Args[2]
		}
		return true
	})
	return argument
}

// ContextFields gives the references in a pipeline such as .Values.a, which need the dot to be the chart's own.
func ContextFields(pipe *parse.PipeNode) (fields []*parse.FieldNode) {
	walk(pipe, func(part parse.Node) bool {
		if field, isField := part.(*parse.FieldNode); isField && len(field.Ident) > 1 && IsContextKey(field.Ident[0]) {
			fields = append(fields, field)
		}
		return true
	})
	return fields
}

// Refs lists all references in a pipeline.
func Refs(node parse.Node) (refs []Ref) {
	walk(node, func(part parse.Node) bool {
		ref, isRef := RefOf(part)
		if isRef {
			refs = append(refs, ref)
		}
		return !isRef
	})
	return refs
}

// Strings lists the literal ones in a pipeline.
func Strings(node parse.Node) (texts []string) {
	walk(node, func(part parse.Node) bool {
		if literal, isString := part.(*parse.StringNode); isString {
			texts = append(texts, literal.Text)
		}
		return true
	})
	return texts
}

// Calls reports whether a pipeline has a function in it.
func Calls(node parse.Node, function string) (calls bool) {
	walk(node, func(part parse.Node) bool {
		name, isName := part.(*parse.IdentifierNode)
		calls = calls || isName && name.Ident == function
		return true
	})
	return calls
}

// walk visits a pipeline and its parts. It goes into those for which the visit gives true.
func walk(node parse.Node, visit func(parse.Node) bool) {
	if !visit(node) {
		return
	}
	switch n := node.(type) {
	case *parse.ChainNode:
		walk(n.Node, visit)
	case *parse.CommandNode:
		for _, arg := range n.Args {
			walk(arg, visit)
		}
	case *parse.PipeNode:
		for i := 0; n != nil && i < len(n.Cmds); i++ {
			walk(n.Cmds[i], visit)
		}
	}
}

// Writes reports whether a function changes the dictionary that is its first argument.
func Writes(function string) bool {
	return function == "set" || strings.Contains(strings.ToLower(function), "merge")
}

// Filled lists the variables whose dictionaries a pipeline changes in place, and says whether it changes one below the dot.
func Filled(pipe *parse.PipeNode) (variables []string, changesShared bool) {
	for i := 0; pipe != nil && i < len(pipe.Cmds); i++ {
		command := pipe.Cmds[i]
		if !Writes(Function(command)) || len(command.Args) < 2 {
			continue
		}
		ref, isPlain := RefOf(command.Args[1])
		switch {
		case !isPlain:
		case ref.Base == "." || ref.Base == "$":
			changesShared = true
		default:
			variables = append(variables, ref.Base)
		}
	}
	return variables, changesShared
}

// Extent gives the offsets of the "{{" and after the "}}" of the action whose pipeline starts at an offset.
func Extent(text string, offset int) (start, end int) {
	start = max(strings.LastIndex(text[:offset], "{{"), 0)
	for end = offset; end < len(text); end++ {
		if strings.HasPrefix(text[end:], "}}") {
			return start, end + len("}}")
		}
		if strings.IndexByte("\"`'", text[end]) >= 0 {
			literal, _ := strconv.QuotedPrefix(text[end:]) // the parser has taken it
			end += max(len(literal)-1, 0)
		}
	}
	return start, len(text)
}

// Pipeline gives the offsets of what is between an action's delimiters, without trim marks and spaces.
func Pipeline(action string) (start, end int) {
	inside := strings.TrimSuffix(action, "}}")
	if strings.HasSuffix(inside, " -") {
		inside = strings.TrimSuffix(inside, "-")
	}
	inside = strings.TrimRight(inside, " \t\r\n")
	rest := strings.TrimPrefix(strings.TrimPrefix(inside, "{{"), "- ")
	return len(inside) - len(strings.TrimLeft(rest, " \t\r\n")), len(inside)
}
