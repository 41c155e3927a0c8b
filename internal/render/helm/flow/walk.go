package flow

import (
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"text/template/parse"

	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
)

// summary is what a define does with one argument.
type summary struct {
	uses   []Use
	output shape
	route  route
}

type callKey struct {
	*Define
	argument string
	isRoot   bool
}

// summarize gives an empty summary for a call that is under way already. Past the limit, a define may do anything with any value.
func (c *Chart) summarize(d *Define, dot shape, isRoot bool) *summary {
	key := callKey{d, fmt.Sprint(dot), isRoot}
	if c.calls[key] != nil {
		return c.calls[key]
	}
	if c.isBeingGuided[d] {
		return &summary{} // a define that includes itself takes any depth, so none is worth making up
	}
	c.calls[key] = &summary{}
	if len(c.calls) > maxCalls {
		c.calls[key].uses = []Use{{Site: d.Body, Arm: execute.Arm{Branch: never}, Path: PathOf("Values"), How: Computed}}
		return c.calls[key]
	}
	w := &walker{Chart: c, define: d, isRoot: isRoot, start: len(c.found), known: map[uint64]bool{}, variables: map[string]*shape{".": new(dot), "$": new(dot)}}
	if c.isGuided {
		w.guide = &guide{walker: w, held: map[*shape]outcomes{}, taken: map[Taking]bool{}, included: map[inclusion]bool{}}
		c.isBeingGuided[d] = true
		defer delete(c.isBeingGuided, d)
	}
	w.list(d.root)
	c.calls[key] = &summary{uses: slices.Clone(c.found[w.start:]), output: join(w.output)}
	c.found = c.found[:w.start]
	if c.isGuided {
		c.calls[key].route = w.guide.route
	}
	return c.calls[key]
}

// walker goes through all arms of one define.
type walker struct {
	*Chart
	define *Define
	// isRoot is set in a template that Helm itself executes.
	isRoot bool
	// start is where its own uses begin among those that are found. known has their hashes, which take far less room.
	start  int
	known  map[uint64]bool
	output shape
	guide  *guide

	// variables has the dot too.
	variables map[string]*shape
	site      execute.Site
	arm       execute.Arm
}

var seed = maphash.MakeSeed()

func (w *walker) add(use Use) {
	if hash := maphash.Comparable(seed, use); !w.known[hash] {
		w.known[hash] = true
		w.found = append(w.found, use)
	}
}

// use notes that the current action does that much with a shape.
func (w *walker) use(s shape, how How) {
	for _, p := range s.as(how).only(isValue) {
		w.add(Use{Site: w.site, Arm: w.arm, Path: p.path, How: p.how, IsFallback: p.isFallback, IsTangled: p.isTangled})
	}
}

// note is use for the values themselves, and not for what has been made of them.
func (w *walker) note(s shape, how How) {
	w.use(s.only(func(p part) bool { return p.how == Named }), how)
}

func (w *walker) list(list *parse.ListNode) {
	for i := 0; list != nil && i < len(list.Nodes); i++ {
		switch n := list.Nodes[i].(type) {
		case *parse.TextNode:
			w.guide.text(n)
		case *parse.ActionNode:
			w.site = w.define.siteOf(n)
			w.action(n.Pipe)
		case *parse.TemplateNode:
			w.site = w.define.siteOf(n)
			w.print(w.include(w.namesOf(n.Name), w.pipe(n.Pipe)))
			w.guide.call(n)
		case *parse.IfNode, *parse.WithNode, *parse.RangeNode:
			w.branch(gotemplate.BranchOf(n))
		}
	}
}

func (w *walker) action(pipe *parse.PipeNode) {
	defer w.guide.action(pipe)()
	result := w.pipe(pipe)
	switch {
	case len(pipe.Decl) == 0:
		w.print(result)
	case pipe.IsAssign:
		w.change(pipe.Decl[0].Ident[0], result)
	default:
		w.variables[pipe.Decl[0].Ident[0]] = &result
	}
}

func (w *walker) print(s shape) {
	w.use(s, Printed)
	w.guide.takePrinted(s)
	for _, p := range s {
		switch p.how {
		case Chosen:
			w.add(Use{Site: w.site, Arm: p.arm, How: Chosen})
		case included:
			w.add(Use{Site: w.site, Arm: w.arm, Path: p.path, How: Called, IsFallback: p.isFallback})
		}
	}
	w.output = append(w.output, s.as(Printed)...)
	w.output = append(w.output, s.only(func(p part) bool { return p.how == Called })...)
}

