// Package execute runs the Go templates of an ApplicationSet in the sandbox.
package execute

import (
	"encoding/json"

	"github.com/kubetrue/kubetrue/internal/syntax"
)

// JobName is that of Run in the sandbox.
const JobName = "appset"

// MaxOutput is the limit on all that the templates of one set print.
const MaxOutput = 64 << 20

// Request has some templates, each of which is parsed once and run with each set of parameters.
type Request struct {
	Texts []string
	// Options must be ones that text/template knows.
	Options    []string
	Parameters []Value
}

// Value is a parameter with the Go type that Argo CD gives it.
type Value struct {
	Kind syntax.Kind
	// Key is set on an entry of a map. Text is a string, or the JSON of another scalar.
	Key, Text string
	Children  []Value
	// IsOfStrings is set on a map[string]string and a []string, which templates treat otherwise than those of any.
	IsOfStrings bool
}

// Response has a Template for each text, and a Result of each for each set of parameters.
type Response struct {
	Templates []Template
	// Results is empty unless all templates parse.
	Results [][]Result
}

// Template is what is known of a text without running it.
type Template struct {
	Parts []Part
	// Error is the parser's, and Line counts from 1.
	Error string
	Line  int
}

// Part is a run of plain text in a template, or an action.
type Part struct {
	Start, End int
	IsAction   bool
	// Reads has the ways to the parameters that an action may print.
	Reads [][]string
}

// Each is the step of a way that a range takes.
const Each = "\x00"

// Result is one run of one template.
type Result struct {
	Text string
	// Pieces are in the order of the text. Where there is an error, the last one has caused it.
	Pieces []Piece
	// Error may quote any value.
	Error string
	// IsByChance is set where the error is only that it asks for the time or a random value, and IsTooLarge where it is MaxOutput.
	IsByChance, IsTooLarge bool
}

// Piece is what a part has printed.
type Piece struct{ Part, Start, End int }

// Run reads no file, no variable of the environment and no clock.
func Run(request Request) (response Response) {
	base, allParse := newBase(request.Options), true
	programs := make([]*program, len(request.Texts))
	for i, text := range request.Texts {
		programs[i] = compile(base, text)
		response.Templates = append(response.Templates, programs[i].Template)
		allParse = allParse && programs[i].Error == ""
	}
	if !allParse {
		return response
	}
	room := MaxOutput
	for _, parameters := range request.Parameters {
		data := parameters.Data()
		results := make([]Result, len(programs))
		for i, p := range programs {
			results[i] = p.run(data, room)
			room -= len(results[i].Text)
		}
		response.Results = append(response.Results, results)
	}
	return response
}

// Data gives the value as a template sees it. Every number is a float64.
func (v Value) Data() (data any) {
	switch {
	case v.Kind == syntax.String:
		return v.Text
	case v.Kind == syntax.Map && v.IsOfStrings:
		return mapOf(v.Children, Value.text)
	case v.Kind == syntax.Map:
		return mapOf(v.Children, Value.Data)
	case v.Kind == syntax.List && v.IsOfStrings:
		return listOf(v.Children, Value.text)
	case v.Kind == syntax.List:
		return listOf(v.Children, Value.Data)
	}
	_ = json.Unmarshal([]byte(v.Text), &data) // what JSON cannot say stays null
	return data
}

func (v Value) text() string { return v.Text }

func mapOf[T any](entries []Value, convert func(Value) T) map[string]T {
	all := make(map[string]T, len(entries))
	for _, entry := range entries {
		all[entry.Key] = convert(entry)
	}
	return all
}

func listOf[T any](items []Value, convert func(Value) T) []T {
	all := make([]T, len(items))
	for i, item := range items {
		all[i] = convert(item)
	}
	return all
}
