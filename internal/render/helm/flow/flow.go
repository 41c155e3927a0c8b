// Package flow says, without rendering, what a chart's templates do with their values, in every branch.
// In doubt it takes a value for used.
package flow

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template/parse"

	"github.com/kubetrue/kubetrue/internal/render/helm/execute"
	"github.com/kubetrue/kubetrue/internal/render/helm/gotemplate"
)

// Path leads into a template's context, such as Values, image, tag. Each step ends in a NUL.
type Path string

// Any is the step for an item of a loop, and for a key that is computed.
const Any = "*"

// PathOf joins some steps.
func PathOf(steps ...string) (p Path) {
	for _, step := range steps {
		p += Path(step) + "\x00"
	}
	return p
}

// Steps is the reverse of PathOf.
func (p Path) Steps() []string {
	steps := strings.Split(string(p), "\x00")
	return steps[:len(steps)-1]
}

// IsValue reports whether it leads into the values.
func (p Path) IsValue() bool { return strings.HasPrefix(string(p), "Values\x00") }

// How is what an action does with a value.
type How uint8

const (
	// Named is on the way to its entries, or into a variable.
	Named How = iota
	// Passed goes to a function or a loop. What becomes of it there are further uses.
	Passed
	// Tested asks only whether it is empty, and Inspected only for its type or its keys.
	Tested
	Inspected
	// Printed is as it is, or in quotes. Computed is any other text that is made of it.
	Printed
	Computed
	// Compared decides a branch by what is in it.
	Compared
	// Evaluated is a text for tpl.
	Evaluated
	// Called is for a define, whose name is the path's only step.
	Called
	// Chosen has no path. With its arm, the action may print something else.
	Chosen
	// included is for the text that a define has given. To print that is to call the define there.
	included
)

// Use is one thing that an action does with one value.
type Use struct {
	Site execute.Site
	// Root is the action that has included the define, if the site lies in one.
	Root execute.Site
	// Arm is that which a render must enter to get here. It is zero where each does.
	Arm  execute.Arm
	Path Path
	How  How
	// IsFallback is set where other values decide whether the action prints this one.
	IsFallback bool
	// IsTangled is set where a function has done more with it than to write it down.
	IsTangled bool
}

// Template is a file of a chart.
type Template struct {
	ID         execute.FileID
	Name, Text string
}

// Define is a named part of one.
type Define struct {
	Name string
	// Body is from its first node to its end.
	Body execute.Site
	root *parse.ListNode
	file *Template
}

// maxCalls bounds the work on defines that hand each other ever new arguments.
const maxCalls = 50_000

// Chart is the templates of a chart and of all its subcharts. It is safe for concurrent use.
type Chart struct {
	// defines is by name. A file goes by its own name too.
	defines map[string][]*Define
	// files has each as a whole, and inner the defines in it.
	files map[execute.FileID]*Define
	inner map[execute.FileID][]*Define

	// isGuided is set where each summary has a route.
	isGuided      bool
	isBeingGuided map[*Define]bool

	mutex sync.Mutex
	calls map[callKey]*summary
	texts map[string]*Define
	// found is a stack of the uses in the calls that are under way.
	found []Use
}

// Read parses the templates, and leaves out those that Helm cannot.
func Read(templates []Template) *Chart {
	c := &Chart{
		defines: map[string][]*Define{}, files: map[execute.FileID]*Define{}, inner: map[execute.FileID][]*Define{},
		calls: map[callKey]*summary{}, texts: map[string]*Define{},
	}
	for i := range templates {
		file := &templates[i]
		trees, err := gotemplate.Parse(file.Name, file.Text)
		if err != nil {
			continue
		}
		for name, tree := range trees {
			start, end := gotemplate.Span(file.Text, tree.Root)
			d := &Define{Name: name, Body: execute.Site{File: file.ID, Start: int32(start), End: int32(end)}, root: tree.Root, file: file}
			c.defines[name] = append(c.defines[name], d)
			if d.isFile() {
				c.files[file.ID] = d
			} else {
				c.inner[file.ID] = append(c.inner[file.ID], d)
			}
		}
	}
	return c
}

// Uses gives those of a template, with those of all that it includes.
func (c *Chart) Uses(file execute.FileID) []Use {
	d := c.files[file]
	if d == nil {
		return nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.summarize(d, context, true).uses
}

// UsesOfText is Uses for a text that tpl is given. Its own sites are in no file.
func (c *Chart) UsesOfText(text string) []Use {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.texts[text] == nil {
		c.texts[text] = &Define{file: &Template{Text: text}}
		if trees, err := gotemplate.Parse("", text); err == nil && trees[""] != nil {
			c.texts[text].root = trees[""].Root
		}
	}
	return c.summarize(c.texts[text], context, false).uses
}

// UsesInDefines gives those that the defines have whoever includes them.
func (c *Chart) UsesInDefines() (uses []Use) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, name := range slices.Sorted(maps.Keys(c.defines)) {
		for _, d := range c.Defines(name) {
			uses = append(uses, c.summarize(d, nil, false).uses...)
		}
	}
	return uses
}

// Defines gives those of a name, of which Helm takes one.
func (c *Chart) Defines(name string) []*Define {
	return slices.DeleteFunc(slices.Clone(c.defines[name]), (*Define).isFile)
}

func (d *Define) isFile() bool { return d.Name == d.file.Name }

// Place is an offset in a template, with all that is around it.
type Place struct {
	// Define is the file's own where it lies in no other.
	*Define
	Way []gotemplate.Level
}

// At gives a place without a Define in a template that cannot be parsed.
func (c *Chart) At(file execute.FileID, offset int) Place {
	d := c.files[file]
	for _, inner := range c.inner[file] {
		if int(inner.Body.Start) <= offset && offset <= int(inner.Body.End) {
			d = inner
		}
	}
	if d == nil {
		return Place{}
	}
	return Place{d, gotemplate.Descend(d.file.Text, d.root, offset)}
}

// Level is the innermost.
func (p Place) Level() gotemplate.Level { return p.Way[len(p.Way)-1] }

// Arm gives the innermost one, without a root.
func (p Place) Arm() execute.Arm {
	level := p.Level()
	if level.Branch == nil {
		return execute.Arm{}
	}
	return execute.Arm{Branch: p.siteOf(level.Branch), IsTaken: level.List == level.Branch.List}
}

// Encloses reports whether each render that gets to another place gets to this one too.
func (p Place) Encloses(other Place) bool {
	return len(p.Way) <= len(other.Way) && other.Way[len(p.Way)-1].List == p.Level().List
}

func (d *Define) siteOf(node parse.Node) execute.Site {
	start, end := gotemplate.Extent(d.file.Text, int(node.Position()))
	return execute.Site{File: d.file.ID, Start: int32(start), End: int32(end)}
}