// change adds to what a variable may hold. A render that skips this arm does not show what comes of that.
func (w *walker) change(variable string, s shape) {
	held := w.variables[variable]
	if held == nil {
		return
	}
	if w.arm != (execute.Arm{}) {
		w.use(s, Computed)
		s = join(s, shape{chosen(w.arm.Branch, true), chosen(w.arm.Branch, false)})
	}
	*held = join(*held, s)
	w.guide.forget(held)
}

func chosen(branch execute.Site, isTaken bool) part {
	return part{how: Chosen, arm: execute.Arm{Branch: branch, IsTaken: isTaken}}
}

func (w *walker) branch(n *parse.BranchNode) {
	site, outer, arm := w.define.siteOf(n), w.variables, w.arm
	w.site = site
	value := w.pipe(n.Pipe)
	w.decide(n, value)
	enter, leave := w.guide.branch(n, value)
	defer leave()

	inner := maps.Clone(outer)
	if n.NodeType == parse.NodeRange {
		w.note(value, Passed)
		value = value.entry(Any)
	}
	for _, variable := range n.Pipe.Decl {
		inner[variable.Ident[0]] = new(value)
	}
	w.variables, w.arm = maps.Clone(inner), execute.Arm{Branch: site, IsTaken: true}
	if n.NodeType != parse.NodeIf {
		w.variables["."] = new(value)
	}
	w.output = append(w.output, chosen(site, true))
	enter(n.List)
	w.list(n.List)

	w.variables, w.arm = inner, execute.Arm{Branch: site}
	if n.ElseList != nil {
		w.output = append(w.output, chosen(site, false))
	}
	enter(n.ElseList)
	w.list(n.ElseList)
	w.variables, w.arm = outer, arm
}

// decide notes the uses in a condition. Where several values decide, one has had its say only if the others have let it.
func (w *walker) decide(n *parse.BranchNode, value shape) {
	condition := value.as(Tested).only(isValue)
	arms := []execute.Arm{w.arm}
	if condition.isJoint() {
		arms = append(arms, execute.Arm{Branch: w.site, IsTaken: true})
	}
	if condition.isJoint() && gotemplate.Function(n.Pipe.Cmds[len(n.Pipe.Cmds)-1]) != "and" {
		arms = append(arms, execute.Arm{Branch: w.site})
	}
	for _, p := range condition {
		if p.how == Computed {
			p.how = Compared
		}
		for _, arm := range arms {
			w.add(Use{Site: w.site, Arm: arm, Path: p.path, How: p.how})
		}
	}
}

// include follows each define that a shape may name. The call does all that the define does.
func (w *walker) include(names, argument shape) (output shape) {
	argument = asArgument(argument)
	isUnknown := true
	names = names.only(func(p part) bool { return p.how == Called })
	if outer := w.arm; len(names) > 1 {
		// No arm says which of them a render has taken.
		w.arm = execute.Arm{Branch: never}
		defer func() { w.arm = outer }()
	}
	for _, name := range names {
		w.add(Use{Site: w.site, Arm: w.arm, Path: name.path, How: Called})
		for _, d := range w.defines[name.path.Steps()[0]] {
			isUnknown = false
			output = append(output, part{how: included, path: name.path})
			output = append(output, w.inherit(w.summarize(d, argument, false))...)
		}
	}
	if isUnknown {
		w.note(argument, Passed)
		return argument.as(Computed)
	}
	return join(output)
}

func asArgument(s shape) shape { return s.only(func(p part) bool { return p.how != Chosen }) }

// rooted takes an arm of a define that the current action includes.
func (w *walker) rooted(arm execute.Arm) execute.Arm {
	if w.isRoot && arm.Branch != (execute.Site{}) {
		arm.Root = w.site
	}
	return arm
}

func (w *walker) inherit(inner *summary) shape {
	w.guide.inherit(inner)
	for _, use := range inner.uses {
		if use.How != Chosen {
			w.add(Use{Site: w.site, Arm: w.arm, Path: use.Path, How: use.How, IsTangled: use.IsTangled})
		}
		if w.isRoot {
			use.Root = w.site
		}
		use.Arm = w.rooted(use.Arm)
		w.add(use)
	}
	output := slices.Clone(inner.output)
	for i := range output {
		output[i].arm, output[i].isFallback = w.rooted(output[i].arm), false
	}
	return output
}
