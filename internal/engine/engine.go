// Package engine takes one input through its documents: parse, judge, resolve,
// repair, locate. It knows no file system, and nothing of other inputs.
package engine

import (
	"bytes"
	"io"
	"slices"

	"github.com/kubetrue/kubetrue/internal/deployer"
	"github.com/kubetrue/kubetrue/internal/finding"
	"github.com/kubetrue/kubetrue/internal/gate"
	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/across"
	"github.com/kubetrue/kubetrue/internal/schema"
	"github.com/kubetrue/kubetrue/internal/source"
	"github.com/kubetrue/kubetrue/internal/syntax"
)

// Engine holds the settings of a run. It is safe for concurrent use, and cheap to copy.
type Engine struct {
	Release schema.Release
	Gates   gate.Set
	// IsReleaseNamed is as in rule.Subject.
	IsReleaseNamed bool
	// Catalog has the schemas of custom resources. It may be nil.
	Catalog *schema.Catalog
	// Borrow is asked for a kind that the catalog lacks. It may be nil, and may give nil.
	Borrow func(file, apiVersion, kind string) *schema.Resource
	// Deployer is as in rule.Subject.
	Deployer deployer.Deployer
	// History, if set, has the objects that it knows judged as updates.
	History rule.History
	// Cluster is as in rule.Subject.
	Cluster rule.Cluster
	// Passes are in the order of their stages. See Passes.
	Passes []rule.Pass
	// Fix applies the safe fixes, and with Unsafe the others too.
	Fix, Unsafe bool
	// ListFixed fills Result.Repairs, and ListEdits fills Fix.Edits.
	ListFixed, ListEdits bool
	// ListSecretEdits fills those in a Secret too. It is for an editor, which has the text anyway.
	ListSecretEdits bool
	// RequireSchema turns a missing schema into an error.
	RequireSchema bool
	// Ignore switches a finding off, and with it its fix. With no rule, it is asked about all of an object. It may be nil.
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
	// Wire and SpellingLost are as in rule.Subject.
	Wire, SpellingLost bool
	// InChart is set among a Helm chart's templates, and Rendered on what came out of templates.
	InChart, Rendered bool
	// Deployed is set where every document goes to the server, so that none is another tool's.
	Deployed bool
	// FeedsSecret is set where its values go into a Secret elsewhere.
	FeedsSecret bool
	// DocumentFeedsSecret, if set, says the same of one document. It is asked only before some of that is printed.
	DocumentFeedsSecret func(*syntax.Document) bool
	// Doubt, if set, says where a target stops that reads an object and does not render. No fix in that object is safe.
	Doubt func(kind, name string) *finding.Related
	// SkippedRules has the names of those that do not apply to it.
	SkippedRules []string
	// ListSilenced fills Result.Silenced. It is not for a repair, which moves the lines.
	ListSilenced bool
	// IsSettled, if set, tells the documents that are known to have no fault. They are passed over, and not counted.
	IsSettled func(document string) bool
	// Index, if set, is given the objects, as they are after the repairs.
	Index *across.Source
	Role
}

// Run checks or repairs an input of any length. It uses every core, and memory that follows the
// largest document. If out is set, all of the input goes there, with its repairs.
// Nothing in the result points into the input. An error means that the job could not be done.
func (e Engine) Run(in Input, r io.Reader, out io.Writer) (finding.Result, error) {
	if in.Template != "" || in.Tool != "" || in.Unreadable != nil {
		var err error
		if out != nil {
			_, err = io.Copy(out, r)
		}
		return in.unjudged(), err
	}
	s := streams.Get().(*stream)
	defer streams.Put(s)
	*s = stream{engine: e, in: in, reader: chunkReader{reader: r}, out: out, end: source.Start}
	err := s.run()
	s.account()
	return s.total.Result, err
}

// RunBytes is Run in memory. The output is data itself if nothing was fixed.
func (e Engine) RunBytes(in Input, data []byte) (result finding.Result, output []byte, err error) {
	if !e.Fix {
		result, err = e.Run(in, bytes.NewReader(data), nil)
		return result, data, err
	}
	var out bytes.Buffer
	result, err = e.Run(in, bytes.NewReader(data), &out)
	if result.Fixed == 0 {
		return result, data, err
	}
	return result, out.Bytes(), err
}

// With gives an engine that runs some passes after its own.
func (e Engine) With(passes ...rule.Pass) Engine {
	e.Passes = slices.Concat(e.Passes, passes)
	return e
}

// Without gives an engine that lacks the passes of a stage.
func (e Engine) Without(stage rule.Stage) Engine {
	e.Passes = slices.DeleteFunc(slices.Clone(e.Passes), func(pass rule.Pass) bool { return pass.Stage == stage })
	return e
}

// unjudged is the result of an input whose role says it all.
func (in Input) unjudged() finding.Result {
	if in.Unreadable != nil {
		return finding.Result{Findings: []finding.Finding{refusal(in.Name, source.Start, in.Unreadable)}}
	}
	left := finding.Unchecked{File: in.Name, Reason: finding.Template, Message: in.Template}
	if in.Unclaimed {
		left.Reason, left.Message = finding.Foreign, holdsNoObject
	}
	if in.Tool != "" {
		left.Reason, left.Message = finding.Foreign, "it is an input of "+in.Tool
	}
	return finding.Result{Skipped: 1, Unchecked: []finding.Unchecked{left}}
}

func refusal(file string, at source.Position, err *syntax.Error) finding.Finding {
	return finding.Finding{Place: source.Place{File: file, Start: at, End: at}, Rule: ruleOf(err).Name, Severity: rule.Error, Message: err.Cause}
}
