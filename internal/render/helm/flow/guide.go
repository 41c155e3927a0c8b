package flow

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Map says how to get to each part of a template, and of all that it includes.
type Map struct {
	Ways    []Way
	Takings []Taking
	// Named has the path of each value that is read.
	Named []Path
}

// Way is an arm, with all that a render needs to enter it.
type Way struct {
	Arm  execute.Arm
	When *Condition
	// Own is the part of that which the branch itself asks.
	Own *Condition
	// IsEmpty is set on the arm for an else that is not written, and Refuses on one that calls fail.
	IsEmpty, Refuses bool
}

// Taking is a place at which something is done with a value as it is.
type Taking struct {
	// Arm is zero where each render gets here.
	Arm  execute.Arm
	When *Condition
	Path Path
	// By is a function, or one of the words below.
	By string
}

// What takes a value, if not a function.
const (
	ByPrinting = "{{}}"
	// ByBlockScalar prints it as the lines after a "|".
	ByBlockScalar = "|"
	// ByItems is a loop, and ByEntries one that has a name for the key.
	ByItems   = "range"
	ByEntries = "range $key"
)

// mostPlaces bounds a map whose defines include each other many times over.
const mostPlaces = 20_000

// Maps works those out for the same templates.
type Maps struct{ chart *Chart }

// Maps is not safe for concurrent use.
func (c *Chart) Maps() Maps {
	return Maps{&Chart{defines: c.defines, files: c.files, calls: map[callKey]*summary{}, isGuided: true, isBeingGuided: map[*Define]bool{}}}
}

// Of takes a template that Helm executes.
func (m Maps) Of(file execute.FileID) Map {
	d := m.chart.files[file]
	if d == nil {
		return Map{}
	}
	s := m.chart.summarize(d, context, true)
	whole := s.route.Map
	for _, use := range s.uses {
		if use.How == Named && use.Path.isSettable() {
			whole.Named = append(whole.Named, use.Path)
		}
	}
	return whole
}

// route is what a guide has found in a define.
type route struct {
	Map
	// printed has each thing that it prints. A condition on its text takes them for alternatives.
	printed outcomes
}

// guide goes along with a walker, and keeps the conditions. Its methods do nothing on nil.
type guide struct {
	*walker
	route
	when *Condition
	// held is by the variable.
	held map[*shape]outcomes
	// An expression may be looked at more than once.
	taken    map[Taking]bool
	included map[inclusion]bool
}

type inclusion struct {
	at execute.Site
	*summary
}

func (g *guide) text(n *parse.TextNode) {
	if text := bytes.TrimSpace(n.Text); g != nil && len(text) > 0 {
		g.prints(literally(syntax.String, string(text)))
	}
}

func (g *guide) prints(all outcomes) {
	if len(g.printed) <= mostOutcomes {
		g.printed = append(g.printed, all.where(g.when)...)
	}
}

func (g *guide) call(n *parse.TemplateNode) {
	if g != nil {
		g.prints(g.printedBy(g.namesOf(n.Name), g.pipe(n.Pipe)))
	}
}

func (g *guide) printedBy(names, argument shape) outcomes {
	if len(names) != 1 || names[0].how != Called {
		return anything
	}
	return g.summarize(g.defines[names[0].path.Steps()[0]][0], asArgument(argument), false).route.printed.bounded()
}

// action comes before the walker's own look at one. What it gives is called after that.
func (g *guide) action(pipe *parse.PipeNode) (then func()) {
	if g == nil {
		return func() {}
	}
	result := g.outcomesOf(pipe)
	if len(pipe.Decl) == 0 {
		return func() { g.prints(result) }
	}
	name := pipe.Decl[0].Ident[0]
	if pipe.IsAssign {
		result = choice(g.when, result, g.outcomesOf(pipe.Decl[0]))
	}
	return func() { g.held[g.variables[name]] = result }
}

// forget is for a variable whose dictionary is written into.
func (g *guide) forget(variable *shape) {
	if g != nil {
		delete(g.held, variable)
	}
}

