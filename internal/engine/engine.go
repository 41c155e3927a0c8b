// Package engine takes an input through the whole way: parse, judge, repair,
// locate. The library, the command line and the proxy are surfaces on it.
package engine

import (
	"errors"
	"io"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/schema"
)

// Engine holds the settings of a run. It is safe for concurrent use, and cheap to copy.
type Engine struct {
	Release schema.Release
	// Catalog has the schemas of custom resources. It may be nil.
	Catalog *schema.Catalog
	// Fix applies the safe fixes, and with Unsafe the others too.
	Fix, Unsafe bool
	// ListFixed fills Result.Repairs.
	ListFixed bool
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
	// Wire and SpellingLost are as in rule.Subject. On the wire only the rules that can repair are run.
	Wire, SpellingLost bool
	// AwaitCRDs stops the run with ErrAwaitsCRDs at the first custom resource,
	// for a caller that has not yet seen all CRDs.
	AwaitCRDs bool
}

// ErrAwaitsCRDs asks the caller to run the input again once the catalog is complete.
var ErrAwaitsCRDs = errors.New("the input holds a custom resource")

// Run checks or repairs an input in memory. Nothing in the result points into
// data. An error means that the job could not be done; faults are findings.
func (e *Engine) Run(in Input, data []byte) (Result, error) { panic("unwritten") }

// Stream is Run for input of any length: it uses every core, and memory that
// follows the largest document. With Fix, all of the input goes to out, repaired.
func (e *Engine) Stream(in Input, r io.Reader, out io.Writer) (Result, error) { panic("unwritten") }

// CRDs returns the CustomResourceDefinitions of an input as JSON. It is much faster than a check.
func CRDs(r io.Reader) ([][]byte, error) { panic("unwritten") }

// Mask returns an input as UTF-8 with every Secret value hidden, line for line
// the same as syntax.Decode gives it, for printing a diff.
func Mask(data []byte) string { panic("unwritten") }

// Rules lists the rules that the engine applies by itself.
func Rules() []*rule.Rule { panic("unwritten") }
