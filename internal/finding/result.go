package finding

import (
	"fmt"
	"slices"

	"github.com/kubetrue/kubetrue/internal/rule"
)

// MaxListed is the most findings that a run lists. The others are only counted.
const MaxListed = 100_000

// Result is what came of one input, or of many.
type Result struct {
	// Findings are sorted by position. After a repair they are those that are
	// left, at their places in the repaired text.
	Findings []Finding
	// Unlisted counts the findings after those, which were dropped to bound memory.
	Unlisted Counts
	// Fixed counts the repairs. Repairs lists them, if that was asked for.
	Fixed   int
	Repairs []Finding
	// Silenced has the findings that were switched off, if that was asked for. From MaxListed on, some are left out.
	Silenced []Silenced

	// Documents counts the objects, List items among them. Of those, Partly
	// counts the ones that got only some of the rules: patches, alpha and beta versions, and kinds without a schema.
	Documents, Partly int
	// Skipped counts the documents that are no objects, and the templates.
	Skipped int
	// Unknown counts the objects without a schema, by "apiVersion kind".
	Unknown   map[string]int
	Unchecked []Unchecked
	// HasTimedOut is as in rule.Log. No cache keeps such a result.
	HasTimedOut bool
	// Explorations has one for each chart that was to be explored.
	Explorations []Exploration
}

// Exploration says how far that of a chart has got.
type Exploration struct {
	Chart string
	// Branches counts the arms that have a body. Hidden has those of the rest which lie behind a fault.
	Branches, Reached, Hidden int
	Renders                   int
	// IsCutShort is set where it has reached its limit. HasNoStart is set where no values were found with which the chart renders.
	IsCutShort, HasNoStart bool
}

// Reason is why something was not checked.
type Reason string

// The reasons, as the JSON report names them.
const (
	Foreign     Reason = "foreign"
	Template    Reason = "template"
	NoSchema    Reason = "no-schema"
	NotRendered Reason = "not-rendered"
	NotCompared Reason = "not-compared"
	Ignored     Reason = "ignored"
	Spare       Reason = "spare"
	Limit       Reason = "limit"
)

// Reasons lists them all.
var Reasons = []Reason{NoSchema, NotRendered, NotCompared, Template, Ignored, Limit, Foreign, Spare}

// IsGap is false for what is spare or another tool's, since no server gets that.
func (r Reason) IsGap() bool { return r != Foreign && r != Spare }

// NeedsOnline ends the messages that a summary counts.
const NeedsOnline = "; --online would get it"

// Unchecked is a file, a part of one, or a folder that was not checked.
type Unchecked struct {
	File    string
	Reason  Reason
	Message string
	// Type is the "apiVersion kind" that has no schema.
	Type string
	// IsPartial is set on a target of which the rest was checked.
	IsPartial bool
}

// WithoutSchema is the entry for a file's objects of an "apiVersion kind".
func WithoutSchema(file, kind string) Unchecked {
	return Unchecked{File: file, Reason: NoSchema, Message: "there is no schema for " + kind, Type: kind}
}

// InPart is the entry for a target that lacks a remote part, or some of its values.
func InPart(file, target, why string) Unchecked {
	return Unchecked{File: file, Reason: NotRendered, Message: target + " is checked in part: " + why, IsPartial: true}
}

// WithPartialSchema is the entry for a chart whose values.schema.json is not all here.
func WithPartialSchema(file, target string) Unchecked {
	const why = "a values.schema.json refers to a URL or another file, which is not read"
	return Unchecked{File: file, Reason: NoSchema, Message: target + " is checked in part: " + why, IsPartial: true}
}

// TooManyObjects is the entry for an input that keeps the names of all that is deployed with it from being compared.
func TooManyObjects(file string, limit int) Unchecked {
	message := fmt.Sprintf("it has more than the limit of %d objects, so no names are compared in it or in what is deployed with it", limit)
	return Unchecked{File: file, Reason: Limit, Message: message}
}

// AsSpare is the entry for a file or a target that nothing deploys.
func AsSpare(file, why string) Unchecked {
	return Unchecked{File: file, Reason: Spare, Message: why + ", so it gets warnings only"}
}

// Counts sums up findings, by severity and by the safety of their fix.
type Counts struct{ Errors, Warnings, Safe, Unsafe int }

// With adds some findings.
func (c Counts) With(findings []Finding) Counts {
	for i := range findings {
		f := &findings[i]
		if f.Severity == rule.Error {
			c.Errors++
		} else {
			c.Warnings++
		}
		if f.Fix != nil && f.Fix.Safety == rule.Safe {
			c.Safe++
		} else if f.Fix != nil {
			c.Unsafe++
		}
	}
	return c
}

func (c Counts) plus(other Counts) Counts {
	return Counts{c.Errors + other.Errors, c.Warnings + other.Warnings, c.Safe + other.Safe, c.Unsafe + other.Unsafe}
}

// Counts sums up all findings, listed or not.
func (r *Result) Counts() Counts { return r.Unlisted.With(r.Findings) }

// ListOnly keeps the first findings, and counts the rest.
func (r *Result) ListOnly(count int) {
	if count < len(r.Findings) {
		r.Unlisted = r.Unlisted.With(r.Findings[count:])
		r.Findings = slices.Clone(r.Findings[:count])
	}
}

// Soften makes it the result of what is spare: warnings without fixes, and nothing that counts as missed.
func (r *Result) Soften() {
	for i := range r.Findings {
		r.Findings[i].Severity, r.Findings[i].Fix = rule.Warning, nil
	}
	r.Unlisted = Counts{Warnings: r.Unlisted.Errors + r.Unlisted.Warnings}
	r.Partly, r.Unknown = r.Documents, nil
	r.Unchecked = slices.DeleteFunc(r.Unchecked, func(u Unchecked) bool { return u.Reason != Foreign })
}

// Add takes in the result of a later input.
func (r *Result) Add(other Result) {
	listed := min(len(other.Findings), max(MaxListed-len(r.Findings), 0))
	r.Findings = append(r.Findings, other.Findings[:listed]...)
	r.Unlisted = r.Unlisted.plus(other.Unlisted).With(other.Findings[listed:])
	r.Fixed += other.Fixed
	r.HasTimedOut = r.HasTimedOut || other.HasTimedOut
	if len(r.Repairs) < MaxListed {
		r.Repairs = append(r.Repairs, other.Repairs...)
	}
	if len(r.Silenced) < MaxListed {
		r.Silenced = append(r.Silenced, other.Silenced...)
	}
	r.Explorations = append(r.Explorations, other.Explorations...)
	r.Documents += other.Documents
	r.Partly += other.Partly
	r.Skipped += other.Skipped
	r.Unchecked = append(r.Unchecked, other.Unchecked...)
	for kind, count := range other.Unknown {
		r.CountUnknown(kind, count)
	}
}

// CountUnknown adds objects of a kind without a schema.
func (r *Result) CountUnknown(kind string, count int) {
	if r.Unknown == nil {
		r.Unknown = map[string]int{}
	}
	r.Unknown[kind] += count
}

// HasExplored reports whether values were found with which a chart renders.
func (r *Result) HasExplored(chart string) bool {
	return slices.ContainsFunc(r.Explorations, func(e Exploration) bool { return e.Chart == chart && !e.HasNoStart })
}
