package execute

import (
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/kubetrue/kubetrue/internal/lazy"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
)

// This file rewrites the trees, so that each text and action tells where it prints, and no unknown value picks an arm.

// The functions that only rewritten trees call.
const (
	atSite     = "_at"
	watch      = "_watch"
	settle     = "_settle"
	test       = "_test"
	wasSkipped = "_skipped"
	standIn    = "_standIn"
)

// watched has the built-in functions that would take an unknown value for a text like any other.
var watched = []string{"and", "not", "eq", "ne", "lt", "le", "gt", "ge", "len", "index", "slice", "urlquery", "html", "js"}

// choice is an if, a with or a range.
type choice = *parse.BranchNode

type rewriter struct {
	*run
	text       string
	isRecorded bool
}

func (r *run) instrumentNew(set *template.Template, done map[*parse.Tree]bool, text string, isRecorded bool) {
	for _, t := range set.Templates() {
		if t.Tree != nil && !done[t.Tree] {
			done[t.Tree] = true
			rewriter{r, text, isRecorded}.list(t.Root)
		}
	}
}

func (w rewriter) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	var nodes []parse.Node
	for _, node := range list.Nodes {
		if w.isRecorded {
			w.sites = append(w.sites, w.siteOf(node))
			nodes = append(nodes, &parse.ActionNode{NodeType: parse.NodeAction, Pipe: pipeOf(call(atSite, number(len(w.sites)-1)))})
		}
		nodes = append(nodes, node)
		switch n := node.(type) {
		case *parse.ActionNode:
			endPipe(n.Pipe)
		case *parse.TemplateNode:
			endPipe(n.Pipe)
		case *parse.IfNode:
			w.branch(&n.BranchNode)
		case *parse.WithNode:
			w.branch(&n.BranchNode)
		case *parse.RangeNode:
			w.branch(&n.BranchNode)
		}
	}
	list.Nodes = nodes
}

func (w rewriter) siteOf(node parse.Node) Piece {
	offset := int(node.Position())
	if text, isText := node.(*parse.TextNode); isText {
		return Piece{Start: offset, End: offset + len(text.Text)}
	}
	start, end := gotemplate.Extent(w.text, offset)
	return Piece{Start: start, End: end, IsAction: true}
}

// branch makes an unknown condition false, and puts a stand-in before the else that it then leads to.
func (w rewriter) branch(b *parse.BranchNode) {
	endPipe(b.Pipe)
	b.Pipe.Cmds = append(b.Pipe.Cmds, call(test))
	w.list(b.List)
	w.list(b.ElseList)
	w.choices = append(w.choices, b)
	printStandIn := &parse.ActionNode{NodeType: parse.NodeAction, Pipe: pipeOf(call(standIn, number(len(w.choices)-1)))}
	guard := parse.BranchNode{NodeType: parse.NodeIf, Pipe: pipeOf(call(wasSkipped)), List: listOf(printStandIn), ElseList: b.ElseList}
	b.ElseList = listOf(&parse.IfNode{BranchNode: guard})
}

// endPipe makes a whole pipeline unknown if a watched function in it has been given such a value.
func endPipe(pipe *parse.PipeNode) {
	if pipe != nil && watchIn(pipe) {
		pipe.Cmds = append(pipe.Cmds, call(settle))
	}
}

func watchIn(node parse.Node) (isWatched bool) {
	switch n := node.(type) {
	case *parse.ChainNode:
		return watchIn(n.Node)
	case *parse.PipeNode:
		var commands []*parse.CommandNode
		for i, command := range n.Cmds {
			for _, arg := range command.Args {
				isWatched = watchIn(arg) || isWatched
			}
			if slices.Contains(watched, gotemplate.Function(command)) {
				isWatched = true
				watchArguments(command)
				if i > 0 {
					commands = append(commands, call(watch))
				}
			}
			commands = append(commands, command)
		}
		n.Cmds = commands
	}
	return isWatched
}

func watchArguments(command *parse.CommandNode) {
	for i, arg := range command.Args[1:] {
		if arg.Type() != parse.NodeNil {
			command.Args[i+1] = pipeOf(call(watch, arg))
		}
	}
}

func call(function string, args ...parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: append([]parse.Node{parse.NewIdentifier(function)}, args...)}
}

func pipeOf(command *parse.CommandNode) *parse.PipeNode {
	return &parse.PipeNode{NodeType: parse.NodePipe, Cmds: []*parse.CommandNode{command}}
}

func listOf(node parse.Node) *parse.ListNode {
	return &parse.ListNode{NodeType: parse.NodeList, Nodes: []parse.Node{node}}
}

func number(n int) parse.Node {
	return &parse.NumberNode{NodeType: parse.NodeNumber, IsInt: true, Int64: int64(n), Text: strconv.Itoa(n)}
}

func (r *run) instruments() template.FuncMap {
	return template.FuncMap{
		atSite: r.reach, standIn: r.standIn,
		watch: func(value any) any {
			r.isTainted = r.isTainted || isUnknownValue(value)
			return value
		},
		settle: func(value any) any {
			if r.isTainted {
				value, r.isTainted = Unknown, false
			}
			return value
		},
		test: func(value any) any {
			if r.isSkipping = isUnknownValue(value); r.isSkipping {
				return nil
			}
			return value
		},
		wasSkipped: func() bool { return r.isSkipping },
	}
}

func (r *run) reach(site int) string {
	if r.depth > 0 {
		return ""
	}
	piece := r.sites[site]
	r.offset, piece.Output = piece.Start, r.output.Len()
	pieces := r.response.Pieces
	if last := len(pieces) - 1; last >= 0 && pieces[last].Output == piece.Output {
		pieces = pieces[:last] // it has printed nothing
	}
	r.response.Pieces = append(pieces, piece)
	return ""
}

var (
	mayWrite = lazy.Regexp(`\b(?:set|unset|setValueAtPath|merge\w*|mustMerge\w*) [$.(]`)
	// A variable that an arm sets, or a loop that it leaves, changes what comes after it.
	reachesBeyond = lazy.Regexp(`\$\w+ = |\{\{(?:break|continue)\}\}`)
)

// standIn gives what is printed for a choice that cannot be made: an unknown value within a line, and else nothing.
func (r *run) standIn(number int) (string, error) {
	r.isSkipping = false
	text := r.choices[number].String()
	switch {
	case mayWrite().MatchString(text), reachesBeyond().MatchString(text):
		return "", stop{fault: Unsure}
	case strings.Contains(text, "\n"):
		r.response.HasGaps = true
		return "", nil
	}
	return Unknown, nil
}
