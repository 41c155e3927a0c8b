// Package engine takes an input through the whole way: parse, judge, repair,
// locate. The library, the command line and the proxy are surfaces on it.
package engine

import (
	"errors"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Engine holds the settings of a run. It is safe for concurrent use, and cheap to copy.
type Engine struct {
	Release schema.Release
	// Catalog has the schemas of custom resources. It may be nil.
	Catalog *schema.Catalog
	// Fix applies the safe fixes, and with Unsafe the others too.
	Fix, Unsafe bool
	// ListFixed fills Result.Repairs, and ListEdits fills Fix.Edits.
	ListFixed, ListEdits bool
	// RequireSchema makes an error of a kind without a schema.
	RequireSchema bool
	// Passes run on each whole object after the built-in ones.
	Passes []rule.Pass
	// Ignore switches a finding off, and with it its fix. It may be nil.
	Ignore func(file, kind, path, rule string) bool
}

// Input says what some bytes are.
type Input struct {
	Name string
	Form rule.Form
	// APIVersion and Kind are those of a body that may omit its own, as a request's or a JSON Patch does.
	APIVersion, Kind string
	// Resource, if set, is their schema.
	Resource *schema.Resource
	// Wire and SpellingLost are as in rule.Subject. On the wire only the rules that can repair are run.
	Wire, SpellingLost bool
	// InChart is set for a file among a Helm chart's templates, where any "{{" makes a template.
	InChart bool
	// AwaitCRDs stops the run with ErrAwaitsCRDs at the first custom resource,
	// for a caller that has not yet seen all CRDs.
	AwaitCRDs bool
}

// ErrAwaitsCRDs asks the caller to run the input again once the catalog is complete.
var ErrAwaitsCRDs = errors.New("the input holds a custom resource")

// Run checks or repairs an input in memory. Nothing in the result points into
// data. An error means that the job could not be done; faults are findings.
func (e Engine) Run(in Input, data []byte) (Result, error) {
	text, encoding, err := syntax.Decode(data)
	if err != nil {
		return unreadable(in, &syntax.Error{Cause: err.Error()}), nil
	}
	c, _ := cut(new(syntax.Splitter), text, true)
	done, err := e.process(in, c)
	if done.templates > 0 {
		return Result{Skipped: 1, Frozen: true}, err
	}
	if done.Fixed > 0 {
		done.Output = encoding.Encode(done.Output)
	}
	done.finish(syntax.Start)
	return done.Result, err
}

func unreadable(in Input, err *syntax.Error) Result {
	return Result{Frozen: true, Findings: []Finding{{
		File: in.Name, Span: Span{1, 1, 1, 1}, Rule: ruleOf(err).Name, Severity: rule.Error, Message: err.Cause,
	}}}
}