func (g *guide) take(s shape, by string) {
	if g == nil || len(g.Takings) > mostPlaces {
		return
	}
	for _, p := range s {
		taking := Taking{g.arm, g.when, p.path, by}
		if p.how == Named && p.path.isSettable() && !g.taken[taking] {
			g.taken[taking] = true
			g.Takings = append(g.Takings, taking)
		}
	}
}

func (g *guide) takePrinted(s shape) {
	if g == nil {
		return
	}
	g.take(s, ByPrinting)
	before := strings.TrimRight(g.define.file.Text[:g.site.Start], " ")
	if line, startsLine := strings.CutSuffix(before, "\n"); startsLine && strings.HasSuffix(strings.TrimRight(line, "\r -"), ": |") {
		g.take(s, ByBlockScalar)
	}
}

// takeBy counts a text that tpl makes of a value as the value itself, and mustJoin as join.
func (g *guide) takeBy(function string, args []argument) {
	if g == nil {
		return
	}
	if plain, isMust := strings.CutPrefix(function, "must"); isMust && plain != "" {
		function = strings.ToLower(plain[:1]) + plain[1:]
	}
	g.take(all(args), function)
	if function == "tpl" && gotemplate.IndentIn(g.define.file.Text[g.site.Start:g.site.End]) >= 0 {
		g.take(args[0].shape, "indent")
	}
}

// parsed takes a text that is made of one value for that value, as after toYaml and tpl.
func (g *guide) parsed(text shape) shape {
	values := text.only(isValue)
	if g == nil || len(values) == 0 || values.isJoint() {
		return text
	}
	return shape{{path: values[0].path}}
}

// isSettable is false for such as .Values.ports.*.Release, which only a lost dot leads to.
func (p Path) isSettable() bool {
	return p.IsValue() && !slices.ContainsFunc(p.Steps()[1:], gotemplate.IsContextKey)
}

// branch gives a function that enters one of its arms, and one that leaves it.
func (g *guide) branch(n *parse.BranchNode, value shape) (enter func(*parse.ListNode), leave func()) {
	if g == nil {
		return func(*parse.ListNode) {}, func() {}
	}
	if n.NodeType == parse.NodeRange {
		g.take(value.only(func(p part) bool { return p.at == "" }), loopOf(n))
	}
	outer, test := g.when, g.outcomesOf(n.Pipe).areTrue()
	enter = func(list *parse.ListNode) {
		own := test
		if !g.arm.IsTaken {
			own = Negation(test)
		}
		g.when = allOf(outer, own)
		g.Ways = append(g.Ways, Way{Arm: g.arm, When: g.when, Own: own, IsEmpty: list == nil, Refuses: callsFail(list)})
	}
	return enter, func() { g.when = outer }
}

func loopOf(n *parse.BranchNode) string {
	indexes := []string{"$_", "$i", "$j", "$n", "$idx", "$index"}
	if len(n.Pipe.Decl) == 2 && !slices.Contains(indexes, n.Pipe.Decl[0].Ident[0]) {
		return ByEntries
	}
	return ByItems
}

func callsFail(list *parse.ListNode) bool {
	return list != nil && slices.ContainsFunc(list.Nodes, func(node parse.Node) bool {
		action, isAction := node.(*parse.ActionNode)
		return isAction && gotemplate.Calls(action.Pipe, "fail")
	})
}

func (g *guide) inherit(inner *summary) {
	if g == nil || g.included[inclusion{g.site, inner}] || len(g.Ways)+len(g.Takings) > mostPlaces {
		return
	}
	g.included[inclusion{g.site, inner}] = true
	for _, way := range inner.route.Ways {
		way.Arm, way.When = g.rooted(way.Arm), allOf(g.when, way.When)
		g.Ways = append(g.Ways, way)
	}
	for _, taking := range inner.route.Takings {
		taking.Arm, taking.When = cmp.Or(g.rooted(taking.Arm), g.arm), allOf(g.when, taking.When)
		g.Takings = append(g.Takings, taking)
	}
}
